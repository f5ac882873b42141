"""Proximal policy optimisation (Schulman et al., 2017)."""

import numpy as np
from torch import Tensor

from ...bridge.arrays import Array
from .algorithm import Algorithm
from .batches import Batch, Minibatch
from .objectives import clipped_loss, normalise


class PPO(Algorithm):
    def targets(self, batch: Batch) -> dict[str, Array]:
        settings, rollout = self.settings, batch.rollout
        advantages, values = batch.estimate(settings.gamma, settings.gae_lambda)
        returns = advantages + values
        unexplained = advantages[batch.trained].var() / max(returns[batch.trained].var(), 1e-8)
        batch.metrics["value/explained_variance"] = float(1 - unexplained)
        groups = rollout.env if settings.normalise_advantages == "env" else np.zeros_like(rollout.env)
        advantages = normalise(advantages, rollout.decisions, groups, settings.envs, batch.total)
        return {"advantage": advantages, "return": returns}

    def loss(self, minibatch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        clipped = clipped_loss(minibatch.log_ratio, minibatch.targets["advantage"], self.settings.clip)
        policy = minibatch.decision_mean(clipped)
        value = minibatch.mean((minibatch.value - minibatch.targets["return"]).square())
        return policy + self.settings.value_weight * value, {"loss/policy": policy, "loss/value": value}
