"""The interface of matchmakers, which turn the payoff table into a distribution over opponents."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Protocol

import numpy as np

from ...agents.rollouts.rollout import SELF
from ...bridge.errors import InputError
from ...evaluation.ratings.payoffs import Payoffs


@dataclass(frozen=True)
class Pool:
    """Whom `learner` may meet, by name. It may also meet SELF, and any of `learners` as they stand."""

    learner: str
    scripted: Sequence[str]
    frozen: Mapping[str, str]
    """Imported checkpoints, then snapshots, oldest first. Each with the learner that it came from, if any."""
    learners: Sequence[str] = ()
    target: str = ""
    """The learner that a main exploiter plays."""

    @property
    def opponents(self) -> list[str]:
        """The scripted and the frozen."""
        return [*self.scripted, *self.frozen]


class Matchmaker(Protocol):
    def chances(self, pool: Pool, payoffs: Payoffs) -> Mapping[str, float]:
        """A weight for each opponent that the learner is to meet in this round. It keeps no state."""


def ask_chances(matchmaker: Matchmaker, pool: Pool, payoffs: Payoffs) -> dict[str, float]:
    """A matchmaker's answer, checked, without the opponents that have no chance."""
    weights, name = matchmaker.chances(pool, payoffs), f"{type(matchmaker).__name__}.chances"
    if not isinstance(weights, Mapping):
        raise InputError(f"{name} must return a weight for each opponent's name, not {weights!r}")
    known = {SELF, *pool.opponents, *pool.learners}
    for opponent, weight in weights.items():
        if opponent not in known:
            raise InputError(f"{name} chose {opponent!r}, who is not in the pool")
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise InputError(
                f"{name} gave {opponent} the weight {weight!r}; it must be 0 or more, and finite"
            )
    if not (total := sum(weights.values())):
        raise InputError(f"{name} gave nobody a chance")
    return {opponent: float(weight) for opponent, weight in weights.items() if weight > 1e-12 * total}


def draw_lineup(
    probabilities: Mapping[str, float], pool: Pool, size: int, rng: np.random.Generator
) -> dict[str, float]:
    """One round's share of `probabilities`: the same on average, but with at most `size` frozen opponents.

    Each network in play costs memory, and a call per step. This keeps both flat as the league grows.
    """
    frozen = [name for name in probabilities if name in pool.frozen]
    if len(frozen) <= size:
        return dict(probabilities)
    totals = np.cumsum([probabilities[name] for name in frozen])
    share = float(totals[-1]) / size
    drawn = Counter(np.searchsorted(totals[:-1], (np.arange(size) + rng.random()) * share).tolist())
    others = {name: each for name, each in probabilities.items() if name not in pool.frozen}
    return others | {frozen[index]: count * share for index, count in drawn.items()}
