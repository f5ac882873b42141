"""The built-in MLP as a user would write it."""

from typing import Any

from torch import Tensor, nn


class Plain(nn.Module):
    def __init__(self, spec: Any) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(len(spec.features), 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(128, len(spec.actions)), nn.Linear(128, 1)

    def forward(self, observation: Tensor, mask: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        hidden = self.trunk(observation.sign() * observation.abs().sqrt())
        return self.policy(hidden), self.value(hidden), memory
