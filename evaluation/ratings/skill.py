"""TrueSkill's model, solved for all games at once by expectation propagation.

Skills are fixed, with prior N(μ₀, σ₀²). A game is won if the difference of the skills, plus noise of variance
2β², exceeds the draw margin ε, and drawn if it lies within ±ε. The usual update absorbs each game once, so it
depends on their order. Here each game is taken out and absorbed again until nothing moves.
`prior.py` says when the prior gives way to the games.
"""

from copy import copy

import numpy as np
import trueskill
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import erfcx, ndtr

from .prior import LOOSEST, Field
from .scores import Tally

Floats = NDArray[np.float64]

MODEL = trueskill.TrueSkill(tau=0)
"""The package's defaults, without drift: rated players are frozen."""
MU: float = MODEL.mu
SIGMA: float = MODEL.sigma
NOISE: float = 2 * MODEL.beta**2
MARGIN: float = trueskill.calc_draw_margin(MODEL.draw_probability, 2, MODEL)

_TOLERANCE = 1e-5
_SWEEPS = 500
_FLATTENED = 1.1
"""The prior stays as it is unless, without it, the variance of a group's skills grows by this factor."""


def posterior(tally: Tally, players: int) -> tuple[Floats, Floats]:
    """Each player's μ and σ."""
    if not len(tally.count):
        return np.full(players, MU), np.full(players, SIGMA)
    field = Field(tally, players)
    fit = _Fit(tally, field).settled(np.ones(players), 0.0)
    loosest = np.full(players, LOOSEST)
    free = fit.settled(loosest, field.ties(fit.mean, SIGMA), sweeps=2)
    if (field.variance(free.mean) > _FLATTENED * field.variance(fit.mean) + _TOLERANCE).any():
        free = free.settled(loosest, field.ties(free.mean, SIGMA), tolerance=1e-3)
        if ((common := field.common_share(fit.mean, free.mean, SIGMA, NOISE)) < 1).any():
            fit = free.settled(common, field.ties(free.mean, SIGMA) * (1 - common[tally.winner]))
    return MU + fit.mean, fit.precision**-0.5


class _Fit:
    def __init__(self, tally: Tally, field: Field) -> None:
        self._tally, self._field = tally, field
        self.mean = np.zeros(len(field.group))
        """Each player's μ, less μ₀."""
        self.precision = np.full(len(field.group), SIGMA**-2)
        self._messages = np.zeros((3, len(tally.count)))

    def settled(
        self, common: Floats, ties: Floats | float, sweeps: int = _SWEEPS, tolerance: float = _TOLERANCE
    ) -> "_Fit":
        """Iterate a copy to convergence. `common` scales the prior, and `ties` binds each row's players."""
        tally, players, fit = self._tally, len(self.mean), copy(self)
        winner, loser, count = tally.winner, tally.loser, tally.count.astype(np.float64)
        draws, held = np.flatnonzero(tally.drawn), common / SIGMA**2
        mean, precision, fit._messages = self.mean.copy(), self.precision, self._messages.copy()
        # What one game of each kind adds to its players' precisions, and how hard it pulls their means apart.
        to_winner, to_loser, pull = fit._messages
        step, last_change = 1.0, np.inf
        for _ in range(sweeps):
            # These are the cavity variances: those of the two players with this game left out.
            winner_variance, loser_variance = (
                1 / (precision[winner] - to_winner),
                1 / (precision[loser] - to_loser),
            )
            variance = winner_variance + loser_variance
            lead = mean[winner] - mean[loser]
            spread = np.sqrt(variance + NOISE)
            v, w = _corrections((lead - variance * pull) / spread, MARGIN / spread, draws)
            curvature = w / spread**2

            # Passing messages would take thousands of sweeps to move a well-connected group as one. But each
            # game now acts as a spring between two means, so the means that it would reach solve one system.
            stiffness = curvature / (1 - curvature * variance)
            pull += (v / spread - pull) / (1 - curvature * variance) * step
            apart = count * pull - ties * lead
            force = np.bincount(winner, apart, players) - np.bincount(loser, apart, players) - held * mean
            shift = self._field.centred(_settle(winner, loser, count * stiffness + ties, held, force))
            mean += shift
            pull -= stiffness * (shift[winner] - shift[loser])

            to_winner += (curvature / (1 - curvature * winner_variance) - to_winner) * step
            to_loser += (curvature / (1 - curvature * loser_variance) - to_loser) * step
            before = precision
            precision = np.bincount(winner, count * to_winner, players) + SIGMA**-2
            precision += np.bincount(loser, count * to_loser, players)

            change = max(np.abs(shift).max(), np.abs(precision**-0.5 - before**-0.5).max()) / step
            if change < tolerance:
                break
            # Perfect records can make the sweeps swing to and fro.
            step = max(0.7 * step, 0.2) if change > 0.9 * last_change else min(1.1 * step, 1.0)
            last_change = change
        fit.mean, fit.precision = mean, precision
        return fit


def expected_score(lead: Floats, variance: Floats) -> Floats:
    """The mean score of a player whose skill exceeds its opponent's by N(lead, variance)."""
    spread = np.sqrt(variance + NOISE)
    score: Floats = (ndtr((lead - MARGIN) / spread) + ndtr((lead + MARGIN) / spread)) / 2
    return score


def information(lead: Floats, variance: Floats) -> Floats:
    """The precision that one game adds to the lead: Fisher's φ² / (Φ(1 − Φ)), over the total variance."""
    size = np.abs(lead) / np.sqrt(variance + NOISE)
    fisher: Floats = _hazard(size) * _hazard(-size) / (variance + NOISE)
    return fisher


def _hazard(x: Floats) -> Floats:
    """φ(x) / Φ(x), finite where both underflow."""
    ratio: Floats = np.sqrt(2 / np.pi) / erfcx(-x / np.sqrt(2))
    return ratio


def _corrections(lead: Floats, margin: Floats, draws: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """TrueSkill's v and w: how the outcome shifts the mean of a unit normal, and cuts its variance."""
    v = _hazard(lead - margin)
    w = v * (v + lead - margin)
    size, edge = np.abs(lead[draws]), margin[draws]
    upper, lower = edge - size, -edge - size
    # Densities and mass are divided by φ(upper), so that a draw between unequal players stays finite.
    density = np.exp(-2 * edge * size)
    mass = 1 / _hazard(upper) - density / _hazard(lower)
    towards = (density - 1) / mass
    v[draws] = np.sign(lead[draws]) * towards
    w[draws] = towards**2 + (upper - lower * density) / mass
    return v, np.clip(w, 0, 1)


def _settle(
    first: NDArray[np.int64], second: NDArray[np.int64], stiffness: Floats, prior: Floats, force: Floats
) -> Floats:
    """How far `force` moves players joined by springs, each also tied to μ₀ by its `prior`."""
    players = len(force)
    springs = coo_array((stiffness, (first, second)), shape=(players, players))
    back = springs.T
    held = np.bincount(first, stiffness, players) + np.bincount(second, stiffness, players) + prior
    system = LinearOperator(springs.shape, lambda x: held * x - springs @ x - back @ x, dtype=np.float64)
    scaling = LinearOperator(springs.shape, lambda x: x / held, dtype=np.float64)
    shift: Floats = cg(system, force, rtol=1e-6, atol=1e-10, M=scaling)[0]
    return shift
