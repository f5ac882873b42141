"""A player's forfeits and move times over some games."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ...bridge.engine import Game
from ...envs.faults import Fault
from ...envs.results import GameResult, MoveTimes


@dataclass
class Conduct:
    forfeits: int = 0
    double_forfeits: int = 0
    """The number of its forfeits in which the opponent forfeited too."""
    opponent_forfeits: int = 0
    """The number of games that only the opponent forfeited."""
    first_forfeit: tuple[Fault, Game] | None = None
    times: MoveTimes = field(default_factory=MoveTimes)

    def add(self, result: GameResult, seat: int) -> None:
        own, other = result.forfeits[seat], result.forfeits[1 - seat]
        self.forfeits += bool(own)
        self.double_forfeits += bool(own and other)
        self.opponent_forfeits += bool(other and not own)
        self.times += result.move_times[seat]
        if own and not self.first_forfeit:
            self.first_forfeit = own, result.game

    def to_json(self, timed: bool) -> dict[str, Any]:
        """Without `timed` the times are left out, so that the same games give the same JSON."""
        first = None
        if self.first_forfeit:
            fault, game = self.first_forfeit
            first = {**asdict(fault), "map": game.map, "seed": game.seed}
        times = {"moves": self.times.moves, "mean": self.times.mean, "longest": self.times.longest}
        return {
            "forfeits": self.forfeits,
            "first_forfeit": first,
            "move_seconds": times if timed and self.times.moves else None,
        }
