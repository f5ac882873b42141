"""Gathering a file's games, and counting what was left out of them."""

from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...bridge.errors import InputError
from ..ratings.scores import Scores
from .cells import UNFINISHED


class Games:
    """A file's games on one engine: `engine`, or the only one that the file names."""

    def __init__(self, path: Path, engine: str | None, limit: int) -> None:
        self.path, self.how = path, ""
        self.left_out: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
        """For each cause, how many games were left out, and the line of the first."""
        self._engine, self._limit, self._total = engine and engine.strip().lower(), limit, 0
        self._engines: set[str] = set()
        self._numbers: dict[str, int] = {}
        self._rows = array("i")
        """Four numbers for each row: A, B, twice A's score, and the number of games."""

    def add(self, line: int, a: str, b: str, score: float, count: int = 1, engine: str = "") -> None:
        self._total += count
        if self._total > self._limit:
            raise InputError(f"{self.path} has more than {self._limit:,} games, which is the limit")
        if engine:
            self._engines.add(engine)
        if not count:
            return
        if engine and self._engine and engine != self._engine:
            self.leave_out("game(s) on other engines", line, count)
        elif score == UNFINISHED:
            self.leave_out("unfinished game(s)", line, count)
        else:
            numbers = self._numbers
            first, second = numbers.setdefault(a, len(numbers)), numbers.setdefault(b, len(numbers))
            self._rows.extend((first, second, int(2 * score), count))

    def leave_out(self, what: str, line: int, count: int = 1) -> None:
        """Count a game that is left out. `what` is the cause, with (s) where its plural needs an s."""
        so_far, first = self.left_out[what]
        self.left_out[what] = [so_far + count, first or line]

    def same_as(self, other: "Games") -> bool:
        return self._rows == other._rows and self._numbers == other._numbers

    def mirrored(self) -> bool:
        """Whether every row is there again from the other player's side, as in a cross table."""
        rows = self._table()
        mirror = np.column_stack((rows[:, 1], rows[:, 0], 2 - rows[:, 2], rows[:, 3]))
        return len(rows) > 0 and np.array_equal(rows[np.lexsort(rows.T)], mirror[np.lexsort(mirror.T)])

    def scores(self) -> Scores:
        engines = " and ".join(sorted(self._engines))
        if len(self._engines) > 1 and not self._engine:
            raise InputError(
                f"{self.path} has results from {engines}, which are never rated together; "
                "choose one with --engine"
            )
        if not self._rows:
            elsewhere = self._engine and self._engines - {self._engine}
            raise InputError(
                f"{self.path} has no games" + f" on {self._engine}, only on {engines}" * bool(elsewhere)
            )
        rows = self._table()
        a, b, points = (rows[:, column].astype(np.int64).repeat(rows[:, 3]) for column in range(3))
        kept = self._engines & {self._engine} if self._engine else self._engines
        return Scores(tuple(self._numbers), a, b, points / 2, next(iter(kept), None))

    def notes(self) -> list[str]:
        notes = [f"{self.path}: read as {self.how}."] * bool(self.how)
        for what, (count, line) in self.left_out.items():
            kind, where = what.replace("(s)", "s" * (count > 1)), "from" if count > 1 else "on"
            notes.append(f"{self.path}: left out {count:,} {kind}, {where} line {line}.")
        return notes

    def _table(self) -> NDArray[np.intc]:
        return np.frombuffer(self._rows, np.intc).reshape(-1, 4)
