"""Who scored what against whom: all that a rating needs to know of a set of games."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...bridge.errors import InputError


@dataclass(frozen=True, eq=False)
class Scores:
    """One row for each game. `a` and `b` index `names`, which may also hold players without a game."""

    names: tuple[str, ...]
    a: NDArray[np.int64]
    b: NDArray[np.int64]
    score: NDArray[np.float64]
    """A's score: 1, 0.5 or 0."""
    engine: str | None = None
    """None if the engine is not known, as in a results table without that column."""
    specs: Mapping[str, str] = field(default_factory=dict)
    """The name of each player's Spec, where it has one and that is known."""

    def __len__(self) -> int:
        return len(self.score)

    @classmethod
    def of(
        cls, games: Iterable[tuple[str, str, float]], names: Iterable[str] = (), engine: str | None = None
    ) -> Self:
        """From (A's name, B's name, A's score) rows. `names` adds players that may have no game."""
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        first, second, scores = [], [], []
        for a, b, score in games:
            first.append(numbers.setdefault(a, len(numbers)))
            second.append(numbers.setdefault(b, len(numbers)))
            scores.append(score)
        if wrong := set(scores) - {0, 0.5, 1}:
            raise InputError(f"a game's score is 1, 0.5 or 0, not {wrong.pop()!r}")
        a_numbers, b_numbers = np.array(first, np.int64), np.array(second, np.int64)
        return cls(tuple(numbers), a_numbers, b_numbers, np.array(scores, np.float64), engine)

    @classmethod
    def join(cls, parts: Sequence["Scores"]) -> Self:
        """All the games together; players with the same name are one player."""
        engines = sorted({part.engine for part in parts if part.engine})
        if len(engines) > 1:
            raise InputError(f"results from {' and '.join(engines)} are never rated together")
        names = tuple(dict.fromkeys(name for part in parts for name in part.names))
        numbers = {name: number for number, name in enumerate(names)}
        moved = [(np.array([numbers[name] for name in part.names], np.int64), part) for part in parts]
        return cls(
            names,
            np.concatenate([new[part.a] for new, part in moved]),
            np.concatenate([new[part.b] for new, part in moved]),
            np.concatenate([part.score for part in parts]),
            engines[0] if engines else None,
            {name: spec for part in reversed(parts) for name, spec in part.specs.items()},
        )

    def renamed(self, names: Mapping[str, str]) -> "Scores":
        """The games among the keys of `names`, under their new names. Players may merge."""
        kept = tuple(dict.fromkeys(names[name] for name in self.names if name in names))
        numbers = {name: number for number, name in enumerate(kept)}
        new = np.array([numbers[names[name]] if name in names else -1 for name in self.names], np.int64)
        a, b = new[self.a], new[self.b]
        rows = (a >= 0) & (b >= 0)
        specs = {names[name]: spec for name, spec in self.specs.items() if name in names}
        return Scores(kept, a[rows], b[rows], self.score[rows], self.engine, specs)

    def tally(self) -> "Tally":
        """Count the games that have the same players and result.

        A game against oneself says nothing about skill, and is left out.
        """
        rows = self.a != self.b
        a, b, score = self.a[rows], self.b[rows], self.score[rows]
        drawn = score == 0.5
        swap = np.where(drawn, a > b, score == 0)
        players = max(len(self.names), 1)
        codes = (np.where(swap, b, a) * players + np.where(swap, a, b)) * 2 + drawn
        kinds, count = np.unique(codes, return_counts=True)
        winner, loser = np.divmod(kinds // 2, players)
        return Tally(winner, loser, kinds % 2 == 1, count)


@dataclass(frozen=True, eq=False)
class Tally:
    """One row for each distinct (winner, loser, drawn). In a draw, the winner is the lower index."""

    winner: NDArray[np.int64]
    loser: NDArray[np.int64]
    drawn: NDArray[np.bool_]
    count: NDArray[np.int64]
