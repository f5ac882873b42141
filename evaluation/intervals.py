"""95% confidence intervals, of a match's score and of a gap between seeds' means; and the Elo scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv, ndtri, stdtrit

CONFIDENCE = 0.95
STOPPED_CONFIDENCE = 0.99
"""An SPRT stops when the score looks extreme, so its interval needs this level to hold 95% of the time."""
_FEW_POINTS = 3


@dataclass(frozen=True)
class Estimate:
    games: int
    score: float
    interval: tuple[float, float]

    @property
    def elo(self) -> float:
        """The Elo difference. A perfect score is taken as half a point less, to keep it finite."""
        slack = 0.5 / (self.games + 1)
        return elo(min(max(self.score, slack), 1 - slack))

    @property
    def elo_interval(self) -> tuple[float, float]:
        """Infinite at one end after a perfect score."""
        return elo(self.interval[0]), elo(self.interval[1])


def estimate(points: ArrayLike, games: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """The score p over pairs, given each pair's points and its number of games.

    The two games of a pair are not independent. So the interval is Wilson's for n/d coin tosses, where n
    counts the pairs and d is their variance as a share of a coin's, p(1 − p). One extra toss of a fair coin
    is counted into d, so that a run of equal pairs is not taken for certainty.
    """
    won, played = np.asarray(points, np.float64), np.asarray(games, np.float64)
    score, pairs = float(won.sum() / played.sum()), len(played)
    squares = float(np.square((won - score * played) / played.mean()).sum())
    tosses = pairs / min(1.0, (squares + 0.25) / ((pairs - 1) * score * (1 - score) + 0.25))
    interval = _lower(score, tosses, confidence), 1 - _lower(1 - score, tosses, confidence)
    return Estimate(int(played.sum()), score, interval)


def estimate_by_pairs(scores: ArrayLike, pairs: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """The same, given each game's score and the number of its pair."""
    places = np.unique(pairs, return_inverse=True)[1]
    return estimate(np.bincount(places, scores), np.bincount(places), confidence)


def elo(score: float) -> float:
    """The rating difference at which the logistic Elo model expects that score."""
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def elo_score(difference: float) -> float:
    return 1 / (1 + math.pow(10, -difference / 400))


def _lower(score: float, tosses: float, confidence: float) -> float:
    points, z = score * tosses, float(ndtri((1 + confidence) / 2))
    if points == 0:
        return 0.0
    wilson = (points + z**2 / 2 - z * math.sqrt(points * (1 - score) + z**2 / 4)) / (tosses + z**2)
    if points > _FEW_POINTS:
        return wilson
    # Wilson's bound is too high for rare events; Brown, Cai and DasGupta put the Poisson bound in its place.
    return min(wilson, float(gammaincinv(points, 1 - confidence)) / tosses)


def gap_of_means(first: Sequence[float], second: Sequence[float]) -> tuple[float, float | None]:
    """The difference of the means, and half of Welch's interval if both have two values and some spread."""
    gap = fmean(first) - fmean(second)
    errors = [(variance(each) / len(each), len(each)) for each in (first, second) if len(each) > 1]
    if len(errors) < 2 or all(math.isclose(min(each), max(each)) for each in (first, second)):
        return gap, None
    total = sum(error for error, _ in errors)
    freedom = total**2 / sum(error**2 / (count - 1) for error, count in errors)
    return gap, t_margin(total**0.5, freedom)


def t_margin(standard_error: float, freedom: float) -> float:
    """Half of the interval, by Student's t."""
    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * standard_error
