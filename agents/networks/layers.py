"""The MLP's forward and backward passes on a CPU, written out. That takes a third of autograd's time."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.backends.cpu import get_cpu_capability

from ...bridge.arrays import Array
from ...bridge.kernels import kernel
from .built_in import BuiltInNetwork
from .network import Network

Backward = Callable[[Tensor], dict[Tensor, Tensor]]
"""Takes the loss's gradient with respect to a network's outputs, and returns that for each parameter."""
_BLOCK = 32
"""Rows come in multiples of this, since oneDNN generates code for each shape that it meets."""
_ONEDNN = get_cpu_capability() == "AVX512" and hasattr(torch.ops.mkldnn, "_linear_pointwise")
"""torch's own products use MKL, which has half of oneDNN's speed on AMD's processors with AVX-512."""


class Layers:
    def __init__(self, module: BuiltInNetwork) -> None:
        self._module = module
        self._hidden = [layer for layer in module.layers if isinstance(layer, nn.Linear)]

    @classmethod
    def of(cls, network: Network) -> Self | None:
        """The Layers of a built-in MLP on a CPU, or None for any other network or device."""
        module, plain = network.module, network.architecture.encoder == "mlp" and network.device.type == "cpu"
        return cls(module) if plain and type(module) is BuiltInNetwork else None

    @torch.no_grad()
    def forward(self, observations: Tensor) -> tuple[Tensor, Backward]:
        """A row for each observation, with its logits and then its value."""
        inputs = [_padded(observations)]
        for layer in self._hidden:
            inputs.append(_linear(inputs[-1], layer.weight, layer.bias, relu=True))
        policy, value = self._module.policy, self._module.value
        heads = torch.cat((policy.weight, value.weight))
        outputs = _linear(inputs[-1], heads, torch.cat((policy.bias, value.bias)))
        return outputs[: len(observations)], partial(self._backward, inputs, heads)

    @torch.no_grad()
    def _backward(self, inputs: list[Tensor], weight: Tensor, gradients: Tensor) -> dict[Tensor, Tensor]:
        policy, value, gradients = self._module.policy, self._module.value, _padded(gradients)
        found: dict[Tensor, Tensor] = {}
        found[policy.weight], found[value.weight] = _outer(gradients, inputs[-1]).split(len(weight) - 1)
        found[policy.bias], found[value.bias] = gradients.sum(dim=0).split(len(weight) - 1)
        for index, layer in reversed(list(enumerate(self._hidden))):
            if layer.weight.requires_grad:  # the first may be frozen
                gradients, found[layer.bias] = _linear(gradients, weight.T), torch.zeros_like(layer.bias)
                _through_relu(gradients.numpy(), inputs[index + 1].numpy(), found[layer.bias].numpy())
                found[layer.weight], weight = _outer(gradients, inputs[index]), layer.weight
        return found


def _padded(rows: Tensor) -> Tensor:
    lacking = -rows.shape[0] % _BLOCK if _ONEDNN else 0
    return nn.functional.pad(rows, (0, 0, 0, lacking)) if lacking else rows


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    if _ONEDNN:
        fused: Tensor = torch.ops.mkldnn._linear_pointwise(
            inputs, weight, bias, "relu" if relu else "none", [], ""
        )
        return fused
    outputs = nn.functional.linear(inputs, weight, bias)
    return outputs.relu_() if relu else outputs


def product(left: Tensor, right: Tensor) -> Tensor:
    """left · rightᵀ, on any device."""
    return _linear(left, right) if left.is_cpu else left @ right.T


def _outer(gradients: Tensor, inputs: Tensor) -> Tensor:
    """The sum of the rows' outer products."""
    return _linear(gradients.T, inputs.T)


@kernel
def _through_relu(gradients: Array, outputs: Array, sums: Array) -> None:
    for row in range(len(gradients)):
        for column in range(len(sums)):
            gradient = gradients[row, column] if outputs[row, column] > 0 else np.float32(0)
            gradients[row, column] = gradient
            sums[column] += gradient
