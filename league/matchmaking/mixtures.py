"""Self-play, fictitious play and the Nash mixture."""

from ...agents.rollouts.rollout import SELF
from ...evaluation.ratings.nash import MOST_PLAYERS, nash_mixture
from ...evaluation.ratings.payoffs import Payoffs
from .matchmaker import Pool

EXPLORATION = 0.1
"""Of the Nash matchmaker's games, this share is spread evenly, so that the table has no lasting gaps."""


class SelfPlay:
    def chances(self, pool: Pool, payoffs: Payoffs) -> dict[str, float]:
        return {SELF: 1.0}


class Fictitious:
    def chances(self, pool: Pool, payoffs: Payoffs) -> dict[str, float]:
        return {name: 1 / len(pool.opponents) for name in pool.opponents} or {SELF: 1.0}


class Nash:
    """The mixture of the pool that none of its members beats, as in PSRO (Lanctot et al., 2017).

    A snapshot's row is its learner's when it was taken. Two players that never met count as even.
    """

    def chances(self, pool: Pool, payoffs: Payoffs) -> dict[str, float]:
        if not (names := [*pool.scripted, *list(pool.frozen)[-MOST_PLAYERS:]]):
            return {SELF: 1.0}
        points, games = payoffs.totals(names)
        mixture = nash_mixture((points + (games - points).T + 0.5) / (games + games.T + 1))
        return dict(
            zip(names, ((1 - EXPLORATION) * mixture + EXPLORATION / len(names)).tolist(), strict=True)
        )
