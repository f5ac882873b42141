"""A running season on the terminal: a live view, or plain lines when piped. Both go to standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from ...evaluation.ratings.leaderboard import Leaderboard
from ..printable import printable
from ..report.figures import clock
from ..season.status import Observer, Status
from .output import PLAIN_PROGRESS_SECONDS, leaderboard_grid, note

_LIVE_TOP, _PLAIN_TOP = 12, 3


class _Lines(Observer):
    def __init__(self) -> None:
        self._printed = time.monotonic()

    def progress(self, status: Status) -> None:
        if time.monotonic() - self._printed >= 3 * PLAIN_PROGRESS_SECONDS:
            self._print(f"{_summary(status)}  {status.doing}")

    def round_saved(self, status: Status) -> None:
        self._print(f"{_summary(status)}  {_weakest(status)}".rstrip())

    def leaderboard(self, board: Leaderboard) -> None:
        self._print(
            "leading: " + ", ".join(f"{each.name} {each.rating:.1f}" for each in board.players[:_PLAIN_TOP])
        )

    def note(self, text: str) -> None:
        self._print(text)

    def _print(self, text: str) -> None:
        self._printed = time.monotonic()
        note(text)


class _View(Observer):
    def __init__(self, console: Console) -> None:
        self._console = console
        self._status: Status | None = None
        self._board: Leaderboard | None = None

    def progress(self, status: Status) -> None:
        self._status = status

    round_saved = progress

    def leaderboard(self, board: Leaderboard) -> None:
        self._board = board

    def note(self, text: str) -> None:
        self._console.print(Text("\n".join(map(printable, text.split("\n")))))

    def __rich__(self) -> RenderableType:
        if (status := self._status) is None:
            return Text("Starting…")
        parts: list[RenderableType] = [
            ProgressBar(1, status.progress, width=60),
            Text(f"\n{_summary(status)}"),
            Text(printable(f"{status.doing}  {_weakest(status)}"), style="dim"),
        ]
        if self._board:
            parts += [Text(), leaderboard_grid(self._board, _LIVE_TOP)]
        return Group(*parts)


@contextmanager
def dashboard() -> Iterator[Observer]:
    console = Console(stderr=True)
    try:
        if sys.stderr.isatty() and not console.is_dumb_terminal:
            view = _View(console)
            with Live(view, console=console, refresh_per_second=2, transient=True, redirect_stdout=False):
                yield view
        else:
            yield _Lines()
    except (KeyboardInterrupt, OSError):
        note("The finished rounds are saved, and the same command resumes from them.")
        raise


def _summary(status: Status) -> str:
    parts = [f"{status.progress:4.0%}", f"round {status.round}", f"{status.steps:,} steps"]
    if status.speed is not None:
        parts.append(f"{status.speed:,.0f} steps/s")
    if status.seconds_left is not None:
        parts.append(f"{clock(status.seconds_left)} left")
    return "  ".join(parts)


def _weakest(status: Status) -> str:
    if not status.scores:
        return ""
    name = min(status.scores, key=status.scores.__getitem__)
    return f"hardest: {name} ({status.scores[name]:.2f})"
