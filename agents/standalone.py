"""A frozen network as one torch module, from what the env gives to the actions' probabilities."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .networks.inference import NetworkPolicy
from .networks.network import Network


class Input(NamedTuple):
    shape: tuple[int, ...]
    """The shape of one row."""
    dtype: str
    """The type in which the envs give it."""


class Standalone(nn.Module):
    """The network that training uses, with the input transform before it and the mask after it."""

    def __init__(self, policy: NetworkPolicy) -> None:
        super().__init__()
        self._network = network = Network(policy.architecture, spec=policy.spec)
        network.load_weights(policy.weights)
        self.network, self.memory_size = network.module, network.memory_size
        self.inputs = {
            "observation": Input((len(network.spec.features),), "float32"),
            "action_mask": Input((len(network.spec.actions),), "int8"),
            **({"memory": Input((self.memory_size,), "float32")} if self.memory_size else {}),
            **{name: Input(view.shape, np.dtype(view.dtype).name) for name, view in network.views.items()},
        }
        self.outputs = ("probabilities", "value", *["next_memory"] * bool(self.memory_size))
        self.eval()

    def forward(
        self, observation: Tensor, action_mask: Tensor, *further: Tensor, **named: Tensor
    ) -> tuple[Tensor, ...]:
        """The `outputs` for a batch. The further `inputs` are given in their order, or by name."""
        names = list(self.inputs)[2:]
        given = dict(zip(names, further, strict=False)) | named
        if missing := [name for name in names if name not in given]:
            raise TypeError(f"this network also needs `{missing[0]}`")
        legal, memory = action_mask != 0, given["memory"] if self.memory_size else observation[:, :0]
        logits, value, memory = self._network.step(self._network.read(observation), legal, memory, given)
        probabilities = logits.float().masked_fill(~legal, -torch.inf).softmax(dim=1)
        return (probabilities, value, memory)[: len(self.outputs)]
