"""A rollout on the network's device, with the returns that the network's values give it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ..networks.network import Network, squash
from ..rollouts.rollout import Rollout
from .objectives import advantages, td_errors

_CHUNK = 1024
"""Rows of a forward pass without gradients, few enough to stay in the CPU's cache."""


class Batch:
    def __init__(self, rollout: Rollout, network: Network) -> None:
        self.rollout, self._network, self._device = rollout, network, network.value.weight.device
        self._features, self._entities = (
            squash(self.tensor(rollout.observation)),
            self.tensor(rollout.entities),
        )
        self.mask, self.advice = self.tensor(rollout.action_mask), self.tensor(rollout.advice)

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def forward(self, steps: Tensor) -> tuple[Tensor, Tensor]:
        """The network's logits and values at those steps."""
        entities = None if self._network.entities is None else self._entities.index_select(0, steps)
        outputs: tuple[Tensor, Tensor] = self._network(self._features.index_select(0, steps), entities)
        return outputs

    def minibatches(self, steps: Array, size: int, rng: np.random.Generator) -> tuple[Tensor, ...]:
        """`steps`, shuffled, in parts of equal length as near to `size` as can be."""
        return self.tensor(rng.permutation(steps)).tensor_split(max(round(len(steps) / size), 1))

    def estimate(self, gamma: float, gae_lambda: float) -> tuple[Array, Array]:
        """Each step's advantage and value."""
        rollout = self.rollout
        values = self._values(self._features, self._entities)
        finals = self._values(
            squash(self.tensor(rollout.final_observation)), self.tensor(rollout.final_entities)
        )
        deltas = td_errors(rollout.reward, values, rollout.terminated, rollout.truncated, finals, gamma)
        return advantages(deltas, rollout.terminated | rollout.truncated, gamma * gae_lambda), values

    def _values(self, features: Tensor, entities: Tensor) -> Array:
        if not len(features):
            return np.zeros(0, np.float32)
        with torch.no_grad():
            chunks = zip(features.split(_CHUNK), entities.split(_CHUNK), strict=True)
            return torch.cat([self._network(*chunk)[1] for chunk in chunks]).cpu().numpy()


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Compute on `count` threads and without denormals, into which Adam's averages decay and slow it down."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
