"""Updating a network from a rollout, by any Algorithm, alone or as one of several learner processes."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.errors import EngineError, InputError
from ...envs import plugins
from ..networks.built_in import in_encoder
from ..networks.devices import torch_pool
from ..networks.network import Network
from ..rollouts.rollout import Rollout
from ..settings import PPOSettings, annealed
from ..storage import as_part, part_of
from .algorithm import Algorithm
from .batches import Batch
from .critic import Critic
from .grpo import GRPO
from .losses import AlgorithmLoss, factors_for, rows_for
from .optimiser import ALONE, Groups, Peers, make_optimiser
from .passes import FEWEST_SHARDS, Passes
from .ppo import PPO
from .reinforce import Reinforce

ALGORITHMS: dict[str, type[Algorithm]] = {"ppo": PPO, "grpo": GRPO, "reinforce": Reinforce}
_ALGORITHM, _CRITIC = "algorithm:", "critic:"


class Trainer:
    def __init__(
        self,
        network: Network,
        settings: PPOSettings,
        algorithm: str = "ppo",
        optimiser: str = "adam",
        options: Mapping[str, Mapping[str, Any]] = {},
        peers: Peers = ALONE,
        workers: int = 1,
    ) -> None:
        """`options` holds keywords for the `algorithm` and the `optimiser`. `workers` change no result."""
        self.network, self.settings, self._peers = network, settings, peers
        self.algorithm = _algorithm(algorithm, settings, options.get("algorithm", {}))
        self._algorithms_own = self.algorithm.settings
        """Its first settings, which a user's algorithm may have changed from the recipe's."""
        groups, self._threads = _groups(network, settings), torch_pool(workers, network.device)
        self._passes = Passes(network, self._threads)
        self._optimiser = make_optimiser(optimiser, groups, options.get("optimiser", {}), self._threads)
        self.critic = None
        if settings.critic == "both-sides" and self.algorithm.uses_values:
            self.critic = Critic(network, peers, "soap" if optimiser == "soap" else "adam", self._threads)

    def update(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Learn from one rollout. `progress` runs from 0 to 1 over a season. Returns the metrics."""
        settings, built_in = self.settings.at(progress), type(self.algorithm) in ALGORITHMS.values()
        gamma = self._algorithms_own.at(progress).gamma
        self.algorithm.settings = self.algorithm.settings.model_copy(update={"gamma": gamma})
        # A user's algorithm may read every step's value, whichever recipe it is laid over.
        skip = settings.skip_forced and built_in
        batch = Batch(rollout, self.network, self._peers, skip, self.critic, self._passes)
        rate = settings.learning_rate * annealed(settings.final_learning_rate, progress)
        torchs, critics = rng.spawn(2)
        # Learner processes must all exchange their sums in the same order, so there the critic waits.
        # It also waits if one minibatch has work for every thread, since beside it the critic gets no help.
        spare = self._peers.count == 1 and self._threads.workers > FEWEST_SHARDS
        beside = self._threads.begin if spare else partial
        with torch.random.fork_rng(devices=[]):  # a user's network may draw, as dropout does
            torch.default_generator.manual_seed(int(torchs.integers(2**63)))
            targets = dict(self.algorithm.targets(batch))
            finish_critic = beside(batch.train_critic, settings, rate, critics)
            history, norms = self._epochs(batch, targets, built_in, rate, progress, rng)
        finish_critic()
        sums = self._peers.total(
            torch.stack([torch.stack(list(terms.values())) for terms in history]).sum(dim=0).cpu().numpy()
        )
        metrics = dict(zip(history[0], (sums / len(norms)).tolist(), strict=True))
        metrics["loss/gradient_norm"] = float(torch.stack(norms).mean())
        check_finite(self.network, list(metrics.values()))
        return (
            metrics
            | batch.metrics
            | {"policy/decision_steps": float(rollout.decisions.mean()), "schedule/learning_rate": rate}
        )

    def state(self) -> dict[str, Array]:
        """The state of the optimiser, the algorithm and the critic."""
        own = {name: np.array(array) for name, array in self.algorithm.state().items()}
        critics = self.critic.state() if self.critic else {}
        return self._optimiser.state() | as_part(own, _ALGORITHM) | as_part(critics, _CRITIC)

    def restore(self, state: Mapping[str, Array]) -> None:
        """Take up a `state()`. An empty one starts afresh."""
        self._optimiser.restore(
            {name: array for name, array in state.items() if not name.startswith((_ALGORITHM, _CRITIC))}
        )
        self.algorithm.restore(part_of(state, _ALGORITHM))
        if self.critic:
            self.critic.restore(part_of(state, _CRITIC))

    def _epochs(
        self,
        batch: Batch,
        targets: Mapping[str, Array],
        additive: bool,
        rate: float,
        progress: float,
        rng: np.random.Generator,
    ) -> tuple[list[dict[str, Tensor]], list[Tensor]]:
        """Returns each minibatch's terms, and each gradient step's norm."""
        settings, rollout, on_policy = self.settings, batch.rollout, self.algorithm.on_policy
        loss = AlgorithmLoss(self.algorithm, tuple(targets))
        data = rows_for(batch, self.algorithm, targets, rollout.reference_probabilities)
        share = annealed(settings.final_entropy_weight, progress, settings.annealing_power)
        bonus = settings.entropy_weight * share
        divergences = list(self.algorithm.settings.divergences(progress).values())
        history, norms = [], []
        for _ in range(1 if on_policy else settings.epochs):
            minibatches = batch.minibatches(settings.minibatch, rng, batch.trained)
            counts = self._peers.total(np.array([batch.count(shards) for shards in minibatches]))
            for index, shards in enumerate(minibatches):
                steps, decisions = counts.sum(axis=0) if on_policy else counts[index]
                factors = factors_for(steps, decisions, bonus, divergences)
                history.append(self._passes.differentiate(data, shards, loss, factors, additive))
                if not on_policy or index == len(minibatches) - 1:
                    norms.append(self._descend(rate))
        return history, norms

    def _descend(self, rate: float) -> Tensor:
        trained = self._passes.parameters
        self._peers.sum_gradients(trained)
        norm = torch.nn.utils.clip_grad_norm_(trained, self.settings.max_gradient_norm, foreach=True)
        self._optimiser.step(rate)
        for parameter in trained:
            parameter.grad = None
        return norm


