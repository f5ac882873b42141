"""A rollout on the network's device, cut into minibatches that keep a recurrent network's sequences whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ..networks.layers import CHUNK, Layers
from ..networks.network import Network, Outputs
from ..rollouts.rollout import Rollout
from ..settings import PPOSettings
from .critic import Critic, ValueEstimate
from .gradients import Steps, Weights, output_gradients
from .objectives import Total, advantages, lambdas, td_errors
from .optimiser import ALONE, Peers

_SEQUENCE_CHUNK = 16_384


@dataclass(frozen=True)
class Part:
    """Some of a batch's steps."""

    steps: Tensor
    trajectories: Array | None = None
    """For a recurrent network, the trajectories whose steps these are, packed as in `Network.unroll`."""
    sizes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Minibatch:
    """The network's current outputs on some steps. Each tensor has a row for each step."""

    log_probabilities: Tensor
    """[steps, actions], 0 where masked."""
    probabilities: Tensor
    log_probability: Tensor
    """The log-probability of the action that was taken."""
    log_ratio: Tensor
    """`log_probability` minus its value when the action was taken."""
    value: Tensor
    targets: Mapping[str, Tensor]
    """The arrays that the algorithm's `targets` returned, at these steps."""
    decision_weights: Tensor
    step_weight: float

    def decision_mean(self, values: Tensor) -> Tensor:
        """The mean over the steps that offered a choice. Each learner process returns its part of it."""
        return self.decision_weights @ values

    def mean(self, values: Tensor) -> Tensor:
        """The mean over all steps. Each learner process returns its part of it."""
        return values.mean() * self.step_weight


