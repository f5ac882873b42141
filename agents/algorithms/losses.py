"""An algorithm's loss with the entropy and KL terms, and its gradient with respect to a network's outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from .algorithm import Algorithm
from .batches import Batch, Minibatch
from .gradients import ppo_gradient
from .objectives import LOG_RATIO_LIMIT, divergence, entropy, log_probabilities
from .passes import Rows
from .ppo import PPO


@dataclass(frozen=True)
class AlgorithmLoss:
    """A Loss for `Passes`, on the Rows of `rows_for` and with the factors of `factors_for`."""

    algorithm: Algorithm
    targets: tuple[str, ...]
    """The names of the algorithm's targets."""

    def __call__(self, outputs: Tensor, rows: Rows) -> tuple[Tensor, Mapping[str, Tensor]]:
        if self.by_hand(outputs):
            settings = self.algorithm.settings
            return ppo_gradient(outputs, rows, settings.clip, settings.value_weight, settings.divergences())
        outputs = outputs.detach().requires_grad_()
        loss, terms = self._loss(self._minibatch(outputs, rows), rows)
        torch.autograd.backward(loss, retain_graph=True)  # A user's term may share the network's own graph.
        assert outputs.grad is not None
        return outputs.grad, {name: term.detach() for name, term in terms.items()}

    def by_hand(self, outputs: Tensor) -> bool:
        return type(self.algorithm) is PPO and outputs.is_cpu

    def _minibatch(self, outputs: Tensor, rows: Rows) -> Minibatch:
        logs, probabilities = log_probabilities(outputs[:, :-1], rows["mask"])
        taken = logs.gather(1, rows["action"][:, None]).squeeze(1)
        old, decisions, *targets = rows["table"].unbind(1)
        per_step, per_decision = rows["factors"][:2, None] * rows["counted"]
        named = dict(zip(self.targets, targets, strict=True))
        return Minibatch(
            logs, probabilities, taken, taken - old, outputs[:, -1], named, decisions * per_decision, per_step
        )

    def _loss(self, minibatch: Minibatch, rows: Rows) -> tuple[Tensor, dict[str, Tensor]]:
        settings, mean, logs = self.algorithm.settings, minibatch.decision_mean, minibatch.log_probabilities
        bonus, *weights = rows["factors"][2:].unbind()
        loss, own = self.algorithm.loss(minibatch)
        terms = {**own, "policy/entropy": mean(entropy(logs, minibatch.probabilities))}
        loss = loss - bonus * terms["policy/entropy"]
        for index, (name, weight) in enumerate(zip(settings.divergences(), weights, strict=True)):
            term = terms[f"loss/kl_to_{name}"] = mean(divergence(rows["references"][:, index], logs))
            loss = loss + weight * term
        log_ratio = minibatch.log_ratio.detach()
        change = log_ratio.clamp(max=LOG_RATIO_LIMIT).expm1()
        terms["policy/approximate_kl"] = mean(change - log_ratio)
        terms["policy/clipped"] = mean((change.abs() > settings.clip).float())
        return loss, terms


def rows_for(batch: Batch, algorithm: Algorithm, targets: Mapping[str, Array], references: Array) -> Rows:
    """The network's inputs and all that the loss reads.

    `table` holds the action's log π when it was taken, whether there was a choice, and then the targets.
    """
    rollout, count = batch.rollout, len(batch.network.spec.actions)
    if wrong := [name for name, column in targets.items() if np.shape(column) != (len(rollout),)]:
        raise InputError(f"{type(algorithm).__name__}.targets must give a {wrong[0]} for each step")
    fits = rollout.action_mask.shape[1] == references.shape[2] == count
    known = 0 <= rollout.action.min() <= rollout.action.max() < count
    if not fits or not known or references.shape[1] < len(algorithm.settings.references):
        raise InputError(
            f"a rollout must be of the network's {count} actions, with a reference for each KL term"
        )
    if algorithm.settings.kl_to_uniform:
        players = references[:, : len(algorithm.settings.references)]
        references = np.hstack((players, rollout.uniform()[:, None]))
    table = np.stack((np.log(rollout.probability), rollout.decisions, *targets.values()), 1, dtype=np.float32)
    own = {"table": table, "action": rollout.action, "references": references}
    return {**batch.inputs, **{name: batch.network.tensor(array) for name, array in own.items()}}


def factors_for(steps: int, decisions: int, bonus: float, divergences: Sequence[float]) -> list[float]:
    """For means over so many steps and decisions, with that weight for the entropy and for each KL term."""
    return [1 / max(steps, 1), 1 / max(decisions, 1), bonus, *divergences]
