"""The mixture of players that nobody beats."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from threadpoolctl import threadpool_limits

from .leaderboard import Leaderboard
from .payoffs import Payoffs
from .scores import Scores
from .skill import Floats, expected_score

MOST_PLAYERS = 200
"""The matrix and its mixture cover this many of the best players."""
RATING_WEIGHT = 2
"""In the mixture, what the ratings expect of two players counts as this many games between them."""


def best_payoffs(scores: Scores, board: Leaderboard) -> tuple[Payoffs, Floats]:
    """The table of the best players, best first, and each one's weight in the Nash mixture."""
    best = board.players[:MOST_PLAYERS]
    payoffs = Payoffs.of(scores, [player.name for player in best])
    points, games = payoffs.totals(payoffs.names)
    mu, variance, group = np.array([(each.mu, each.sigma**2, each.group) for each in best]).reshape(-1, 3).T
    expected = expected_score(mu[:, None] - mu, variance[:, None] + variance)
    expected[group[:, None] != group] = 0.5
    filled = (points + RATING_WEIGHT * expected) / (games + RATING_WEIGHT)
    # A player without a game would be even with everyone, and so always in the mixture.
    known = np.flatnonzero([each.games > 0 for each in best])
    nash = np.zeros(len(best))
    nash[known] = nash_mixture(filled[np.ix_(known, known)])
    return payoffs, nash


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