class Batch:
    def __init__(
        self,
        rollout: Rollout,
        network: Network,
        peers: Peers = ALONE,
        skip_forced: bool = False,
        critic: Critic | None = None,
    ) -> None:
        self.rollout, self._network, self._peers, self._critic = rollout, network, peers, critic
        self._estimate: ValueEstimate | None = None
        self.total: Total = peers.total
        self.metrics: dict[str, float] = {}
        """An algorithm may add to these."""
        self.mask = self.tensor(rollout.action_mask)
        self.reference_probabilities = self.tensor(rollout.reference_probabilities)
        self._observation = network.read(self.tensor(rollout.observation))
        self._entities = self.tensor(rollout.entities)
        self._layers = Layers.of(network)
        self._memory = self.tensor(rollout.memory)
        if self._memory.shape[1] != network.memory_size:  # another Policy played
            self._memory = self._memory.new_zeros(len(self._memory), network.memory_size)
        self._lengths = np.diff(np.flatnonzero(rollout.ends), prepend=-1)
        self._firsts = np.cumsum(self._lengths) - self._lengths
        self.trained = np.ones(len(rollout), np.bool_)
        """Marks the steps that the network is trained on. A recurrent network needs all of them."""
        if skip_forced and not network.memory_size:
            self.trained = rollout.decisions | np.roll(rollout.ends, 1)

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._network.device)

    def forward(self, part: Part) -> Outputs:
        """Logits and values at the part's steps, and the memory after each of its trajectories."""
        network, steps = self._network, part.steps
        inputs = self._observation.index_select(0, steps), self.mask.index_select(0, steps)
        entities = self._entities.index_select(0, steps) if network.needs_entities else None
        if part.trajectories is None:
            return network.step(*inputs, self._memory.new_zeros(len(steps), 0), entities)
        return network.unroll(
            *inputs, self._memory[self.tensor(part.trajectories)], list(part.sizes), entities
        )

    @property
    def on_cpu(self) -> bool:
        return self.mask.is_cpu

    def backpropagate(self, part: Part, steps: Steps, weights: Weights, sizes: Sequence[float]) -> Array:
        """Set each `grad` for the loss in `gradients.py`, computed on the CPU. Returns the loss's terms."""
        if self._layers:
            outputs, backward = self._layers.forward(self._observation, part.steps), self._layers.backward
        else:
            logits, values, _ = self.forward(part if len(part.steps) else self.first())
            outputs = torch.cat((logits, values[:, None]), dim=1).float().cpu()
            backward = outputs.backward
        gradient, terms = output_gradients(outputs.detach(), part.steps.cpu(), steps, weights, sizes)
        backward(gradient)
        return terms

    def minibatches(self, size: int, rng: np.random.Generator, chosen: Array | None = None) -> list[Part]:
        """The `chosen` steps or all, shuffled, in parts as near to `size` as can be.

        Learner processes shuffle all their steps together, and each keeps its own. Some parts may be empty.
        """
        steps = np.arange(len(self.rollout)) if chosen is None else np.flatnonzero(chosen)
        units = np.unique(self.rollout.trajectory[steps]) if self._network.memory_size else steps
        return [self._part(units[own]) for own, _ in self._shuffled(len(units), len(steps), size, rng)]

    def first(self) -> Part:
        """The first step alone. It stands in for an empty part, so that there are gradients to sum."""
        zero = np.zeros(1, np.int64)
        return Part(self.tensor(zero), zero if self._network.memory_size else None, (1,))

    def outputs(self) -> Outputs:
        """`forward` for all steps in order, without gradients. Those that are not `trained` get 0."""
        count, recurrent = len(self.rollout), self._network.memory_size > 0
        units = np.arange(len(self._lengths)) if recurrent else np.flatnonzero(self.trained)
        cuts = (
            np.flatnonzero(np.diff(self._firsts // _SEQUENCE_CHUNK)) + 1
            if recurrent
            else np.arange(CHUNK, len(units), CHUNK)
        )
        logits, values = self._memory.new_zeros(self.mask.shape), self._memory.new_zeros(count)
        memory = torch.empty_like(self._memory)
        with torch.no_grad():
            for part in map(self._part, np.split(units, cuts)):
                if self._layers:
                    both = self._layers.forward(self._observation, part.steps)[: len(part.steps)]
                    logits.index_copy_(0, part.steps, both[:, :-1])
                    values.index_copy_(0, part.steps, both[:, -1])
                    continue
                logits[part.steps], values[part.steps], last = self.forward(part)
                if part.trajectories is not None:
                    memory[self.tensor(part.trajectories)] = last
        return logits, values, memory

    def estimate(self, gamma: float, gae_lambda: float) -> tuple[Array, Array]:
        """Each step's advantage, by GAE, and its value. Both mean nothing at a step that is not `trained`."""
        rollout = self.rollout
        if self._critic and not self._estimate:
            self._estimate = self._critic.estimate(rollout, self.trained)
        values, finals = self._estimate[:2] if self._estimate else self._own_values()
        deltas = td_errors(rollout.reward, values, rollout.terminated, rollout.truncated, finals, gamma)
        return advantages(deltas, rollout.ends, gamma * lambdas(self.trained, gae_lambda)), values

    def train_critic(self, settings: PPOSettings, rate: float, rng: np.random.Generator) -> None:
        """Fit the critic to this rollout's returns, if the algorithm has asked for its values."""
        if self._critic is None or self._estimate is None:
            return
        returns = self.tensor(np.add(*self.estimate(settings.gamma, settings.critic_lambda))[self.trained])
        for _ in range(settings.epochs):
            for rows, overall in self._shuffled(len(returns), len(returns), settings.minibatch // 2, rng):
                self._critic.descend(self._estimate.inputs, self.tensor(rows), returns, overall, rate)

    def _own_values(self) -> tuple[Array, Array]:
        """The network's own values at each step, and after each truncated step."""
        rollout, (_, own, memory) = self.rollout, self.outputs()
        values, finals = own.cpu().numpy(), np.zeros(0, np.float32)
        if len(rollout.final_observation):
            observation = self._network.read(self.tensor(rollout.final_observation))
            mask, entities = self.tensor(rollout.final_mask), self.tensor(rollout.final_entities)
            memory = memory[self.tensor(rollout.truncated[rollout.ends])]
            with torch.no_grad():
                finals = self._network.step(observation, mask, memory, entities)[1].cpu().numpy()
        return values, finals

    def _shuffled(
        self, units: int, steps: int, size: int, rng: np.random.Generator
    ) -> list[tuple[Array, int]]:
        """For each minibatch: the indices of this process's `units` in it, and its size in all processes."""
        counts = np.zeros((self._peers.count, 2), np.int64)
        counts[self._peers.rank] = units, steps
        counts = self.total(counts)
        first, (overall, length) = counts[: self._peers.rank, 0].sum(), counts.sum(axis=0).tolist()
        parts = np.array_split(
            rng.permutation(overall) - first, max(min(round(length / max(size, 1)), overall), 1)
        )
        return [(part[(part >= 0) & (part < units)], len(part)) for part in parts]

    def _part(self, units: Array) -> Part:
        if not self._network.memory_size:
            return Part(self.tensor(units))
        units = units[np.argsort(-self._lengths[units], kind="stable")]
        times = np.arange(self._lengths[units].max(initial=0))[:, None]
        inside = times < self._lengths[units]
        return Part(
            self.tensor((self._firsts[units] + times)[inside]), units, tuple(inside.sum(axis=1).tolist())
        )
