"""Updating a network from a rollout, by any Algorithm, alone or as one of several learner processes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ...bridge.errors import EngineError, InputError
from ...envs import plugins
from ..networks.built_in import in_encoder
from ..networks.network import Network
from ..rollouts.rollout import Rollout
from ..settings import PPOSettings, annealed
from ..storage import as_part, part_of
from .algorithm import Algorithm
from .batches import Batch, Minibatch, Part
from .critic import Critic
from .gradients import Steps, Weights, term_names
from .grpo import GRPO
from .objectives import LOG_RATIO_LIMIT, divergence, entropy, log_probabilities
from .optimiser import ALONE, Groups, Peers, make_optimiser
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
    ) -> None:
        """`options` holds keywords for the `algorithm` and the `optimiser`."""
        self.network, self.settings, self._peers = network, settings, peers
        self.algorithm = _algorithm(algorithm, settings, options.get("algorithm", {}))
        groups = _groups(network, settings)
        self._trained = [parameter for group in groups for parameter in group["params"]]
        self._optimiser = make_optimiser(optimiser, groups, options.get("optimiser", {}))
        wanted = settings.critic == "both-sides" and self.algorithm.uses_values
        self.critic = Critic(network, peers, "soap" if optimiser == "soap" else "adam") if wanted else None

    def update(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Learn from one rollout. `progress` runs from 0 to 1 over a season. Returns the metrics."""
        settings, built_in = self.settings, type(self.algorithm) in ALGORITHMS.values()
        # A user's algorithm may read every step's value, whichever recipe it is laid over.
        batch = Batch(rollout, self.network, self._peers, settings.skip_forced and built_in, self.critic)
        rate = settings.learning_rate * annealed(settings.final_learning_rate, progress)
        with torch.random.fork_rng(devices=[]):  # a user's network may draw, as dropout does
            torch.default_generator.manual_seed(int(rng.spawn(1)[0].integers(2**63)))
            history, norms = self._epochs(batch, rate, progress, rng)
        batch.train_critic(settings, rate, rng)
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
        self, batch: Batch, rate: float, progress: float, rng: np.random.Generator
    ) -> tuple[list[dict[str, Tensor]], list[Tensor]]:
        """Returns each minibatch's terms, and each gradient step's norm."""
        rollout, on_policy = batch.rollout, self.algorithm.on_policy
        targets = dict(self.algorithm.targets(batch))
        if wrong := [name for name, column in targets.items() if np.shape(column) != (len(rollout),)]:
            raise InputError(f"{type(self.algorithm).__name__}.targets must give a {wrong[0]} for each step")
        columns = (np.log(rollout.probability), rollout.decisions, *targets.values())
        table = batch.tensor(np.stack(columns, axis=1, dtype=np.float32))
        actions, weights = batch.tensor(rollout.action), self._weights(progress)

        def by_autograd(part: Part, sizes: list[float]) -> dict[str, Tensor]:
            minibatch, steps = _minibatch(batch, part, table, actions, list(targets), sizes)
            loss, terms = self._loss(minibatch, batch.reference_probabilities, steps, weights)
            torch.autograd.backward(loss)
            return {name: term.detach() for name, term in terms.items()}

        def by_hand(part: Part, sizes: list[float]) -> dict[str, Tensor]:
            steps = Steps(rollout.action_mask, rollout.reference_probabilities, rollout.action, table.numpy())
            terms = torch.from_numpy(batch.backpropagate(part, steps, weights, sizes))
            return dict(zip(term_names(list(self.settings.references)), terms.unbind(), strict=True))

        differentiate = by_hand if type(self.algorithm) is PPO and batch.on_cpu else by_autograd
        history, norms = [], []
        for _ in range(1 if on_policy else self.settings.epochs):
            parts = batch.minibatches(self.settings.minibatch, rng, batch.trained)
            counts = self._peers.total(
                np.array([(len(each.steps), table[each.steps, 1].sum().item()) for each in parts])
            )
            for index, part in enumerate(parts):
                sizes = counts.sum(axis=0) if on_policy else counts[index]
                history.append(differentiate(part, sizes.tolist()))
                if not on_policy or index == len(parts) - 1:
                    norms.append(self._descend(rate))
        return history, norms

    def _weights(self, progress: float) -> Weights:
        settings = self.settings
        bonus = settings.entropy_weight * annealed(settings.final_entropy_weight, progress)
        divergences = [annealed(settings.final_kl, progress) * each for each in settings.references.values()]
        return Weights(settings.clip, settings.value_weight, bonus, divergences)

    def _loss(
        self, minibatch: Minibatch, references: Tensor, steps: Tensor, weights: Weights
    ) -> tuple[Tensor, dict[str, Tensor]]:
        settings, mean, logs = self.settings, minibatch.decision_mean, minibatch.log_probabilities
        loss, own = self.algorithm.loss(minibatch)
        terms = {**own, "policy/entropy": mean(entropy(logs, minibatch.probabilities))}
        loss = loss - weights.entropy * terms["policy/entropy"]
        for index, (name, weight) in enumerate(zip(settings.references, weights.divergences, strict=True)):
            term = terms[f"loss/kl_to_{name}"] = mean(divergence(references[steps, index], logs))
            loss = loss + weight * term
        log_ratio = minibatch.log_ratio.detach()
        change = log_ratio.clamp(max=LOG_RATIO_LIMIT).expm1()
        terms["policy/approximate_kl"] = mean(change - log_ratio)
        terms["policy/clipped"] = mean((change.abs() > settings.clip).float())
        return loss, terms

    def _descend(self, rate: float) -> Tensor:
        self._peers.sum_gradients(self._trained)
        norm = torch.nn.utils.clip_grad_norm_(self._trained, self.settings.max_gradient_norm, foreach=True)
        self._optimiser.step(rate)
        for parameter in self._trained:
            parameter.grad = None
        return norm


def check_finite(network: Network, losses: Sequence[float] = ()) -> None:
    if not np.isfinite(losses).all() or not all(
        each.isfinite().all() for each in network.module.parameters()
    ):
        raise EngineError("training diverged: a loss is not finite; lower the learning rate or the shaping")


def _minibatch(
    batch: Batch, part: Part, table: Tensor, actions: Tensor, names: list[str], sizes: list[float]
) -> tuple[Minibatch, Tensor]:
    """Run the network on `part`, and return also the steps that it ran on.

    `sizes` are the numbers of steps and of decisions that the means are taken over.
    """
    own = len(part.steps)
    part = part if own else batch.first()  # It gets no weight.
    logits, value, _ = batch.forward(part)
    logs, probabilities = log_probabilities(logits, batch.mask.index_select(0, part.steps))
    taken = logs.gather(1, actions[part.steps, None]).squeeze(1)
    old, decisions, *targets = table[part.steps].unbind(1)
    weights = decisions * bool(own) / max(sizes[1], 1)
    named = dict(zip(names, targets, strict=True))
    return Minibatch(
        logs, probabilities, taken, taken - old, value, named, weights, own / sizes[0]
    ), part.steps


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
