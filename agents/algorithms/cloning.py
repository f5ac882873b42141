"""Behaviour cloning: a warm start from any Policy's games."""

import numpy as np
import torch

from ...bridge.arrays import Array
from ...envs.v0.actions import ACTION_NAMES, ACTIONS
from ..networks.network import Network
from ..rollouts.rollout import Rollout
from .batches import Batch
from .objectives import divergence, log_probabilities
from .settings import CloningSettings, PPOSettings


def clone(
    network: Network, rollout: Rollout, settings: CloningSettings, ppo: PPOSettings, rng: np.random.Generator
) -> dict[str, float]:
    """Fit the network to the rollout's first reference. Returns how well it matches on held-out games.

    The value head is fitted too, to the returns that `ppo` defines. Otherwise PPO's first updates would
    spend the shared layers on it, and undo the cloning.
    """
    batch, held = Batch(rollout, network), held_out(rollout, settings.held_out)
    training, decisions = np.flatnonzero(~held), batch.tensor(rollout.decisions).float()
    uniform = batch.mask / batch.mask.sum(dim=1, keepdim=True)
    labels = torch.lerp(batch.advice[:, 0], uniform, settings.smoothing)
    network.requires_grad_(True)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for epoch in range(settings.epochs):
        returns = batch.tensor(np.add(*batch.estimate(ppo.gamma, 1.0)))
        minibatches = batch.minibatches(training, settings.minibatch, rng)
        for index, steps in enumerate(minibatches):
            progress = (epoch + index / len(minibatches)) / settings.epochs
            optimiser.param_groups[0]["lr"] = settings.learning_rate * min(1, 2 * (1 - progress))
            logits, values = batch.forward(steps)
            logs, counted = log_probabilities(logits, batch.mask[steps])[0], decisions[steps]
            loss = counted @ divergence(labels[steps], logs) / counted.sum().clamp(min=1)
            loss = loss + ppo.value_weight * torch.nn.functional.mse_loss(values, returns[steps])
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()

    with torch.no_grad():
        chunks = batch.tensor(np.flatnonzero(held)).split(settings.minibatch)
        legal = [batch.forward(steps)[0].masked_fill(~batch.mask[steps], -torch.inf) for steps in chunks]
    predicted = torch.cat(legal).argmax(dim=1).cpu().numpy()
    return agreement(predicted, rollout.advice[held, 0].argmax(axis=1), rollout.decisions[held])


def held_out(rollout: Rollout, share: float) -> Array:
    """Marks whole games, as neighbouring steps are too alike to test on. A lone game is split."""
    ends = rollout.terminated | rollout.truncated
    game: Array = np.cumsum(ends) - ends
    games = int(ends.sum())
    if games == 1:
        return np.arange(len(rollout)) >= (1 - share) * (len(rollout) - 1)
    return np.isin(game, np.linspace(0, games, max(round(share * games), 1), endpoint=False).astype(int))


def agreement(predicted: Array, taught: Array, decisions: Array) -> dict[str, float]:
    """Accuracy overall and on decision steps, and on those each action's precision and recall, if defined."""
    right = predicted == taught
    metrics = {"cloning/accuracy": float(right.mean())}
    if decisions.any():
        metrics["cloning/decision_accuracy"] = float(right[decisions].mean())
    hits = np.bincount(taught[right & decisions], minlength=ACTIONS)
    for measure, actions in (("precision", predicted), ("recall", taught)):
        totals = np.bincount(actions[decisions], minlength=ACTIONS)
        for action in np.flatnonzero(totals):
            metrics[f"cloning_{measure}/{ACTION_NAMES[action]}"] = float(hits[action] / totals[action])
    return metrics
