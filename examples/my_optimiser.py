"""An optimiser of your own: openra-league season --out run --set optimiser=py:my_optimiser:Decaying

One of torch's needs no file: --set optimiser=py:torch.optim:RMSprop
"""

import torch

from openra_league.agents.algorithms import Optimiser


class Decaying(Optimiser):
    """Adam, with weight decay on the matrices and not on the biases."""

    def step(self, learning_rate: float) -> None:
        with torch.no_grad():
            for parameter in self.parameters.values():
                if parameter.dim() > 1:
                    parameter.mul_(1 - 0.1 * learning_rate)
        super().step(learning_rate)
