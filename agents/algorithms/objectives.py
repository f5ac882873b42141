"""The maths that the algorithms share, as pure functions."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.kernels import kernel

LOG_RATIO_LIMIT = 20.0
_ROUNDING = 1e-6
"""Values that differ by less are equal: normalising would blow their rounding errors up to ±1."""
Total = Callable[[Array], Array]
"""Sums an array over all learner processes."""


def advantages(deltas: Array, last: Array, decay: float | Array) -> Array:
    """GAE: Aₜ = δₜ + γλ·Aₜ₊₁, with `decay` = γλ. All are [steps], of trajectories laid end to end.

    `last` marks each trajectory's final step, beyond which nothing is summed.
    """
    sums = deltas.astype(np.float64)
    _sum_backwards(sums, np.array(last, np.bool_).reshape(len(sums)), np.full(len(sums), decay, np.float64))
    return sums.astype(deltas.dtype)


@kernel
def _sum_backwards(sums: Array, last: Array, decays: Array) -> None:
    for step in range(len(sums) - 2, -1, -1):
        if not last[step]:
            sums[step] += decays[step] * sums[step + 1]


def lambdas(valued: Array, gae_lambda: float) -> Array:
    """A λ for each step, so that GAE uses only the `valued` steps' values but decays over all steps.

    λ is 1 before a step without a value, whose value then cancels out. It is λᵏ before a step that ends a gap
    of k steps.
    """
    places, entering = np.flatnonzero(valued), np.ones(len(valued))
    entering[places] = gae_lambda ** np.diff(places, prepend=-1)
    return np.roll(entering, -1)


def td_errors(
    rewards: Array, values: Array, terminated: Array, truncated: Array, final_values: Array, gamma: float
) -> Array:
    """δₜ = rₜ + γ·V(sₜ₊₁) − V(sₜ). All are [steps], but for `final_values`: one per truncated step.

    V(sₜ₊₁) is 0 after a real end, and the value of the final observation after a truncation.
    """
    following = np.roll(values, -1)
    following[truncated] = final_values
    following[terminated] = 0
    errors: Array = rewards + gamma * following - values
    return errors


def normalise(
    values: Array, counted: Array, groups: Array, count: int = 0, total: Total = lambda array: array
) -> Array:
    """Give the `counted` values mean 0 and standard deviation 1 within each group, and make the rest 0.

    A group whose values are all equal gets 0. With `total`, the `count` groups span the learner processes.
    """

    def sums(weights: Array) -> Array:
        return total(np.bincount(groups, weights, count))

    sizes = np.maximum(sums(counted), 1)
    centred = (values - (sums(values * counted) / sizes)[groups]) * counted
    spread = np.sqrt(sums(centred**2) / sizes)
    result: Array = (centred / (spread[groups] + 1e-8) * (spread[groups] > _ROUNDING)).astype(values.dtype)
    return result


def log_probabilities(logits: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """log π and π over the legal actions, [batch, actions]. Both are 0 where masked."""
    logs = torch.where(mask, logits, -torch.inf).log_softmax(dim=1)
    logs = torch.where(mask, logs, 0.0)
    return logs, logs.exp() * mask


def clipped_loss(log_ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    """−min(ρ·A, clip(ρ, 1 − ε, 1 + ε)·A) for each step, where ρ = π(a) / π_old(a)."""
    ratio = log_ratio.clamp(max=LOG_RATIO_LIMIT).exp()
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)


def policy_gradient_loss(log_probability: Tensor, advantage: Tensor) -> Tensor:
    """−A·log π(a) for each step."""
    return -advantage * log_probability


def entropy(logs: Tensor, probabilities: Tensor) -> Tensor:
    return -(probabilities * logs).sum(dim=1)


def divergence(reference: Tensor, logs: Tensor) -> Tensor:
    """KL(reference ‖ π) for each step. It is finite even if the reference gives one action probability 1."""
    return (torch.xlogy(reference, reference) - reference * logs).sum(dim=1)
