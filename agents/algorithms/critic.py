"""A critic that sees both sides (as in Vinyals et al., 2019). It serves training alone, and never plays.

A network's own value is blind to what the fog hides, so GAE must lean on long, noisy sums of rewards.
This one bears a lower λ.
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


class Judgement(NamedTuple):
    values: Array
    """Of each step, and 0 for those that were not chosen."""
    finals: Array
    """Of what followed each truncated step."""
    inputs: Tensor
    """At the chosen steps."""


class Critic:
    """An MLP as wide as the learner's network, over its observation and a Rollout's `unseen`."""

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

    def judge(self, rollout: Rollout, chosen: Array) -> Judgement:
        if not rollout.unseen.size:
            raise InputError("ppo.critic = 'both-sides' needs the rollouts of actors with `both_sides`")
        inputs = self._read(rollout.observation[chosen], rollout.unseen[chosen])
        values = np.zeros(len(rollout), np.float32)
        values[chosen] = self._values(inputs)
        return Judgement(
            values, self._values(self._read(rollout.final_observation, rollout.final_unseen)), inputs
        )

    def descend(self, inputs: Tensor, rows: Tensor, returns: Tensor, everyones: int, rate: float) -> None:
        """A gradient step on the mean squared error. All processes' `rows` together number `everyones`."""
        outputs = self._outputs(inputs, rows)
        slopes = torch.zeros_like(outputs)
        slopes[: len(rows), -1] = (outputs.detach()[: len(rows), -1] - returns[rows]) * (2 / everyones)
        if self._layers:
            self._layers.backward(slopes)
        else:
            torch.autograd.backward(outputs, slopes)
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
        """From an MLP it takes over the value as it stands, so that a trained start is not misled."""
        if self._learner.architecture.encoder != "mlp":
            return self._random
        own = {name: array for name, array in self._learner.weights().items() if "policy" not in name}
        first = own["layers.0.weight"]
        own["layers.0.weight"] = np.pad(first, ((0, 0), (0, self._width - first.shape[1])))
        return self._random | own

    def _read(self, observation: Array, unseen: Array) -> Tensor:
        ahead = lead(unseen[:, -2 * len(COMPONENTS) :].reshape(-1, 2, len(COMPONENTS)))[:, :1] / _LEAD_UNIT
        inputs = np.concatenate((observation, unseen, ahead), axis=1, dtype=np.float32)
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
