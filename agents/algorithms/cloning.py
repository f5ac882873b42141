"""Behaviour cloning: a warm start from any Policy's games."""

from collections.abc import Sequence

import numpy as np
import torch

from ...bridge.arrays import Array
from ..networks.network import Network
from ..rollouts.rollout import Rollout
from ..settings import CloningSettings, PPOSettings
from .adam import Adam
from .batches import Batch
from .gradients import Steps, Weights
from .trainer import check_finite


def clone(
    network: Network, rollout: Rollout, settings: CloningSettings, ppo: PPOSettings, rng: np.random.Generator
) -> dict[str, float]:
    """Fit the network to the rollout's first reference. Returns how well it matches on held-out games.

    The value head is fitted too, to the returns that `ppo` defines. Otherwise PPO's first updates would
    spend the shared layers on it, and undo the cloning.
    """
    batch, held = Batch(rollout, network), held_out(rollout, settings.held_out)
    parameters = list(network.module.parameters())
    uniform = batch.mask / batch.mask.sum(dim=1, keepdim=True)
    labels = torch.lerp(batch.reference_probabilities[:, 0], uniform, settings.smoothing)
    optimiser = Adam([{"params": parameters}], eps=1e-8)
    table = np.zeros((len(rollout), 4), np.float32)  # with no advantage, PPO's own term falls away
    table[:, 1], weights = rollout.decisions, Weights(ppo.clip, ppo.value_weight, 0, [1])
    guided = Steps(rollout.action_mask, labels.cpu().numpy()[:, None], rollout.action, table)
    for epoch in range(settings.epochs):
        table[:, 3] = np.add(*batch.estimate(ppo.gamma, 1.0))
        minibatches = batch.minibatches(settings.minibatch, rng, ~held)
        for index, part in enumerate(minibatches):
            progress = (epoch + index / len(minibatches)) / settings.epochs
            optimiser.param_groups[0]["lr"] = settings.learning_rate * min(1, 2 * (1 - progress))
            network.module.zero_grad()
            batch.backpropagate(
                part, guided, weights, (len(part.steps), float(table[part.steps.cpu().numpy(), 1].sum()))
            )
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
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
