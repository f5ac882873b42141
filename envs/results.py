"""How a game ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ..bridge.engine import EngineName, Game
from .faults import Fault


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
class MoveTimes:
    """Seconds by the wall clock. Games that a Policy answers in one call share its time equally."""

    moves: int = 0
    total: float = 0.0
    longest: float = 0.0

    @property
    def mean(self) -> float | None:
        return self.total / self.moves if self.moves else None

    def __add__(self, other: "MoveTimes") -> "MoveTimes":
        return MoveTimes(self.moves + other.moves, self.total + other.total, max(self.longest, other.longest))


@dataclass(frozen=True)
class GameResult:
    """The result of one game. Each pair holds a value for seat 0 and one for seat 1."""

    engine: EngineName
    game: Game
    outcomes: tuple[Outcome, Outcome]
    ticks: int
    digest: str
    """A hash of the course of the game."""
    measures: tuple[dict[str, float | None], dict[str, float | None]]
    """Each seat's value for each of MEASURES."""
    actions: tuple[tuple[int, ...], tuple[int, ...]]
    """How often each action was carried out."""
    error: str | None = None
    """Why a game failed."""
    action_names: tuple[Sequence[str], Sequence[str]] = ((), ())
    """The names of the `actions`, from each seat's Spec."""
    forfeits: tuple[Fault | None, Fault | None] = (None, None)
    """A seat that forfeits has lost. If both do at once, the outcome is a draw."""
    move_times: tuple[MoveTimes, MoveTimes] = field(default=(MoveTimes(), MoveTimes()), compare=False)
    course: bytes = field(default=b"", repr=False)
    """The openings and curves, as `course.COURSE` lays them out. Only `referee.play` records them."""
