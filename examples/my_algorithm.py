"""An algorithm of your own: openra-league season --out run --set algorithm=py:my_algorithm:A2C"""

from typing import Any

from torch import Tensor

from openra_league.agents.algorithms import Algorithm, Batch, Minibatch


class A2C(Algorithm):
    """Advantage actor-critic: one gradient step for each rollout."""

    on_policy = True

    def targets(self, batch: Batch) -> dict[str, Any]:
        advantages, values = batch.estimate(self.settings.gamma, self.settings.gae_lambda)
        return {"advantage": advantages, "return": advantages + values}

    def loss(self, minibatch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        policy = minibatch.decision_mean(-minibatch.targets["advantage"] * minibatch.log_probability)
        value = minibatch.mean((minibatch.value - minibatch.targets["return"]) ** 2)
        return policy + self.settings.value_weight * value, {"loss/policy": policy, "loss/value": value}
