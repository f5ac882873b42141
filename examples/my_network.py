"""A network with a little memory: openra-league season --out run --set network=py:my_network:Leaky"""

import torch
from torch import Tensor, nn

from openra_league.envs.spec import Spec


class Leaky(nn.Module):
    """Remembers a running average of its hidden layer."""

    def __init__(self, spec: Spec, width: int = 64) -> None:
        super().__init__()
        self.memory_size = width
        self.embed = nn.Linear(len(spec.features), width)
        self.policy = nn.Linear(2 * width, len(spec.actions))
        self.value = nn.Linear(2 * width, 1)

    def forward(self, observation: Tensor, mask: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        hidden = self.embed(observation).tanh()
        both = torch.cat((hidden, memory), dim=1)
        return self.policy(both), self.value(both), 0.9 * memory + 0.1 * hidden
