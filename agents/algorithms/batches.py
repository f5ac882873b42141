"""A rollout on the network's device, cut into minibatches that keep a recurrent network's sequences whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...bridge.arrays import Array
from ..networks.network import Network, Outputs
from ..rollouts.rollout import Rollout
from ..settings import PPOSettings
from .critic import Critic, ValueEstimate
from .objectives import Total, advantages, lambdas, td_errors
from .optimiser import ALONE, Peers
from .passes import Passes, Shard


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
    step_weights: Tensor

    def decision_mean(self, values: Tensor) -> Tensor:
        """The mean over the steps that offered a choice. Each learner process returns its part of it."""
        return self.decision_weights @ values

    def mean(self, values: Tensor) -> Tensor:
        """The mean over all steps. Each learner process returns its part of it."""
        if values.shape != self.step_weights.shape:  # Only built-in losses get padding, which weighs nothing.
            return values.mean() * self.step_weights.sum()
        return (values * self.step_weights).sum()


class Batch:
    def __init__(
        self,
        rollout: Rollout,
        network: Network,
        peers: Peers = ALONE,
        skip_forced: bool = False,
        critic: Critic | None = None,
        passes: Passes | None = None,
    ) -> None:
        self.rollout, self.network, self._peers, self._critic = rollout, network, peers, critic
        self._passes = passes or Passes(network)
        self._estimate: ValueEstimate | None = None
        self.total: Total = peers.total
        self.metrics: dict[str, float] = {}
        """An algorithm may add to these."""
        self.mask = network.tensor(rollout.action_mask)
        self.inputs = {"observation": network.tensor(rollout.observation), "mask": self.mask}
        self.inputs |= {name: network.tensor(rollout.views[name]) for name in network.views}
        self._memory = network.tensor(rollout.memory)
        if self._memory.shape[1] != network.memory_size:  # another Policy played
            self._memory = self._memory.new_zeros(len(self._memory), network.memory_size)
        self._lengths = np.diff(np.flatnonzero(rollout.ends), prepend=-1)
        self._firsts = np.cumsum(self._lengths) - self._lengths
        self.trained = np.ones(len(rollout), np.bool_)
        """Marks the steps that the network is trained on. A recurrent network needs all of them."""
        if skip_forced and not network.memory_size:
            self.trained = rollout.decisions | np.roll(rollout.ends, 1)

    def minibatches(self, size: int, rng: np.random.Generator, chosen: Array) -> list[list[Shard]]:
        """The `chosen` steps, shuffled, in minibatches as near to `size` as can be.

        Learner processes shuffle all their steps together, and each keeps its own, which may be none.
        """
        units = self._units(chosen)
        return [self._shards(units[own]) for own, _ in self._shuffled(len(units), chosen.sum(), size, rng)]

    def count(self, shards: Sequence[Shard]) -> tuple[int, int]:
        """The number of steps in a minibatch, and of decisions among them."""
        steps = np.concatenate([shard.steps for shard in shards if shard.counted] or [np.zeros(0, int)])
        return len(steps), int(self.rollout.decisions[steps].sum())

    def outputs(self) -> Outputs:
        """The logits and values at all steps, and the memory after each trajectory, without gradients.

        Steps that are not `trained` get 0.
        """
        both = self._memory.new_zeros(len(self.mask), self.mask.shape[1] + 1)
        memory, shards = torch.empty_like(self._memory), self._shards(self._units(self.trained))
        for shard, (outputs, last) in zip(shards, self._passes.outputs(self.inputs, shards), strict=True):
            both.index_copy_(0, self.network.tensor(shard.steps), outputs)
            if last is not None and shard.sizes:
                memory[self.network.tensor(self.rollout.trajectory[shard.steps[: len(last)]])] = last
        return both[:, :-1], both[:, -1], memory

    def estimate(self, gamma: float, gae_lambda: float) -> tuple[Array, Array]:
        """Each step's advantage, by GAE, and its value. Both mean nothing at a step that is not `trained`."""
        rollout = self.rollout
        if self._critic and not self._estimate:
            self._estimate = self._critic.estimate(rollout, self.inputs["observation"], self.trained)
        values, finals = self._estimate[:2] if self._estimate else self._own_values()
        deltas = td_errors(rollout.reward, values, rollout.terminated, rollout.truncated, finals, gamma)
        return advantages(deltas, rollout.ends, gamma * lambdas(self.trained, gae_lambda)), values

    def train_critic(self, settings: PPOSettings, rate: float, rng: np.random.Generator) -> None:
        """Fit the critic to this rollout's returns, if the algorithm has asked for its values."""
        if self._critic is None or self._estimate is None:
            return
        returns = np.add(*self.estimate(settings.gamma, settings.critic_lambda), dtype=np.float32)
        data, steps = (
            {**self._estimate.inputs, "return": self.network.tensor(returns)},
            self.trained.nonzero()[0],
        )
        size = settings.minibatch // settings.critic_steps
        for _ in range(settings.epochs):
            for own, overall in self._shuffled(len(steps), len(steps), size, rng):
                self._critic.descend(data, steps[own], overall, rate)

    def _own_values(self) -> tuple[Array, Array]:
        """The network's own values at each step, and after each truncated step."""
        rollout, tensor, (_, own, memory) = self.rollout, self.network.tensor, self.outputs()
        values, finals = own.contiguous().cpu().numpy(), np.zeros(0, np.float32)
        if len(rollout.final_observation):
            observation = self.network.read(tensor(rollout.final_observation))
            mask = tensor(rollout.final_mask)
            views = {name: tensor(rollout.final_views[name]) for name in self.network.views}
            memory = memory[tensor(rollout.truncated[rollout.ends])]
            with torch.no_grad():
                finals = self.network.step(observation, mask, memory, views)[1].float().cpu().numpy()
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

    def _units(self, chosen: Array) -> Array:
        """What a minibatch keeps whole: trajectories for a recurrent network, and else single steps."""
        return np.unique(self.rollout.trajectory[chosen]) if self.network.memory_size else chosen.nonzero()[0]

    def _shards(self, units: Array) -> list[Shard]:
        if not self.network.memory_size:
            return self._passes.shards(units)
        if not len(units):
            return [Shard(np.zeros(1, np.int64), self._memory[:1], (1,), counted=False)]
        return [self._sequences(each) for each in self._passes.cut(units, self._lengths[units].sum())]

    def _sequences(self, units: Array) -> Shard:
        units = units[np.argsort(-self._lengths[units], kind="stable")]
        times = np.arange(self._lengths[units].max())[:, None]
        inside, memory = times < self._lengths[units], self._memory[self.network.tensor(units)]
        return Shard((self._firsts[units] + times)[inside], memory, tuple(inside.sum(axis=1).tolist()))
