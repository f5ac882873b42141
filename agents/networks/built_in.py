"""The built-in networks, as they are trained. `compiled.py` plays their weights."""

import math
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.entities import KIND_NAMES, EntityList
from ...envs.spec import Spec
from ...envs.views import VIEWS, View
from .architecture import Architecture
from .convolution import MinimapEncoder
from .encoders import EntityEncoder
from .recurrence import unroll_gru


def squash(observation: Tensor) -> Tensor:
    """A signed square root: the first tank counts for more than the thirtieth, and zero stays zero."""
    if observation.is_cpu and not (observation.requires_grad or torch.compiler.is_compiling()):
        roots = np.abs(observation.numpy())  # torch's root is ten times as slow on zeros.
        return torch.from_numpy(np.sqrt(roots, out=roots)).copysign_(observation)
    return observation.sign() * observation.abs().sqrt()


class BuiltInNetwork(nn.Module):
    """It expects observations that `squash` has been applied to, so that this is done once for all epochs."""

    def __init__(self, spec: Spec, architecture: Architecture) -> None:
        super().__init__()
        widths = (len(spec.features) + architecture.summary_width, *architecture.hidden)
        for name, view in architecture.views(spec).items():
            self.add_module(name, _encoder(architecture, view))
        self.layers = nn.ModuleList(_linear(*shape, math.sqrt(2)) for shape in pairwise(widths))
        self.policy = _linear(widths[-1], len(spec.actions), 0.01)
        self.value = _linear(widths[-1], 1, 0.1)
        self.gru = nn.GRU(widths[-1], widths[-1]) if architecture.encoder == "gru" else None
        self.memory_size = 0 if self.gru is None else widths[-1]

    def forward(
        self, observation: Tensor, mask: Tensor, memory: Tensor, **views: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return self.unroll(observation, mask, memory, [observation.shape[0]], **views)

    def unroll(
        self, observation: Tensor, mask: Tensor, memory: Tensor, sizes: list[int], **views: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        hidden = observation
        for name, view in views.items():
            hidden = torch.cat((hidden, self.get_submodule(name)(view)), dim=1)
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        if self.gru is not None:
            remembered, memory = unroll_gru(self.gru, hidden, memory, sizes)
            hidden = hidden + remembered
        return self.policy(hidden), self.value(hidden).squeeze(1), memory


def in_encoder(parameter: str) -> bool:
    """Whether a parameter belongs to the encoder, which is the views' encoders and the first hidden layer."""
    return parameter.startswith((*(f"{name}." for name in VIEWS), "layers.0."))


def _encoder(architecture: Architecture, view: View) -> nn.Module:
    if isinstance(view, EntityList):
        return EntityEncoder(architecture, len(KIND_NAMES[view.kinds]))
    return MinimapEncoder(view.size, architecture.channels, architecture.summary_width)


def _linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer
