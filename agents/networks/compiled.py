"""The built-in networks' layers without torch. Each row is computed alone, so none depends on the batch."""

import math

import numpy as np

from ...bridge.arrays import Array
from ...bridge.calls import stack
from ...bridge.kernels import helper, kernel
from ...bridge.units import KINDS
from ...envs.entities import ENTITY_FEATURES
from ...envs.turns import is_forced

_KIND, _ENEMY = ENTITY_FEATURES.index("kind"), ENTITY_FEATURES.index("enemy")


@kernel
def forward(
    first: int,
    last: int,
    parameters: Array,
    widths: Array,
    features: int,
    inputs: Array,
    masks: Array,
    memory: Array,
    logits: Array,
) -> None:
    """`parameters` holds each layer's bias, then its weights as [inputs, outputs].

    The hidden layers come first, then a GRU's input and memory layers if `memory` has columns, then the head.
    Without memory, a row that offers no choice needs no pass, and gets logits of 0.
    """
    widest = 0
    for layer in range(len(widths)):
        widest = max(widest, widths[layer])
    values, sums = stack(widest, np.float32), stack(widest, np.float32)
    columns, scratch = stack(widest, np.int64), stack(6 * memory.shape[1], np.float32)
    for row in range(first, last):
        for action in range(masks.shape[1]):
            logits[row, action] = 0
        if is_forced(masks[row]) and not memory.shape[1]:
            continue
        count = 0
        for column in range(widths[0]):
            value = inputs[row, column]
            if column < features:  # as built_in.squash does
                value = np.copysign(np.sqrt(abs(value)), value)
            values[count], columns[count] = value, column
            count += value != 0
        start = 0
        for layer in range(1, len(widths)):
            dense(parameters[start:], values, columns, count, sums[: widths[layer]])
            start += (widths[layer - 1] + 1) * widths[layer]
            count = _relu(sums[: widths[layer]], values, columns)
        width = memory.shape[1]
        if width:
            _gru(parameters[start:], values, sums, scratch, columns, count, memory[row])
            count = width
        dense(parameters[start + 6 * (width + 1) * width :], values, columns, count, logits[row])


@kernel
def summarise(
    first: int,
    last: int,
    parameters: Array,
    observations: Array,
    entities: Array,
    masks: Array,
    inputs: Array,
) -> None:
    """Write the features and the `mean` or `deepsets` summary of `encoders.py` to `inputs`.

    `parameters` holds layers as for `forward`. The first reads the traits and then a one-hot kind. For
    `deepsets`, φ and ρ follow.
    """
    features, traits = observations.shape[1], entities.shape[2]
    width = (inputs.shape[1] - features) // 2 - 1
    phi = parameters[(1 + traits + KINDS) * width :]
    values, columns = stack(width + traits, np.float32), stack(width + traits, np.int64)
    token = stack(width, np.float32)
    for row in range(first, last):
        if is_forced(masks[row]):
            continue
        for column in range(inputs.shape[1]):
            inputs[row, column] = observations[row, column] if column < features else 0
        for actor in range(entities.shape[1]):
            if not entities[row, actor, _KIND] >= 1:
                continue
            for column in range(traits):
                values[column], columns[column] = entities[row, actor, column], column
            values[_KIND], columns[_KIND] = 1, traits + int(min(values[_KIND], KINDS)) - 1
            dense(parameters, values, columns, traits, token)
            if len(phi):
                dense(phi, values, columns, _relu(token, values, columns), token)
            side = inputs[row, features + (width + 1) * (entities[row, actor, _ENEMY] > 0) :]
            for column in range(width):
                side[column] += max(token[column], np.float32(0))
            side[width] += 1
        for start in (features, features + width + 1):
            side = inputs[row, start:]
            if len(phi):
                dense(
                    phi[(width + 1) * width :], values, columns, _relu(side[:width], values, columns), token
                )
            for column in range(width):
                side[column] = np.tanh(token[column]) if len(phi) else side[column] / max(side[width], 1)
            side[width] = np.log1p(side[width]) / 2


@kernel
def sample(
    first: int, last: int, masks: Array, random: Array, greedy: int, actions: Array, logits: Array
) -> None:
    """Turn the `logits` into probabilities, in place, and draw from them or take the likeliest action."""
    for row in range(first, last):
        actions[row] = _sample(logits[row], masks[row], random[row, 0], logits[row])
        for action in range(logits.shape[1] - 1 if greedy else -1, -1, -1):
            if logits[row, action] >= logits[row, actions[row]]:
                actions[row] = action


@helper
def _relu(sums: Array, values: Array, columns: Array) -> int:
    """List the positive `sums` as inputs for `dense`, and return their number."""
    count = 0
    for column in range(len(sums)):
        values[count], columns[count] = sums[column], column
        count += sums[column] > 0
    return count


@helper
def _gru(
    layers: Array, values: Array, sums: Array, scratch: Array, columns: Array, count: int, memory: Array
) -> None:
    """One step of torch's GRU. It leaves the last hidden layer plus the new memory as the next input."""
    width = len(memory)
    seen, kept = scratch[: 3 * width], scratch[3 * width :]
    dense(layers, values, columns, count, seen)
    for column in range(width):
        values[column], columns[column] = memory[column], column
    dense(layers[3 * (width + 1) * width :], values, columns, width, kept)
    for column in range(width):
        _, keep, new = gates(seen, kept, column)
        memory[column] = new + keep * (memory[column] - new)
        values[column] = max(sums[column], 0) + memory[column]


@helper
def gates(seen: Array, kept: Array, column: int) -> tuple[float, float, float]:
    """A GRU's reset gate, keep gate and new value, from what its layers make of the input and the memory."""
    width, one = len(seen) // 3, np.float32(1)
    reset = one / (one + np.exp(-seen[column] - kept[column]))
    keep = one / (one + np.exp(-seen[width + column] - kept[width + column]))
    return reset, keep, np.tanh(seen[2 * width + column] + reset * kept[2 * width + column])


@helper
def dense(layer: Array, values: Array, columns: Array, count: int, sums: Array) -> None:
    """One layer, from the `count` inputs that are not zero. Taking four at a time saves loads and stores."""
    width = len(sums)
    for out in range(width):
        sums[out] = layer[out]
    for at in range(0, count - 3, 4):
        a, b = layer[(columns[at] + 1) * width :], layer[(columns[at + 1] + 1) * width :]
        c, d = layer[(columns[at + 2] + 1) * width :], layer[(columns[at + 3] + 1) * width :]
        p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
        for out in range(width):
            sums[out] += (p * a[out] + q * b[out]) + (r * c[out] + s * d[out])
    for at in range(count - count % 4, count):
        a, p = layer[(columns[at] + 1) * width :], values[at]
        for out in range(width):
            sums[out] += p * a[out]


@helper
def _sample(logits: Array, mask: Array, random: float, probabilities: Array) -> int:
    highest, total = -np.inf, 0.0
    for action in range(len(mask)):
        if mask[action] and logits[action] > highest:
            highest = logits[action]
    for action in range(len(mask)):
        probabilities[action] = math.exp(logits[action] - highest) if mask[action] else 0.0
        total += probabilities[action]
    chosen, below = 0, 0.0
    for action in range(len(mask)):
        if probabilities[action] > 0 and below <= random * total:
            chosen = action
        below += probabilities[action]
        probabilities[action] /= total
    return chosen
