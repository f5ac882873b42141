"""How a game ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ..bridge.engine import EngineName, Game
from .v0.actions import ACTION_NAMES


class Outcome(StrEnum):
    WIN = "win"
    LOSS = "loss"
    DRAW = "draw"
    """Both sides fell on the same tick."""
    TIMEOUT = "timeout"
    FAILED = "failed"
    """The engine broke down. This is no result at all."""

    @property
    def score(self) -> float | None:
        return {Outcome.WIN: 1.0, Outcome.LOSS: 0.0, Outcome.FAILED: None}.get(self, 0.5)

    def opposite(self) -> "Outcome":
        return {Outcome.WIN: Outcome.LOSS, Outcome.LOSS: Outcome.WIN}.get(self, self)


@dataclass(frozen=True)
class GameResult:
    """Pairs are by seat."""

    engine: EngineName
    game: Game
    outcomes: tuple[Outcome, Outcome]
    ticks: int
    digest: str
    """A hash of the course of the game."""
    measures: tuple[dict[str, float | None], dict[str, float | None]]
    """As in MEASURES."""
    actions: tuple[tuple[int, ...], tuple[int, ...]]
    """How often each action was carried out."""
    error: str | None = None
    """Why a game failed."""
    action_names: tuple[Sequence[str], Sequence[str]] = (ACTION_NAMES, ACTION_NAMES)
    """Those of each seat's Spec."""
