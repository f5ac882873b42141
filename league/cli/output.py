"""What the commands print: styled on a terminal, and plain lines when piped. Names are never markup."""

import codecs
import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TextIO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from ..printable import printable

if TYPE_CHECKING:
    from ...evaluation.ratings.leaderboard import Leaderboard

PLAIN_PROGRESS_SECONDS = 10
_SPELLED = {
    "μ": "mu",
    "σ": "sigma",
    "β": "beta",
    "−": "-",
    "–": "-",
    "…": "...",
    "×": "x",
    "½": "1/2",
    "±": "+-",
}
_results: list[TextIO] = []
"""The real standard output, while `results_only` lasts."""


def spell_out_symbols() -> None:
    """Where the terminal's encoding lacks a character, spell it out if it is a symbol, or else escape it."""

    def spell(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        letter = error.object[error.start]
        return _SPELLED.get(letter) or ascii(letter)[1:-1], error.start + 1

    codecs.register_error("spelled", spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelled")


@contextmanager
def results_only() -> Iterator[None]:
    """Keep standard output for this module. What users' code writes there goes to standard error instead,
    also from C, from threads and from child processes."""
    with ExitStack() as stack:
        results = original = sys.stdout
        original.flush()
        stack.callback(os.close, saved := os.dup(1))
        with suppress(io.UnsupportedOperation):  # it is held in memory
            if original.fileno() == 1:
                results = stack.enter_context(
                    os.fdopen(os.dup(1), "w", 1, encoding=original.encoding, errors=original.errors)
                )
        stack.callback(os.dup2, saved, 1)
        stack.callback(original.flush)
        os.dup2(2, 1)
        _results.append(results)
        stack.callback(_results.pop)
        with redirect_stdout(sys.stderr):
            yield


def _out() -> TextIO:
    return _results[0] if _results else sys.stdout


def _shown(text: str) -> str:
    """The text as the terminal will show it, so that its width can be measured."""
    encoding, errors = _out().encoding or "utf-8", _out().errors or "replace"
    return printable(text).encode(encoding, errors).decode(encoding)


def say(text: str) -> None:
    print(printable(text), file=_out())


def note(text: str) -> None:
    """Print to standard error, which leaves standard output to the result."""
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), file=_out())


@dataclass(frozen=True)
class Grid:
    """A table of text. It is also a rich renderable, for live displays."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: tuple[int, ...] = (0,)
    """The columns that hold words; numbers align to the right."""

    def lines(self) -> list[str]:
        rows = [[_shown(cell) for cell in row] for row in (self.header, *self.rows)]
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
            table.add_column(Text(_shown(title)), justify=justify, overflow="fold", no_wrap=not words)  # type: ignore[arg-type]
        for row in self.rows:
            table.add_row(*(Text(_shown(cell)) for cell in row))
        return table

    def print(self) -> None:
        if _out().isatty():
            Console(file=_out()).print(self)
        else:
            print("\n".join(self.lines()), file=_out(), flush=True)


def leaderboard_grid(board: "Leaderboard", top: int | None = None) -> Grid:
    """The best `top` players, or all. Groups show if some players never met, and Specs if they differ."""
    apart, mixed = board.groups > 1, board.mixed
    rows = [
        [
            str(place),
            player.name,
            *(f"{value:.2f}" for value in (player.mu, player.sigma, player.rating)),
            str(player.games),
            *[str(player.group)] * apart,
            *[player.spec or "-"] * mixed,
        ]
        for place, player in enumerate(board.players[:top], 1)
    ]
    header = ["#", "player", "μ", "σ", "μ−3σ", "games", *["group"] * apart, *["spec"] * mixed]
    return Grid(header, rows, left=(1,))


def print_leaderboard(board: "Leaderboard", top: int | None = None) -> None:
    leaderboard_grid(board, top).print()
    if top is not None and len(board) > top:
        say(f"… and {len(board) - top} more")
    say(board.caption())


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int, str], None]]:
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
            note(f"{label} {done}{'' if total is None else f'/{total}'}  {status}")

    yield update
