"""REINFORCE (Williams, 1992), with the rollout's mean return as its baseline."""

import numpy as np
from torch import Tensor

from ...bridge.arrays import Array
from .algorithm import Algorithm
from .batches import Batch, Minibatch
from .objectives import advantages, normalise, policy_gradient_loss


class Reinforce(Algorithm):
    group, on_policy, uses_values = 1, True, False

    def targets(self, batch: Batch) -> dict[str, Array]:
        rollout = batch.rollout
        returns = advantages(rollout.reward, rollout.ends, self.settings.gamma)
        return {
            "advantage": normalise(returns, rollout.decisions, np.zeros_like(rollout.env), 1, batch.total)
        }

    def loss(self, minibatch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        losses = policy_gradient_loss(minibatch.log_probability, minibatch.targets["advantage"])
        policy = minibatch.decision_mean(losses)
        return policy, {"loss/policy": policy}
