"""The cross-entropy method with racing, for an objective that one game measures poorly.

Points are shares of each number's range. The distribution is a Gaussian with a spread for each number.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...bridge.arrays import Array

BLOCK = 8
"""This many candidates play the same game, and are compared only with each other."""
STAGES = ((1, 1), (2, 1), (4, 2))
"""For each stage of a race: 1 in how many candidates is left, and how many more games each plays."""
GAMES_A_CANDIDATE = sum(games / divisor for divisor, games in STAGES)
FIRST_SPREAD, LEAST_SPREAD = 0.2, 0.04
SMOOTHING = 0.25
"""The share of the variance that a generation renews."""
OVERHANG = 0.2
"""The centre may lie this far outside a range, so that most samples can sit at its edge."""

Objective = Callable[[Array, Array], Array]
"""Maps each game's candidate and block to its fitness, or NaN. A block's games all start alike."""


@dataclass(frozen=True)
class Race:
    order: Array
    """The candidates of the last stage, the best first."""
    fitness: float
    """Their mean fitness in that stage, whose games had no part in choosing them."""


def race(candidates: int, objective: Objective, rng: np.random.Generator) -> Race:
    """Give more games to those that lead. `candidates` is a multiple of BLOCK."""
    order, lead = np.arange(candidates), np.zeros(candidates)
    for divisor, games in STAGES:
        left = order[: candidates // divisor]
        players = np.concatenate([rng.permutation(left) for _ in range(games)])
        places = np.arange(len(players))
        blocks = places // len(left) * len(left) + places % len(left) // BLOCK
        fitness = objective(players, blocks)
        played = np.isfinite(fitness)
        players, blocks, fitness = players[played], blocks[played], fitness[played]
        means = np.bincount(blocks, fitness) / np.maximum(np.bincount(blocks), 1)
        np.add.at(lead, players, fitness - means[blocks])
        order = left[np.argsort(-lead[left], kind="stable")]
    return Race(order, float(fitness.mean()))


def scatter(starts: Array, count: int, rng: np.random.Generator) -> Array:
    """A first generation: points near each of the `starts`, and far from them."""
    spreads = rng.uniform(0, 2 * FIRST_SPREAD, (count, 1))
    points: Array = rng.normal(starts[np.arange(count) % len(starts)], spreads)
    return points


def refit(centre: Array, spread: Array, elite: Array) -> tuple[Array, Array]:
    """The next centre and spread, from the `elite` [best first, number].

    As in CMA-ES (Hansen, arXiv 1604.00772), weights fall with the logarithm of the rank, and the variance is
    taken about the old centre, so that it does not collapse while the centre is still moving.
    """
    weights = np.log(len(elite) + 0.5) - np.log(np.arange(1, len(elite) + 1))
    weights /= weights.sum()
    # A small elite is mostly luck, and moves the distribution less.
    trust = min(len(elite) / 16, 1.0)
    variance = spread**2 + trust * SMOOTHING * (weights @ (elite - centre) ** 2 - spread**2)
    moved = centre + trust * (weights @ elite - centre)
    return np.clip(moved, -OVERHANG, 1 + OVERHANG), np.clip(np.sqrt(variance), LEAST_SPREAD, FIRST_SPREAD)
