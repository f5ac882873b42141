"""The `cnn`'s summary of the minimap."""

import math

import torch
from torch import Tensor, nn

from ...envs.planes import PLANE_NAMES, TABLE

_TYPICAL = [255.0 if unit == 1 / 255 else 32.0 for _, unit, _ in TABLE]
"""The byte that each plane divides by: a whole share, or else about one tank, defence or patch of ore."""
_GRID = 8
"""The first layer's patches cut a minimap of any size into this many rows and columns."""


class MinimapEncoder(nn.Module):
    """A convolution over patches, a 3 × 3 convolution with a stride of 2, and a dense layer, each with ReLU.

    The convolutions keep their weights as matrices, which SOAP can precondition. Channels come last in
    memory, because a CPU is then twice as fast.
    """

    scales: Tensor

    def __init__(self, size: int, channels: int, width: int) -> None:
        super().__init__()
        self.patch, self.padding = math.ceil(size / _GRID), -size % _GRID
        self.patches = nn.Linear(self.patch**2 * len(PLANE_NAMES), channels)
        self.mix = nn.Linear(3**2 * channels, 2 * channels)
        self.dense = nn.Linear((_GRID // 2) ** 2 * 2 * channels, width)
        self.register_buffer("scales", 1 / torch.tensor(_TYPICAL).repeat(self.patch**2), persistent=False)
        for layer, gain in ((self.patches, 1.0), (self.mix, math.sqrt(2)), (self.dense, 1.0)):
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)

    def forward(self, minimap: Tensor) -> Tensor:
        """Bytes [batch, planes, size, size] to [batch, width]."""
        if self.padding:
            minimap = nn.functional.pad(minimap, (self.padding // 2, (self.padding + 1) // 2) * 2)
        planes = minimap.permute(0, 2, 3, 1).contiguous().float().permute(0, 3, 1, 2)
        # Scaling the weights does the same as scaling the planes, with far less work.
        first = _kernels(self.patches.weight * self.scales, self.patch)
        hidden = nn.functional.conv2d(planes, first, self.patches.bias, stride=self.patch).relu()
        hidden = nn.functional.conv2d(hidden, _kernels(self.mix.weight, 3), self.mix.bias, 2, padding=1)
        summary: Tensor = self.dense(hidden.relu().permute(0, 2, 3, 1).flatten(1)).relu()
        return summary


def _kernels(matrix: Tensor, side: int) -> Tensor:
    return matrix.view(len(matrix), side, side, -1).permute(0, 3, 1, 2)
