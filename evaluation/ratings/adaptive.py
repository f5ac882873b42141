"""Choosing the games that tell most about the ratings.

The skills are taken as jointly normal. A pair of games between a and b adds precision to the difference of
their skills, most if they are evenly matched, and so lowers the variance of every other difference that hangs
on theirs. The pairs chosen are those that lower a weighted sum of all these variances most.
"""

from collections.abc import Collection, Sequence

import numpy as np

from .scores import Scores
from .skill import SIGMA, Floats, information, posterior

FOCUS = 0.8
"""The share of the weight that goes to players whose order is in doubt. The rest is spread evenly."""
SMALLEST_ROUND = 8
_TIE = 0.25
"""This is added to the variance of every lead, so that two equal players do not get all the games."""


def round_size(scores: Scores, players: int) -> int:
    """How many pairs to choose before rating again. The more is known, the less a round changes."""
    return max(SMALLEST_ROUND, players // 2, min(len(scores) // 32, 4 * players))


def choose_pairs(
    scores: Scores,
    count: int,
    among: Sequence[str] | None = None,
    focus: float = FOCUS,
    involving: Collection[str] = (),
) -> list[tuple[str, str]]:
    """Who should play the next `count` pairs of games, from the players `among`, or from all.

    With `focus` at 0, the aim is a small σ for everyone instead of the right order. If `involving` names
    any players, each pair has at least one of them.
    """
    names = list(scores.names if among is None else among)
    if len(names) < 2:
        return []
    mu, precision = _belief(Scores.join([Scores.of([], names), scores]), len(names))
    lead = mu[:, None] - mu
    wanted = np.array([name in involving or not involving for name in names])
    barred = ~(wanted[:, None] | wanted) | np.eye(len(names), dtype=np.bool_)
    chosen: list[tuple[str, str]] = []
    while len(chosen) < count:
        covariance = np.asarray(np.linalg.inv(precision), np.float64)
        variance = _of_differences(covariance)
        added = 2 * information(lead, variance)
        weight = focus * _doubt(lead, variance) + 1 - focus
        at_stake = _of_differences(covariance @ (np.diag(weight.sum(axis=1)) - weight) @ covariance)
        gain = added * at_stake / (1 + added * variance)
        gain[barred] = -np.inf
        # Pairs that share no player hardly affect each other's gain, so one inversion serves several.
        for _ in range(min(count - len(chosen), max(1, min(len(names) // 8, int(wanted.sum()) // 2)))):
            a, b = sorted(divmod(int(gain.argmax()), len(names)))
            chosen.append((names[a], names[b]))
            precision[[a, b, a, b], [a, b, b, a]] += added[a, b] * np.array([1, 1, -1, -1])
            gain[[a, b], :] = gain[:, [a, b]] = -np.inf
    return chosen


def _doubt(lead: Floats, variance: Floats) -> Floats:
    """How much a smaller variance would lower the chance that two players are in the wrong order; mean 1."""
    apart = variance + _TIE + np.diag(np.full(len(lead), np.inf))
    # Coming games are taken to move a lead by half of its standard deviation.
    doubt: Floats = np.exp(-2 * lead**2 / apart) / apart
    return doubt / max(float(doubt.mean()), 1e-300)


def _belief(scores: Scores, players: int) -> tuple[Floats, Floats]:
    """The means of the first `players` skills, and their joint precision given everyone else's."""
    tally = scores.tally()
    mu, sigma = posterior(tally, len(scores.names))
    a, b = tally.winner, tally.loser
    told = tally.count * information(mu[a] - mu[b], sigma[a] ** 2 + sigma[b] ** 2)
    totals = np.bincount(a, told, len(mu)) + np.bincount(b, told, len(mu))
    precision = np.diag(totals[:players] + SIGMA**-2)
    inside = np.maximum(a, b) < players
    for rows, columns in ((a, b), (b, a)):
        np.subtract.at(precision, (rows[inside], columns[inside]), told[inside])
    return mu[:players], precision


def _of_differences(matrix: Floats) -> Floats:
    """(eᵢ − eⱼ)ᵀ M (eᵢ − eⱼ) for every i and j."""
    diagonal = matrix.diagonal()
    form: Floats = diagonal[:, None] + diagonal - 2 * matrix
    return form
