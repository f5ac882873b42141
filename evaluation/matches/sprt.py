"""The sequential probability ratio test, over pairs of games."""

import math
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator
from scipy.optimize import brentq

from ...envs.settings import Settings
from ..intervals import elo_score

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
Verdict = Literal["H0", "H1"]
_UNSEEN = 1e-3
"""Added to every count, so that a pair score that has not come up yet stays possible."""


class Sprt(Settings):
    """H0: A is at most `elo0` stronger than B. H1: at least `elo1`."""

    elo0: float = Field(0.0, ge=-1000, le=1000)
    elo1: float = Field(50.0, ge=-1000, le=1000)
    alpha: float = Field(0.05, gt=0, lt=0.5)
    """The greatest chance of accepting H1 when H0 holds."""
    beta: float = Field(0.05, gt=0, lt=0.5)
    """The greatest chance of accepting H0 when H1 holds."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError(f"elo0 ({self.elo0:g}) must be below elo1 ({self.elo1:g})")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's bounds on the log-likelihood ratio, in the form that keeps both error rates as limits."""
        return math.log(self.beta), -math.log(self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        """The log-likelihood ratio of H1 to H0, given how many pairs had each of PAIR_SCORES.

        Each hypothesis gets the likeliest distribution with its mean, so draws and seats need no model.
        """
        return _evidence_against(elo_score(self.elo0), counts) - _evidence_against(
            elo_score(self.elo1), counts
        )

    def verdict(self, counts: Sequence[int]) -> Verdict | None:
        """The hypothesis to accept, or None to play on."""
        llr, (lower, upper) = self.llr(counts), self.bounds
        return "H0" if llr <= lower else "H1" if llr >= upper else None


def _evidence_against(mean: float, counts: Sequence[int]) -> float:
    """The log-likelihood lost by requiring that mean: the maximum over θ of Σ nᵢ log(1 + θ(xᵢ − mean))."""
    terms = [(count + _UNSEEN, score - mean) for count, score in zip(counts, PAIR_SCORES, strict=True)]
    inside = 1 - 1e-13
    theta = brentq(
        lambda theta: sum(count * gap / (1 + theta * gap) for count, gap in terms),
        -inside / (1 - mean),
        inside / mean,
    )
    return sum(count * math.log1p(theta * gap) for count, gap in terms)
