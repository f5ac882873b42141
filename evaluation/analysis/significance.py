"""Tests of whether a score depends on a factor, for games that come in pairs."""

import numpy as np
from scipy.special import ndtr

from ...bridge.arrays import Array

_SCORES = np.array([0, 0.5, 1])
_FIRST, _SECOND = np.repeat(_SCORES, 3), np.tile(_SCORES, 3)
"""The nine ways in which the two games of a pair can end."""
_TILTS = np.geomspace(0.003, 12, 96)
"""The values of t at which the cumulant generating function is worked out."""
_PLAINLY_NOISE = 1.5
"""Standard deviations. A level whose gap is smaller than this gets p = 1 without further work."""


def level_p_values(members: Array, scores: Array, pairs: Array) -> Array:
    """For each level, the two-sided mid-p of the gap between the score in its games and in the others.

    `members` is [level, game], and true where the game has that level. The statistic is T = Σ (x − x̄) s,
    over the games' memberships x and scores s. If the level did not matter, every pair might as well have
    ended as any other did, in either order. So T is compared with sums of whole pairs, drawn from those
    played. For a rare level or a lopsided match, the tail of such a sum is far from normal. So it comes from
    the saddlepoint approximation, exp(K(t) − tT) / (t √(2π K″(t))), and never exceeds Chernoff's bound.
    """
    order = np.argsort(pairs, kind="stable")
    twins = np.flatnonzero(pairs[order[1:]] == pairs[order[:-1]])
    first, second, ways = order[twins], order[twins + 1], (2 * scores).astype(np.int64)
    joint = np.bincount(3 * ways[first] + ways[second], minlength=9).reshape(3, 3)
    paired = (joint + joint.T).ravel() / max(2 * len(twins), 1)
    alone = np.repeat(np.bincount(ways, minlength=3), 3) / (3 * len(scores))
    probabilities = np.array([paired if len(twins) else alone] * 3 + [alone] * 2)

    # Five sorts are drawn: a pair with both games, one or none in the level, and a lone game in or out.
    share, inside = members.mean(1), members[:, first].astype(np.int64) + members[:, second]
    lone = members.sum(1) - inside.sum(1)
    counts = np.stack(
        [*((inside == each).sum(1) for each in (2, 1, 0)), lone, len(scores) - 2 * len(twins) - lone], 1
    )
    yes, no, absent = 1 - share, -share, 0 * share
    weights = np.stack([yes, yes, no, yes, no], 1), np.stack([yes, no, no, absent, absent], 1)
    values = weights[0][..., None] * _FIRST + weights[1][..., None] * _SECOND  # [level, sort, way]
    means = (values * probabilities).sum(2)
    values -= means[..., None]
    gap = (members - share[:, None]) @ scores - (counts * means).sum(1)
    variance = (counts * (values**2 * probabilities).sum(2)).sum(1)

    p = np.ones(len(members))
    for level in np.flatnonzero(gap**2 > _PLAINLY_NOISE**2 * variance + 1e-9):
        tail = _tail(values[level] * np.sign(gap[level]), probabilities, counts[level], abs(gap[level]))
        p[level] = min(2 * tail, 1)
    return p


def sign_flip_p(terms: Array, pairs: Array) -> float:
    """The two-sided p of a sum over games, if each pair's part of it were as likely to have either sign."""
    parts = np.bincount(pairs, terms)
    spread = float(np.sqrt(parts @ parts))
    return float(2 * ndtr(-abs(parts.sum()) / spread)) if spread > 1e-9 else 1.0


def _tail(values: Array, probabilities: Array, counts: Array, total: float) -> float:
    """The probability that `counts` draws of each sort, from `values` [sort, way], reach `total`."""
    tilted = probabilities * np.exp(_TILTS[:, None, None] * values)
    masses = tilted.sum(2)
    exponents = np.log(masses) @ counts - _TILTS * total
    best = int(exponents.argmin())
    weights = tilted[best] / masses[best, :, None]
    variance = counts @ ((weights * values**2).sum(1) - (weights * values).sum(1) ** 2)
    return float(np.exp(exponents[best]) / max(1, _TILTS[best] * np.sqrt(2 * np.pi * max(variance, 0))))
