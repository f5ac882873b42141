"""What one number hides: who beats whom, and the mixture of players that nobody beats."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from threadpoolctl import threadpool_limits

from .ratings import Leaderboard
from .scores import Scores
from .skill import Floats, expected_score

MOST_PLAYERS = 200
"""The matrix and its mixture cover this many of the best players."""
RATING_WEIGHT = 2
"""In the mixture, what the ratings expect of two players counts as this many games between them."""


@dataclass(frozen=True, eq=False)
class Payoffs:
    names: tuple[str, ...]
    """Best first."""
    games: NDArray[np.int64]
    score: Floats
    """[row, column]: the row's mean score against the column; NaN where they never met."""
    nash: Floats
    """Each player's weight in the Nash mixture."""


@dataclass(frozen=True)
class Opponent:
    name: str
    score: float
    """Against this opponent."""
    games: int


def payoffs(scores: Scores, board: Leaderboard) -> Payoffs:
    best = board.players[:MOST_PLAYERS]
    names = tuple(player.name for player in best)
    among = Scores.join([Scores.of([], names), scores.renamed({name: name for name in names})])
    games, points = np.zeros((len(names), len(names)), np.int64), np.zeros((len(names), len(names)))
    rows, columns, scored, played = _meetings(among)
    games[rows, columns], points[rows, columns] = played, scored

    mu, variance, group = np.array([(each.mu, each.sigma**2, each.group) for each in best]).reshape(-1, 3).T
    expected = expected_score(mu[:, None] - mu, variance[:, None] + variance)
    expected[group[:, None] != group] = 0.5
    filled = (points + RATING_WEIGHT * expected) / (games + RATING_WEIGHT)
    # A player without a game would be even with everyone, and so always in the mixture.
    known = np.flatnonzero([each.games > 0 for each in best])
    nash = np.zeros(len(names))
    nash[known] = nash_mixture(filled[np.ix_(known, known)])
    return Payoffs(names, games, np.where(games > 0, points / np.maximum(games, 1), np.nan), nash)


def nash_mixture(score: Floats) -> Floats:
    """The mixture p against which no row scores over 0.5; of several, the most even one.

    With A = score − 0.5, the p of greatest entropy with Ap ≤ 0 is softmax(Aλ), where λ ≥ 0 minimises
    logsumexp(Aλ). Copies of a player share its weight, so they change nobody else's.
    """
    if not len(score):
        return np.zeros(0)
    edge = score - 0.5

    def dual(multipliers: Floats) -> tuple[float, Floats]:
        logits = edge @ multipliers
        return float(logsumexp(logits)), softmax(logits) @ edge

    options = {"ftol": 0, "gtol": 1e-8, "maxiter": 5000}
    bounds = [(0, None)] * len(edge)
    with threadpool_limits(1, "blas"):  # on a busy machine, threads slow these tiny steps a hundredfold
        found = minimize(
            dual, np.zeros(len(edge)), jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
    mixture: Floats = softmax(edge @ found.x)
    mixture[mixture < 1e-5] = 0
    mixture /= mixture.sum()
    return mixture


def worst_opponents(scores: Scores) -> dict[str, Opponent]:
    """For each player with a game, the opponent that it scored least against.

    Scores are compared with one win and one loss added, so that 2–18 counts as worse than 0–1.
    """
    rows, columns, points, games = _meetings(scores)
    smoothed = (points + 1) / (games + 2)
    lowest = np.ones(len(scores.names))
    np.minimum.at(lowest, rows, smoothed)
    candidates = sorted(np.flatnonzero(smoothed == lowest[rows]), key=lambda at: scores.names[columns[at]])
    return {
        scores.names[rows[at]]: Opponent(
            scores.names[columns[at]], float(points[at] / games[at]), int(games[at])
        )
        for at in reversed(candidates)
    }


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
