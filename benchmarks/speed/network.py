"""The default recipe's MLP as a user would write it."""

from typing import Any

from torch import Tensor, nn

from openra_league.league import load_recipe

FIRST, SECOND = load_recipe("default:v1").network.hidden


class Plain(nn.Module):
    def __init__(self, spec: Any) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(len(spec.features), FIRST), nn.ReLU(), nn.Linear(FIRST, SECOND), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(SECOND, len(spec.actions)), nn.Linear(SECOND, 1)

    def forward(self, observation: Tensor, mask: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        hidden = self.trunk(observation.sign() * observation.abs().sqrt())
        return self.policy(hidden), self.value(hidden), memory
