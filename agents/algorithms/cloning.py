"""Behaviour cloning: a warm start from any Policy's games."""

from collections.abc import Sequence

import numpy as np
import torch

from ...bridge.arrays import Array
from ..networks.devices import torch_pool
from ..networks.network import Network
from ..rollouts.rollout import Rollout
from ..settings import CloningSettings, PPOSettings
from .adam import Adam
from .batches import Batch
from .losses import AlgorithmLoss, factors_for, rows_for
from .passes import Passes
from .ppo import PPO
from .trainer import check_finite


def clone(
    network: Network,
    rollout: Rollout,
    settings: CloningSettings,
    ppo: PPOSettings,
    rng: np.random.Generator,
    workers: int = 1,
) -> dict[str, float]:
    """Fit the network to the rollout's first reference. Returns how well it matches on held-out games.

    The value head is fitted too, to the returns that `ppo` defines. Otherwise PPO's first updates would
    spend the shared layers on it, and undo the cloning.
    """
    passes = Passes(network, torch_pool(workers, network.device))
    batch, held = Batch(rollout, network, passes=passes), held_out(rollout, settings.held_out)
    smoothing = settings.smoothing
    labels = (1 - smoothing) * rollout.reference_probabilities[:, 0] + smoothing * rollout.uniform()
    optimiser = Adam([{"params": passes.parameters}], eps=1e-8)
    # With no advantage, PPO's own term falls away, which leaves its value loss and the KL to the teacher.
    algorithm = PPO(PPOSettings(value_weight=ppo.value_weight, kl_to_teacher=1, kl_to_uniform=0))
    for epoch in range(settings.epochs):
        targets = {"advantage": np.zeros(len(rollout)), "return": np.add(*batch.estimate(ppo.gamma, 1.0))}
        data, loss = (
            rows_for(batch, algorithm, targets, labels[:, None]),
            AlgorithmLoss(algorithm, (*targets,)),
        )
        minibatches = batch.minibatches(settings.minibatch, rng, ~held)
        for index, shards in enumerate(minibatches):
            progress = (epoch + index / len(minibatches)) / settings.epochs
            optimiser.param_groups[0]["lr"] = settings.learning_rate * min(1, 2 * (1 - progress))
            network.module.zero_grad()
            passes.differentiate(data, shards, loss, factors_for(*batch.count(shards), 0, [1]))
            torch.nn.utils.clip_grad_norm_(passes.parameters, 1.0, foreach=True)
            optimiser.step()

    check_finite(network)
    predicted = batch.outputs()[0].masked_fill_(~batch.mask, -torch.inf).argmax(dim=1).cpu().numpy()
    taught = rollout.reference_probabilities[held, 0].argmax(axis=1)
    return agreement(predicted[held], taught, rollout.decisions[held], network.spec.actions)


def held_out(rollout: Rollout, share: float) -> Array:
    """Mark the steps to test on: whole games with both their seats, as one game's steps are too alike.

    If there is only one game, its last steps are held out.
    """
    games, game = np.unique(rollout.game * (rollout.env.max() + 1) + rollout.env, return_inverse=True)
    if len(games) == 1:
        ages = np.arange(len(rollout)) % (length := int(rollout.ends.argmax()) + 1)
        return ages >= (1 - share) * (length - 1)
    count = max(round(share * len(games)), 1)
    return np.isin(game, np.linspace(0, len(games), count, endpoint=False).astype(int))


def agreement(predicted: Array, taught: Array, decisions: Array, names: Sequence[str]) -> dict[str, float]:
    """The accuracy on all steps and on decision steps, and each action's precision and recall on those."""
    right = predicted == taught
    metrics = {"cloning/accuracy": float(right.mean())}
    if decisions.any():
        metrics["cloning/decision_accuracy"] = float(right[decisions].mean())
    hits = np.bincount(taught[right & decisions], minlength=len(names))
    for measure, actions in (("precision", predicted), ("recall", taught)):
        totals = np.bincount(actions[decisions], minlength=len(names))
        for action in np.flatnonzero(totals).tolist():
            metrics[f"cloning_{measure}/{names[action]}"] = float(hits[action] / totals[action])
    return metrics
