"""Prioritised fictitious self-play, and the exploiters of AlphaStar's league (Vinyals et al., 2019)."""

from collections.abc import Sequence

import numpy as np

from ...agents.rollouts.rollout import SELF
from ...bridge.arrays import Array
from ...evaluation.ratings.payoffs import Payoffs
from ..recipes.recipe import LeagueSettings, Weighting
from .matchmaker import Pool

EVEN_SHARE = 0.1
"""Of the scripted games, this share is spread evenly, so that no bot is ever dropped."""
EXPLOITED = 0.4
"""An opponent exploits the learner if the learner scores less than this against it."""
FORGOTTEN = 0.3
"""The learner has forgotten an opponent if its score has fallen from its peak by more than this."""
HOPELESS = 0.2
"""A main exploiter that scores less than this also practises on its target's snapshots."""

_Share = tuple[float, Sequence[str], Weighting | None]
"""A share of the games, whom it goes to, and how they are weighted, if not evenly."""


class Prioritised:
    def __init__(self, settings: LeagueSettings) -> None:
        self._settings = settings

    def chances(self, pool: Pool, payoffs: Payoffs) -> dict[str, float]:
        settings, frozen = self._settings, list(pool.frozen)
        taken = settings.scripted_share + settings.self_play + settings.forgotten_share
        if not taken and (named := [name for name in pool.opponents if not pool.frozen.get(name)]):
            return _mix(pool, payoffs, (1.0, named, settings.weighting))
        return _mix(
            pool,
            payoffs,
            (settings.scripted_share * (1 - EVEN_SHARE), pool.scripted, settings.weighting),
            (settings.scripted_share * EVEN_SHARE, pool.scripted, None),
            (settings.self_play, [SELF], None),
            (settings.forgotten_share, troublesome(pool, payoffs), None),
            (max(1 - taken, 0), frozen, settings.weighting),
        )


class MainExploiter:
    def chances(self, pool: Pool, payoffs: Payoffs) -> dict[str, float]:
        past = [name for name, learner in pool.frozen.items() if learner == pool.target]
        practice = 0.5 if past and payoffs.scores(pool.learner, [pool.target])[0] < HOPELESS else 0.0
        return _mix(pool, payoffs, (1 - practice, [pool.target], None), (practice, past, "variance"))


class LeagueExploiter:
    def chances(self, pool: Pool, payoffs: Payoffs) -> dict[str, float]:
        return _mix(pool, payoffs, (1.0, pool.opponents, "capped"))


def priorities(scores: Array, weighting: Weighting) -> Array:
    """Probabilities of opponents against whom the learner scores p: in proportion to (1−p)², p(1−p) or
    min(0.5, 1−p), and equal if those are all zero.
    """
    weights = {
        "squared": (1 - scores) ** 2,
        "variance": scores * (1 - scores),
        "capped": np.minimum(0.5, 1 - scores),
    }[weighting]
    probabilities: Array = (
        weights / weights.sum() if weights.sum() > 1e-12 else np.ones(len(scores)) / len(scores)
    )
    return probabilities


def troublesome(pool: Pool, payoffs: Payoffs) -> list[str]:
    """The frozen players that exploit the learner, or that it has forgotten how to beat.

    The one that it has not met for longest is always among them, as only playing shows what is forgotten.
    """
    names = list(pool.frozen)
    scores = payoffs.scores(pool.learner, names)
    found = (scores < EXPLOITED) | (payoffs.peaks(pool.learner, names) - scores > FORGOTTEN)
    if names:
        found[payoffs.last_met(pool.learner, names).argmin()] = True
    return [names[index] for index in np.flatnonzero(found).tolist()]


def _mix(pool: Pool, payoffs: Payoffs, *shares: _Share) -> dict[str, float]:
    """Add up the shares' probabilities. A share with no opponents goes to self-play."""
    probabilities: dict[str, float] = {}
    for share, chosen, weighting in shares:
        names = chosen or [SELF]
        even = [1 / len(names)] * len(names)
        parts = priorities(payoffs.scores(pool.learner, names), weighting) if weighting else even
        for name, part in zip(names, parts, strict=True):
            probabilities[name] = probabilities.get(name, 0.0) + share * float(part)
    return probabilities