def check_finite(network: Network, losses: Sequence[float] = ()) -> None:
    if not np.isfinite(losses).all() or not all(
        each.isfinite().all() for each in network.module.parameters()
    ):
        raise EngineError("training diverged: a loss is not finite; lower the learning rate or the shaping")


def _algorithm(name: str, settings: PPOSettings, options: Mapping[str, Any]) -> Algorithm:
    if not plugins.is_plugin(name):
        if options:
            raise InputError(f"options.algorithm is for an algorithm of your own; {name} reads [ppo]")
        algorithm = ALGORITHMS[name](settings)
    elif isinstance(found := plugins.load(name), type) and issubclass(found, Algorithm):
        algorithm = plugins.make(name, "loss", settings, **options)
    else:
        raise InputError(f"{name} is not a subclass of Algorithm")
    if algorithm.group and settings.envs % algorithm.group:
        raise InputError(
            f"ppo.envs ({settings.envs}) must be a multiple of {name}'s group ({algorithm.group})"
        )
    return algorithm


def _groups(network: Network, settings: PPOSettings) -> Groups:
    groups: dict[float, dict[str, Any]] = {}
    for name, parameter in network.module.named_parameters():
        if network.architecture.built_in:
            share = settings.encoder_learning_rate if in_encoder(name) else 1.0
            parameter.requires_grad_(share > 0)
        else:
            share = float(parameter.requires_grad)
        if share > 0:
            group = groups.setdefault(share, {"params": [], "names": [], "share": share})
            group["params"].append(parameter)
            group["names"].append(name)
    if not groups:
        raise InputError(f"{network.architecture.encoder} has no parameters to train")
    return list(groups.values())
