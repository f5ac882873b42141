"""A finished game, as a game log keeps it."""

from typing import NamedTuple, Self

from ..bridge.engine import Game
from ..envs.faults import Fault
from ..envs.results import GameResult, Outcome


class Logged(NamedTuple):
    """All that is needed to analyse a game, or to play it again."""

    names: tuple[str, str]
    game: Game
    outcome: Outcome
    """The outcome for the first seat."""
    ticks: int = 0
    digest: str = ""
    course: bytes = b""
    """As in GameResult. It is empty for a game that was logged before format 3."""
    forfeits: tuple[Fault | None, Fault | None] = (None, None)

    @classmethod
    def of(cls, result: GameResult, names: tuple[str, str]) -> Self:
        outcome = result.outcomes[0]
        return cls(names, result.game, outcome, result.ticks, result.digest, result.course, result.forfeits)

    @property
    def page_name(self) -> str:
        """A name for its replay's file, which differs from game to game."""
        return f"example-{self.game.seed}-{self.digest}.html"
