"""Group relative policy optimisation (Shao et al., 2024): games from one start are each other's baseline."""

import numpy as np
from torch import Tensor

from ...bridge.arrays import Array
from ..settings import PPOSettings
from .algorithm import Algorithm
from .batches import Batch, Minibatch
from .objectives import clipped_loss, normalise


class GRPO(Algorithm):
    uses_values = False

    def __init__(self, settings: PPOSettings) -> None:
        super().__init__(settings)
        self.group = settings.group

    def targets(self, batch: Batch) -> dict[str, Array]:
        """Every step of a game has its undiscounted return, normalised among its group's for that seat."""
        rollout, ends = batch.rollout, batch.rollout.ends
        returns = np.bincount(rollout.trajectory, rollout.reward)
        groups = 2 * (rollout.env[ends] // self.group) + rollout.seat[ends]
        advantages = normalise(returns, np.ones(len(returns)), groups, 2 * self.settings.envs, batch.total)
        batch.metrics["policy/tied_games"] = float((advantages == 0).mean())
        return {"advantage": advantages[rollout.trajectory]}

    def loss(self, minibatch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        clipped = clipped_loss(minibatch.log_ratio, minibatch.targets["advantage"], self.settings.clip)
        policy = minibatch.decision_mean(clipped)
        return policy, {"loss/policy": policy}
