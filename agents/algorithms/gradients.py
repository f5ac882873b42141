"""PPO's loss with the entropy and KL terms, differentiated by hand as far as the network's outputs.

It is the compiled twin of `ppo.py` and `objectives.py`, and a test holds it to their gradients.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ...bridge.kernels import helper, kernel
from .objectives import LOG_RATIO_LIMIT

_POLICY, _VALUE, _ENTROPY, _APPROXIMATE_KL, _CLIPPED, _FIRST_KL = range(6)


class Steps(NamedTuple):
    """A rollout's arrays that the loss reads. Each has a row for each step."""

    mask: Array
    reference_probabilities: Array
    action: Array
    table: Array
    """The action's log π when it was taken, whether there was a choice, the advantage and the return."""


class Weights(NamedTuple):
    clip: float
    value: float
    entropy: float
    divergences: Sequence[float]


def term_names(references: Sequence[str]) -> list[str]:
    fixed = ["loss/policy", "loss/value", "policy/entropy", "policy/approximate_kl", "policy/clipped"]
    return fixed + [f"loss/kl_to_{name}" for name in references]


def output_gradients(
    outputs: Tensor, chosen: Tensor, steps: Steps, weights: Weights, sizes: Sequence[float]
) -> tuple[Tensor, Array]:
    """The loss's gradient with respect to `outputs`, and the loss's terms as in `term_names`.

    `outputs` are the network's at the `chosen` steps. `sizes` are the numbers of steps and of decisions that
    the means are taken over.
    """
    count, (_, held, width) = outputs.shape[1] - 1, steps.reference_probabilities.shape
    known = steps.mask.shape[1] == width == count and 0 <= steps.action.min() <= steps.action.max() < count
    if not known or held < len(weights.divergences):  # Kernels check no bounds.
        raise InputError(
            f"a rollout must be of the network's {count} actions, with a reference for each KL term"
        )
    result, terms = torch.zeros_like(outputs), np.zeros(_FIRST_KL + len(weights.divergences))
    factors = np.array((*weights[:-1], 1 / sizes[0], 1 / max(sizes[1], 1), *weights.divergences))
    masks, references, actions, table = map(np.ascontiguousarray, steps)
    scratch = np.empty((2, outputs.shape[1]), np.float32), np.empty(outputs.shape[1], np.int64)
    given = outputs.numpy(), chosen.numpy(), masks, references, actions, table, factors
    _gradients(*given, *scratch, result.numpy(), terms)
    return result, terms


@kernel
def _gradients(
    outputs: Array,
    chosen: Array,
    masks: Array,
    references: Array,
    actions: Array,
    table: Array,
    factors: Array,
    scratch: Array,
    places: Array,
    result: Array,
    terms: Array,
) -> None:
    clip, value_weight, bonus = factors[0], factors[1], factors[2]
    per_step, per_decision = factors[3], factors[4]
    logs, probabilities, value = scratch[0], scratch[1], masks.shape[1]
    for row in range(len(chosen)):
        step, gradient = chosen[row], result[row]
        error = outputs[row, value] - table[step, 3]
        terms[_VALUE] += per_step * error * error
        gradient[value] = 2 * value_weight * per_step * error
        if not table[step, 1]:
            continue
        legal = places[: _softmax(outputs[row], masks[step], places, logs, probabilities)]
        entropy = 0.0
        for action in legal:
            entropy -= probabilities[action] * logs[action]
        terms[_ENTROPY] += per_decision * entropy
        taken = actions[step]
        pull = _clipped(logs[taken] - table[step, 0], table[step, 2], clip, per_decision, terms)
        for action in legal:
            gradient[action] = (
                per_decision * probabilities[action] * (bonus * (logs[action] + entropy) - pull)
            )
        gradient[taken] += per_decision * pull
        for index in range(len(terms) - _FIRST_KL):
            reference, weight = references[step, index], per_decision * factors[5 + index]
            for action in legal:
                gradient[action] += weight * (probabilities[action] - reference[action])
                if reference[action] > 0:
                    terms[_FIRST_KL + index] += (
                        per_decision * reference[action] * (math.log(reference[action]) - logs[action])
                    )


@helper
def _softmax(logits: Array, mask: Array, places: Array, logs: Array, probabilities: Array) -> int:
    """Lists the legal actions in `places`, writes log π and π for them, and returns their number."""
    count = 0
    for action in range(len(mask)):
        places[count] = action
        count += mask[action]
    legal, highest, total = places[:count], np.float32(-np.inf), np.float32(0)
    for action in legal:
        highest = max(highest, logits[action])
    for action in legal:
        probabilities[action] = math.exp(logits[action] - highest)
        total += probabilities[action]
    shift = math.log(total)
    for action in legal:
        logs[action], probabilities[action] = logits[action] - highest - shift, probabilities[action] / total
    return count


@helper
def _clipped(log_ratio: float, advantage: float, clip: float, weight: float, terms: Array) -> float:
    """Add one step to `terms`, and return the clipped loss's gradient with respect to the action's log π."""
    ratio = math.exp(min(log_ratio, LOG_RATIO_LIMIT))
    gain, bounded = ratio * advantage, min(max(ratio, 1 - clip), 1 + clip) * advantage
    terms[_POLICY] -= weight * min(gain, bounded)
    terms[_APPROXIMATE_KL] += weight * (ratio - 1 - log_ratio)
    terms[_CLIPPED] += weight * (abs(ratio - 1) > clip)
    return -gain if gain <= bounded and log_ratio <= LOG_RATIO_LIMIT else 0.0
