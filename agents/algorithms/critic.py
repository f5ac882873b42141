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
from ...bridge.threads import Threads
from ...envs.rewards.shaping import COMPONENTS, lead
from ..networks.architecture import Architecture
from ..networks.network import Network
from ..rollouts.rollout import Rollout
from ..storage import as_part, part_of
from .optimiser import Peers, make_optimiser
from .passes import Passes, Rows

_LEAD_UNIT = 1 / 16
_WEIGHTS, _OPTIMISER = "weights:", "optimiser:"


class ValueEstimate(NamedTuple):
    values: Array
    """The value of each step, or 0 for a step that was not chosen."""
    finals: Array
    """The value of the state that followed each truncated step."""
    inputs: Rows


class Critic:
    """An MLP as wide as the learner's network. It reads a Rollout's `observation` and `privileged`."""

    def __init__(self, learner: Network, peers: Peers, optimiser: str, threads: Threads) -> None:
        self._learner, self._peers, own = learner, peers, len(learner.spec.features)
        self._width = 2 * own + 2 * len(COMPONENTS) + 1
        features = {str(column): 1.0 for column in range(self._width)}
        spec = replace(learner.spec, features=features, actions=learner.spec.actions[:1])
        self.network = Network(Architecture(hidden=learner.architecture.hidden), spec=spec).to(learner.device)
        self._random = self.network.weights()
        for name, parameter in self.network.module.named_parameters():
            parameter.requires_grad_("policy" not in name)
        self._passes = Passes(self.network, threads, _joined)
        names = [name for name in self._random if "policy" not in name]
        group = {"params": self._passes.parameters, "names": names, "share": 1}
        self._optimiser = make_optimiser(optimiser, [group], {}, threads)
        self.restore({})

    def estimate(self, rollout: Rollout, observation: Tensor, chosen: Array) -> ValueEstimate:
        """`observation` is the rollout's, on the device."""
        if not rollout.privileged.size:
            raise InputError("ppo.critic = 'both-sides' needs the rollouts of actors with `both_sides`")
        inputs, values = self._inputs(observation, rollout.privileged), np.zeros(len(rollout), np.float32)
        values[chosen] = self._values(inputs, np.flatnonzero(chosen))
        finals = self._inputs(self.network.tensor(rollout.final_observation), rollout.final_privileged)
        return ValueEstimate(values, self._values(finals, np.arange(len(rollout.final_observation))), inputs)

    def descend(self, data: Rows, steps: Array, total: int, rate: float) -> None:
        """Take a gradient step on the mean squared error. `total` counts the `steps` of all processes."""
        self._passes.differentiate(data, self._passes.shards(steps), _squared_error, [2 / total])
        self._peers.sum_gradients(self._passes.parameters)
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

    def _inputs(self, observation: Tensor, privileged: Array) -> Rows:
        potentials, tensor = privileged[:, -2 * len(COMPONENTS) :], self.network.tensor
        ahead = lead(potentials.reshape(-1, 2, len(COMPONENTS)))[:, :1] / _LEAD_UNIT
        return {"observation": observation, "privileged": tensor(privileged), "lead": tensor(ahead).float()}

    def _values(self, inputs: Rows, steps: Array) -> Array:
        if not len(steps):
            return np.zeros(0, np.float32)
        parts = self._passes.outputs(inputs, self._passes.shards(steps))
        return torch.cat([outputs for outputs, _ in parts])[:, -1].cpu().numpy()


def _joined(rows: Rows) -> Tensor:
    return torch.cat((rows["observation"], rows["privileged"], rows["lead"]), dim=1)


def _squared_error(outputs: Tensor, rows: Rows) -> tuple[Tensor, dict[str, Tensor]]:
    errors = (outputs[:, -1] - rows["return"]) * rows["counted"] * rows["factors"]
    return torch.nn.functional.pad(errors[:, None], (1, 0)), {}
