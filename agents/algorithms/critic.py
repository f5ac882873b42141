"""A critic with a privileged observation of both sides, as in Vinyals et al. (2019). It never plays.

A network's own value cannot see through the fog, so GAE needs a high λ, and its advantages are noisy. This
critic's better values allow a lower λ.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ...envs.rewards.shaping import COMPONENTS, lead
from ..networks.architecture import Architecture
from ..networks.layers import CHUNK, Layers
from ..networks.network import Network
from ..rollouts.rollout import Rollout
from ..storage import as_part, part_of
from .optimiser import Peers, make_optimiser

_LEAD_UNIT = 1 / 16
_WEIGHTS, _OPTIMISER = "weights:", "optimiser:"


class ValueEstimate(NamedTuple):
    values: Array
    """The value of each step, or 0 for a step that was not chosen."""
    finals: Array
    """The value of the state that followed each truncated step."""
    inputs: Tensor
    """The critic's inputs at the chosen steps."""


class Critic:
    """An MLP as wide as the learner's network. It reads a Rollout's `observation` and `privileged`."""

    def __init__(self, learner: Network, peers: Peers, optimiser: str = "adam") -> None:
        self._learner, self._peers, own = learner, peers, len(learner.spec.features)
        self._width = 2 * own + 2 * len(COMPONENTS) + 1
        features = {str(column): 1.0 for column in range(self._width)}
        spec = replace(learner.spec, features=features, actions=learner.spec.actions[:1])
        self.network = Network(Architecture(hidden=learner.architecture.hidden), spec=spec).to(learner.device)
        self._random, self._layers = self.network.weights(), Layers.of(self.network)
        named = {name: each for name, each in self.network.module.named_parameters() if "policy" not in name}
        self._trained = list(named.values())
        self._optimiser = make_optimiser(
            optimiser, [{"params": self._trained, "names": named, "share": 1}], {}
        )
        self.restore({})

    def estimate(self, rollout: Rollout, chosen: Array) -> ValueEstimate:
        if not rollout.privileged.size:
            raise InputError("ppo.critic = 'both-sides' needs the rollouts of actors with `both_sides`")
        inputs = self._read(rollout.observation[chosen], rollout.privileged[chosen])
        values = np.zeros(len(rollout), np.float32)
        values[chosen] = self._values(inputs)
        return ValueEstimate(
            values, self._values(self._read(rollout.final_observation, rollout.final_privileged)), inputs
        )

    def descend(self, inputs: Tensor, rows: Tensor, returns: Tensor, total: int, rate: float) -> None:
        """Take a gradient step on the mean squared error. `total` counts the `rows` of all processes."""
        outputs = self._outputs(inputs, rows)
        gradients = torch.zeros_like(outputs)
        gradients[: len(rows), -1] = (outputs.detach()[: len(rows), -1] - returns[rows]) * (2 / total)
        if self._layers:
            self._layers.backward(gradients)
        else:
            torch.autograd.backward(outputs, gradients)
        self._peers.sum_gradients(self._trained)
        self._optimiser.step(rate)
        self.network.module.zero_grad()

    def state(self) -> dict[str, Array]:
        return as_part(self.network.weights(), _WEIGHTS) | as_part(self._optimiser.state(), _OPTIMISER)

    def restore(self, state: Mapping[str, Array]) -> None:
        """Take up a `state()`. An empty one starts afresh."""
        self.network.load_weights(part_of(state, _WEIGHTS) or self._first_weights())
        self._optimiser.restore(part_of(state, _OPTIMISER))

    def _first_weights(self) -> dict[str, Array]:
        """An MLP's critic starts with that MLP's value function, so that a trained start is not misled."""
        if self._learner.architecture.encoder != "mlp":
            return self._random
        own = {name: array for name, array in self._learner.weights().items() if "policy" not in name}
        first = own["layers.0.weight"]
        own["layers.0.weight"] = np.pad(first, ((0, 0), (0, self._width - first.shape[1])))
        return self._random | own

    def _read(self, observation: Array, privileged: Array) -> Tensor:
        ahead = (
            lead(privileged[:, -2 * len(COMPONENTS) :].reshape(-1, 2, len(COMPONENTS)))[:, :1] / _LEAD_UNIT
        )
        inputs = np.concatenate((observation, privileged, ahead), axis=1, dtype=np.float32)
        return self.network.read(torch.from_numpy(inputs).to(self.network.device))

    @torch.no_grad()
    def _values(self, inputs: Tensor) -> Array:
        values = inputs.new_empty(len(inputs))
        for first in range(0, len(inputs), CHUNK):
            rows = torch.arange(first, min(first + CHUNK, len(inputs)), device=inputs.device)
            values[rows] = self._outputs(inputs, rows)[: len(rows), -1]
        return values.cpu().numpy()

    def _outputs(self, inputs: Tensor, rows: Tensor) -> Tensor:
        """The value is the last column. Some rows of padding may follow."""
        if self._layers:
            return self._layers.forward(inputs, rows)
        nothing = inputs.new_zeros(len(rows), 0)
        return self.network.step(inputs[rows], nothing, nothing, None)[1][:, None]
