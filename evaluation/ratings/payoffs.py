"""The payoff matrix: how each player scores against each opponent."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .scores import Scores
from .skill import Floats


@dataclass
class _Cell:
    points: float = 0.0
    games: float = 0.0
    peak: float = 0.5
    met: int = 0

    @property
    def score(self) -> float:
        return (self.points + 0.5) / (self.games + 1)

    @property
    def error(self) -> float:
        return math.sqrt(self.score * (1 - self.score) / (self.games + 1))


_STRANGERS = _Cell()


class Payoffs:
    """How each player has fared against each opponent.

    With a `decay` below 1, each game makes the earlier ones in its cell count less, as suits a learner.
    """

    def __init__(self, decay: float = 1.0) -> None:
        self.decay = decay
        self._rows: dict[str, dict[str, _Cell]] = {}

    @classmethod
    def of(cls, scores: Scores, names: Sequence[str]) -> Self:
        """The games among `names`, from both sides."""
        table = cls()
        table._rows = {name: {} for name in names}
        among = Scores.join([Scores.of([], names), scores.renamed({name: name for name in names})])
        for row, column, points, games in zip(*(part.tolist() for part in _meetings(among)), strict=True):
            table._rows[names[row]][names[column]] = _Cell(points, games)
        return table

    @property
    def names(self) -> tuple[str, ...]:
        """The players that have a row."""
        return tuple(self._rows)

    def add(self, player: str, opponent: str, score: float, round: int = 0) -> None:
        """Count a game in `player`'s row."""
        cell = self._rows.setdefault(player, {}).setdefault(opponent, _Cell())
        cell.points, cell.games = self.decay * cell.points + score, self.decay * cell.games + 1
        cell.peak, cell.met = max(cell.peak, cell.score - 2 * cell.error), round

    def scores(self, player: str, opponents: Iterable[str]) -> Floats:
        """The mean scores, with one draw added to each, so that an unknown opponent counts as an equal."""
        return np.array([cell.score for cell in self._cells(player, opponents)])

    def peaks(self, player: str, opponents: Iterable[str]) -> Floats:
        """The highest value of each score so far, less two standard errors so that luck sets no peak."""
        return np.array([cell.peak for cell in self._cells(player, opponents)])

    def last_met(self, player: str, opponents: Iterable[str]) -> NDArray[np.int64]:
        """The round of the last game, or 0."""
        return np.array([cell.met for cell in self._cells(player, opponents)], np.int64)

    def totals(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """Points and games, each as [row, column]."""
        cells = [(cell.points, cell.games) for name in names for cell in self._cells(name, names)]
        points, games = np.array(cells, np.float64).reshape(len(names), len(names), 2).transpose(2, 0, 1)
        return points, games

    def matrix(self) -> tuple[Floats, NDArray[np.int64]]:
        """The mean scores and the games, as [row, column] by `names`. Players that never met score NaN."""
        points, games = self.totals(self.names)
        return points / np.where(games > 0, games, math.nan), games.round().astype(np.int64)

    def row(self, player: str) -> dict[str, dict[str, float]]:
        """A player's row as JSON values, which `set_row` takes."""
        return {name: asdict(cell) for name, cell in self._rows.get(player, {}).items()}

    def set_row(self, player: str, row: Mapping[str, Mapping[str, Any]]) -> None:
        self._rows[player] = {name: _Cell(**values) for name, values in row.items()}

    def _cells(self, player: str, opponents: Iterable[str]) -> list[_Cell]:
        row = self._rows.get(player, {})
        return [row.get(name, _STRANGERS) for name in opponents]


@dataclass(frozen=True)
class Matchup:
    """How a player fared against the opponent `name`."""

    name: str
    score: float
    games: int

    @property
    def cautious_score(self) -> float:
        """The score by which opponents are called the worst."""
        return float(_cautious(self.score * self.games, self.games))


def matchups(scores: Scores) -> dict[str, list[Matchup]]:
    """Each player's record against every opponent that it met, the lowest score first."""
    found: dict[str, list[Matchup]] = {}
    for row, column, points, games in zip(*(part.tolist() for part in _meetings(scores)), strict=True):
        found.setdefault(scores.names[row], []).append(Matchup(scores.names[column], points / games, games))
    return {
        name: sorted(own, key=lambda each: (each.score, -each.games, each.name))
        for name, own in found.items()
    }


def worst_opponents(scores: Scores) -> dict[str, Matchup]:
    """For each player with a game, the opponent against which its cautious score is lowest."""
    rows, columns, points, games = _meetings(scores)
    cautious, lowest = _cautious(points, games), np.ones(len(scores.names))
    np.minimum.at(lowest, rows, cautious)
    candidates = sorted(np.flatnonzero(cautious == lowest[rows]), key=lambda at: scores.names[columns[at]])
    return {
        scores.names[rows[at]]: Matchup(
            scores.names[columns[at]], float(points[at] / games[at]), int(games[at])
        )
        for at in reversed(candidates)
    }


def _cautious(points: Floats | float, games: NDArray[np.int64] | int) -> Floats:
    """A losing record gets one win and one loss added, so that 2–18 is worse than 0–1."""
    return np.asarray(np.maximum(points / games, (points + 1) / (games + 2)))


def _meetings(scores: Scores) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats, NDArray[np.int64]]:
    """Player, opponent, points and games, for every two players that met, each way round."""
    tally, players = scores.tally(), max(len(scores.names), 1)
    won = tally.count * np.where(tally.drawn, 0.5, 1.0)
    codes = np.concatenate((tally.winner * players + tally.loser, tally.loser * players + tally.winner))
    cells, cell = np.unique(codes, return_inverse=True)
    points = np.bincount(cell, np.concatenate((won, tally.count - won))).astype(np.float64)
    return (
        cells // players,
        cells % players,
        points,
        np.bincount(cell, np.tile(tally.count, 2)).astype(np.int64),
    )
