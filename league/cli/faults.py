"""Printing what players did wrong, and how long they took."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .output import Grid, note, say

if TYPE_CHECKING:
    from ...envs.arena import PolicyError
    from ...envs.results import MoveTimes
    from ...evaluation.matches.conduct import Conduct


def error_json(error: "PolicyError | None") -> dict[str, Any]:
    """The key that a command's JSON gains when a Policy's fault has ended it."""
    return {"error": {"message": str(error).partition("\n")[0], **error.details}} if error else {}


def print_conduct(players: Sequence[tuple[str, "Conduct"]], counts: Sequence[Mapping[str, int]] = ()) -> None:
    """A row for each player, and its first forfeit. `counts` gives the columns before the times."""
    counts = counts or [{"forfeits": conduct.forfeits} for _, conduct in players]
    header = [key.replace("opponent_", "opponents' ") for key in counts[0]]
    rows = [
        (name, *map(str, count.values()), *_milliseconds(conduct.times))
        for (name, conduct), count in zip(players, counts, strict=True)
    ]
    say("")
    Grid(("player", *header, "ms a move", "longest"), rows).print()
    for name, conduct in players:
        if conduct.first_forfeit:
            fault, game = conduct.first_forfeit
            say(f"{name} first forfeited on {game.map} with seed {game.seed}: {fault.cause}")
            if fault.traceback:
                note(fault.traceback)


def _milliseconds(times: "MoveTimes") -> list[str]:
    if times.mean is None:
        return ["-", "-"]
    return [f"{1000 * seconds:,.{3 if seconds < 0.001 else 1}f}" for seconds in (times.mean, times.longest)]
