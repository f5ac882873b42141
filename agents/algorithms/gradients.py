"""PPO's loss with the entropy and KL terms, differentiated by hand as far as the network's outputs.

It is the compiled twin of `ppo.py` and `losses.py`, and a test holds it to their gradients.
"""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.calls import stack
from ...bridge.kernels import helper, kernel
from .objectives import LOG_RATIO_LIMIT

_POLICY, _VALUE, _ENTROPY, _APPROXIMATE_KL, _CLIPPED, _FIRST_KL = range(6)
_TERMS = ("loss/policy", "loss/value", "policy/entropy", "policy/approximate_kl", "policy/clipped")


def ppo_gradient(
    outputs: Tensor, rows: Mapping[str, Tensor], clip: float, value_weight: float, references: Iterable[str]
) -> tuple[Tensor, dict[str, Tensor]]:
    """What `AlgorithmLoss` returns for PPO."""
    names = [*_TERMS, *(f"loss/kl_to_{name}" for name in references)]
    result, terms = np.zeros(outputs.shape, np.float32), np.zeros(len(names))
    given = (rows[name].numpy() for name in ("counted", "mask", "references", "action", "table", "factors"))
    _gradients(float(clip), float(value_weight), result, terms, outputs.numpy(), *given)
    return torch.from_numpy(result), dict(zip(names, torch.from_numpy(terms).unbind(), strict=True))


@kernel
def _gradients(
    clip: float,
    value_weight: float,
    result: Array,
    terms: Array,
    outputs: Array,
    counted: Array,
    masks: Array,
    references: Array,
    actions: Array,
    table: Array,
    factors: Array,
) -> None:
    per_step, per_decision, bonus, value = factors[0], factors[1], factors[2], masks.shape[1]
    logs, probabilities, places = stack(value, np.float32), stack(value, np.float32), stack(value, np.int64)
    for step in range(len(outputs)):
        gradient, error = result[step], (outputs[step, value] - table[step, 3]) * counted[step]
        terms[_VALUE] += per_step * error * error
        gradient[value] = 2 * value_weight * per_step * error
        if not (table[step, 1] and counted[step]):
            continue
        legal = places[: _softmax(outputs[step], masks[step], places, logs, probabilities)]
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
            reference, weight = references[step, index], per_decision * factors[3 + index]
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
