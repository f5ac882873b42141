"""Learning from rollouts. These names are for users' own algorithms and optimisers; they import torch."""

from .algorithm import Algorithm
from .batches import Batch, Minibatch
from .grpo import GRPO
from .optimiser import Optimiser
from .ppo import PPO
from .reinforce import Reinforce

__all__ = ["GRPO", "PPO", "Algorithm", "Batch", "Minibatch", "Optimiser", "Reinforce"]
