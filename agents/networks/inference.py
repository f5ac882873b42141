"""Playing a network without torch. Each row is computed alone, so no action depends on the batch."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...bridge.arrays import Array
from ...bridge.kernels import helper, kernel
from ...envs.goals import Goal
from ...envs.policy import Observations
from ...envs.v0.actions import ACTIONS
from ...envs.v0.features import FEATURES
from .architecture import Architecture


class NetworkPolicy:
    """Frozen weights as a Policy. It samples with the game's own random numbers, or is greedy."""

    def __init__(
        self,
        architecture: Architecture,
        weights: Mapping[str, Array],
        goal: Goal | None = None,
        greedy: bool = False,
    ) -> None:
        self.architecture, self.weights = architecture, weights
        self.goal, self.greedy, self.needs_entities = goal, greedy, architecture.needs_entities
        layers = [*(f"layers.{index}" for index in range(len(architecture.hidden))), "policy"]
        self._widths = np.array([weights["layers.0.weight"].shape[1], *architecture.hidden, ACTIONS])
        self._parameters = np.concatenate(
            [
                part.ravel()
                for name in layers
                for part in (weights[f"{name}.bias"], weights[f"{name}.weight"].T)
            ]
        )
        self._widest = int(self._widths.max())
        if self.needs_entities:
            from .encoders import FrozenEncoder  # imports torch

            self._summarise = FrozenEncoder(architecture, weights)

    def act(self, batch: Observations) -> NDArray[np.int64]:
        return self.decide(batch)[0]

    def probabilities(self, batch: Observations) -> NDArray[np.float32]:
        """[rows, actions], zero where masked."""
        return self.decide(batch)[1]

    def decide(self, batch: Observations) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The actions, and the probabilities from which they were drawn."""
        inputs = batch.observation
        if self.needs_entities:
            assert batch.entities is not None
            inputs = np.concatenate((inputs, self._summarise(batch.entities)), axis=1)
        actions, chances = np.empty(len(batch), np.int64), np.empty((len(batch), ACTIONS), np.float32)
        _decide(
            self._parameters,
            self._widths,
            np.ascontiguousarray(inputs, np.float32),
            np.ascontiguousarray(batch.action_mask, np.bool_),
            np.ascontiguousarray(batch.random, np.float32),
            np.empty((2, self._widest), np.float32),
            np.empty(self._widest, np.int64),
            actions,
            chances,
        )
        return (chances.argmax(axis=1) if self.greedy else actions), chances


@kernel
def _decide(
    parameters: Array,
    widths: Array,
    inputs: Array,
    masks: Array,
    random: Array,
    scratch: Array,
    columns: Array,
    actions: Array,
    chances: Array,
) -> None:
    """`parameters` holds each layer's bias, then its weights as [inputs, outputs]."""
    for row in range(len(inputs)):
        values, sums = scratch[0], scratch[1]
        count = 0
        for column in range(widths[0]):
            value = inputs[row, column]
            if column < FEATURES:  # as network.squash does
                value = np.copysign(np.sqrt(abs(value)), value)
            values[count], columns[count] = value, column
            count += value != 0
        start = 0
        for layer in range(1, len(widths)):
            _dense(parameters[start:], values, columns, count, sums[: widths[layer]])
            start += (widths[layer - 1] + 1) * widths[layer]
            count = 0
            for column in range(widths[layer]):  # ReLU, by leaving out what it would make zero
                values[count], columns[count] = sums[column], column
                count += sums[column] > 0
        actions[row] = _sample(sums, masks[row], random[row, 0], chances[row])


@helper
def _dense(layer: Array, values: Array, columns: Array, count: int, sums: Array) -> None:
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
def _sample(logits: Array, mask: Array, random: float, chances: Array) -> int:
    highest, total = -np.inf, 0.0
    for action in range(ACTIONS):
        if mask[action] and logits[action] > highest:
            highest = logits[action]
    for action in range(ACTIONS):
        chances[action] = math.exp(logits[action] - highest) if mask[action] else 0.0
        total += chances[action]
    chosen, below = 0, 0.0
    for action in range(ACTIONS):
        if chances[action] > 0 and below <= random * total:
            chosen = action
        below += chances[action]
        chances[action] /= total
    return chosen
