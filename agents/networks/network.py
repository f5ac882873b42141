"""The network that is trained. `inference.py` plays its weights."""

import math
from collections.abc import Mapping
from itertools import pairwise

import torch
from torch import Tensor, nn

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ...envs.v0.actions import ACTIONS
from ...envs.v0.features import FEATURES
from ..algorithms.settings import Device
from .architecture import Architecture
from .encoders import EntityEncoder


def choose_device(device: Device) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise InputError(f'device = "cuda", but torch {torch.__version__} {cause}; use "cpu" or "auto"')
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


def squash(observation: Tensor) -> Tensor:
    """A signed square root: the first tank counts for more than the thirtieth, and zero stays zero."""
    return observation.abs().sqrt_().copysign_(observation)


class Network(nn.Module):
    def __init__(self, architecture: Architecture, seed: int = 0) -> None:
        super().__init__()
        self.architecture = architecture
        widths = (FEATURES + architecture.summary_width, *architecture.hidden)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.entities = EntityEncoder(architecture) if architecture.needs_entities else None
            self.layers = nn.ModuleList(_linear(*shape, math.sqrt(2)) for shape in pairwise(widths))
            self.policy = _linear(widths[-1], ACTIONS, 0.01)
            self.value = _linear(widths[-1], 1, 0.1)

    def forward(self, features: Tensor, entities: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits [batch, actions] and values [batch], from observations that `squash` has been applied to."""
        hidden = features if self.entities is None else torch.cat((features, self.entities(entities)), dim=1)
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        return self.policy(hidden), self.value(hidden).squeeze(1)

    def weights(self) -> dict[str, Array]:
        """A copy, which further training leaves alone."""
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load_weights(self, weights: Mapping[str, Array]) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def in_encoder(parameter: str) -> bool:
    """The encoder is all that leads up to the first hidden layer's output."""
    return parameter.startswith(("entities.", "layers.0."))


def _linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer
