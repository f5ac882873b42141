"""What the commands print: styled on a terminal, and plain lines when piped. Names are never markup."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from ...evaluation.ratings.leaderboard import Leaderboard

PLAIN_PROGRESS_SECONDS = 10


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def say(text: str) -> None:
    print(printable(text))


def note(text: str) -> None:
    """Print to standard error, which leaves standard output to the result."""
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


@dataclass(frozen=True)
class Grid:
    """A table of text. It is also a rich renderable, for live displays."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: tuple[int, ...] = (0,)
    """The columns that hold words; numbers align to the right."""

    def lines(self) -> list[str]:
        rows = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

        def padded(column: int, cell: str) -> str:
            gap = " " * (widths[column] - cell_len(cell))
            return cell + gap if column in self.left else gap + cell

        return ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in rows]

    def __rich__(self) -> Table:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column, title in enumerate(self.header):
            words = column in self.left
            justify = "left" if words else "right"
            table.add_column(Text(printable(title)), justify=justify, overflow="fold", no_wrap=not words)  # type: ignore[arg-type]
        for row in self.rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        return table

    def print(self) -> None:
        if sys.stdout.isatty():
            Console().print(self)
        else:
            print("\n".join(self.lines()), flush=True)


def leaderboard_grid(board: "Leaderboard", top: int | None = None) -> Grid:
    """The best `top` players, or all. A column of groups appears if some players never met."""
    apart = board.groups > 1
    rows = [
        [
            str(place),
            player.name,
            *(f"{value:.2f}" for value in (player.mu, player.sigma, player.rating)),
            str(player.games),
            *[str(player.group)] * apart,
        ]
        for place, player in enumerate(board.players[:top], 1)
    ]
    return Grid(["#", "player", "μ", "σ", "μ−3σ", "games", *["group"] * apart], rows, left=(1,))


def print_leaderboard(board: "Leaderboard", top: int | None = None) -> None:
    leaderboard_grid(board, top).print()
    if top is not None and len(board) > top:
        say(f"… and {len(board) - top} more")
    say(board.caption())


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int, str], None]]:
    """Yields `update(done, status)`, which draws a bar on standard error, or a line now and then if piped."""
    if sys.stderr.isatty():
        status = TextColumn("{task.fields[status]}", markup=False)
        columns = (TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), status)
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total, status="")
            yield lambda done, status: bar.update(task, completed=done, status=status)
        return
    last = time.monotonic()

    def update(done: int, status: str) -> None:
        nonlocal last
        if time.monotonic() - last >= PLAIN_PROGRESS_SECONDS:
            last = time.monotonic()
            note(f"{label} {done}/{total}  {status}")

    yield update
