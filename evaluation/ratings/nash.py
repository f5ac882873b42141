"""The mixture of players that nobody beats."""

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import logsumexp, softmax
from threadpoolctl import threadpool_limits

from .leaderboard import Leaderboard, Rating
from .payoffs import Payoffs
from .scores import Scores
from .skill import Floats, expected_score

MOST_PLAYERS = 200
"""The matrix and its mixture cover this many of the best players."""
PRIOR_GAMES = 2
"""The prior for the score between two players counts as this many games."""
_DRAWS = 2000
"""How many payoff matrices are drawn for a few players."""
_DRAWN_CELLS = 2_000_000
"""For many players, fewer matrices are drawn: those that hold this many cells in all."""


def best_payoffs(scores: Scores, board: Leaderboard) -> tuple[Payoffs, Floats]:
    """The table of the best players, best first, and each one's expected weight in the Nash mixture.

    The mixture of the observed scores would give everything to whoever leads by luck. So each score gets a
    Beta posterior, and the result is the mean of the mixtures of many matrices drawn from those.
    """
    best = board.players[:MOST_PLAYERS]
    payoffs = Payoffs.of(scores, [player.name for player in best])
    # A player without a game is left out, since nothing speaks for it.
    known, nash = [each for each in best if each.games], np.zeros(len(best))
    if not known:
        return payoffs, nash
    points, games = payoffs.totals([each.name for each in known])
    prior = PRIOR_GAMES * _prior_scores(known, games)
    above = np.triu_indices(len(known), 1)
    wins, losses = (points + prior)[above], (points + prior).T[above]
    random, edge, mixtures = np.random.default_rng(0), np.zeros_like(games), []
    with threadpool_limits(1, "blas"):
        for _ in range(min(_DRAWS, _DRAWN_CELLS // games.size)):
            edge[above] = random.beta(wins, losses) - 0.5
            mixtures.append(_equilibrium(edge - edge.T))
    nash[[each.games > 0 for each in best]] = np.mean(mixtures, axis=0)
    return payoffs, nash


def _prior_scores(players: list[Rating], games: Floats) -> Floats:
    """What the ratings expect of each row against each column, given the `games` between them.

    As far as a rating comes from those same games, ½ is expected instead, so that no game counts twice.
    """
    mu, variance, group, total = np.array([(p.mu, p.sigma**2, p.group, p.games) for p in players]).T
    expected = expected_score(mu[:, None] - mu, variance[:, None] + variance).clip(1e-6, 1 - 1e-6)
    elsewhere = (group[:, None] == group) * (1 - games / np.minimum(total[:, None], total))
    prior: Floats = 0.5 + elsewhere * (expected - 0.5)
    return prior


def _equilibrium(edge: Floats) -> Floats:
    """A mixture p with Ap ≤ 0, where A is `edge`. A drawn matrix has only one, so no entropy is needed.

    Non-negative least squares solves Ap + s = 0 and Σp = 1 for p, s ≥ 0, far faster than `nash_mixture`.
    """
    size = len(edge)
    system = np.zeros((size + 1, 2 * size))
    system[:size, :size], system[:size, size:], system[size, :size] = edge, np.eye(size), 1
    mixture: Floats = nnls(system, np.eye(size + 1)[size], maxiter=100 * size)[0][:size]
    return mixture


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
