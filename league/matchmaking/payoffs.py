"""How a learner has lately fared against each opponent, in its training games."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

import numpy as np

from ...bridge.arrays import Array


@dataclass
class _Entry:
    points: float = 0.0
    games: float = 0.0
    peak: float = 0.5
    """The highest score so far."""
    met: int = 0
    """The round of the last game."""

    @property
    def score(self) -> float:
        """As if there had also been one draw, so that a stranger counts as an equal."""
        return (self.points + 0.5) / (self.games + 1)


_STRANGER = _Entry()


class Payoffs:
    """One learner's row of the payoff table. Each game makes the earlier ones of that pair count less."""

    def __init__(self, decay: float, state: Mapping[str, Mapping[str, float]] = {}) -> None:
        self.decay = decay
        self._entries = {name: _Entry(**values) for name, values in state.items()}  # type: ignore[arg-type]

    def add(self, opponent: str, score: float, round: int) -> None:
        entry = self._entries.setdefault(opponent, _Entry())
        entry.points, entry.games = self.decay * entry.points + score, self.decay * entry.games + 1
        entry.peak, entry.met = max(entry.peak, entry.score), round

    def scores(self, opponents: Iterable[str]) -> Array:
        return np.array([self._entries.get(name, _STRANGER).score for name in opponents])

    def peaks(self, opponents: Iterable[str]) -> Array:
        return np.array([self._entries.get(name, _STRANGER).peak for name in opponents])

    def last_met(self, opponents: Iterable[str]) -> Array:
        return np.array([self._entries.get(name, _STRANGER).met for name in opponents])

    def state(self) -> dict[str, dict[str, float]]:
        return {name: asdict(entry) for name, entry in self._entries.items()}
