"""Asking other Policies what they would do in the learner's place: the teacher, and the initial policy."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...bridge.arrays import Array
from ...bridge.calls import Call
from ...envs.arena import Arena, ask
from ...envs.batch import BatchEnv
from ...envs.policy import Observations, memory_size
from ...envs.spec import NOOP
from ..networks.inference import NetworkPolicy
from ..player import Player
from ..turns import turn_of


class References:
    """Keeps the references' per-game memory, side by side, for each row of an arena."""

    def __init__(self, rows: int) -> None:
        self.memory = np.zeros((rows, 0), np.float32)

    def make_room(self, references: Sequence[Player]) -> None:
        """Widen the memory for these references. Call it before they are asked."""
        self._widen(sum(memory_size(player.policy) for player in references))

    def probabilities(
        self, references: Sequence[Player], batch: Observations, rows: Array, arena: Arena
    ) -> Array:
        """Each reference's probabilities under the batch's mask, as [rows, references, actions].

        A network gives its whole distribution. Any other Policy gives probability 1 to its action, and a
        masked action counts as the `noop` that the game would make of it.
        """
        result, start = np.zeros((len(rows), len(references), batch.action_mask.shape[1]), np.float32), 0
        for index, player in enumerate(references):
            policy = player.policy
            assert policy is not None
            end = start + memory_size(policy)
            own, every = replace(batch, memory=self.memory[rows, start:end]), np.arange(len(rows))
            if isinstance(policy, NetworkPolicy):
                result[:, index] = policy.probabilities(own)
            else:
                actions = ask(policy, own, player.name, lambda row: arena.game(rows[row]))
                result[every, index, np.where(batch.action_mask[every, actions], actions, NOOP)] = 1
            self.memory[rows, start:end], start = own.memory, end
        return result

    def turns(self, references: Sequence[Player], env: BatchEnv, out: Array) -> list[Call]:
        """Compiled turns that do what `probabilities` does for one row, into `out` [references, actions]."""
        sizes = [memory_size(player.policy) for player in references]
        return [
            turn_of(player.policy, env, self.memory, sum(sizes[:index]), probabilities=out[index, None])
            for index, player in enumerate(references)
        ]

    def restore(self, first_row: int, memory: Array) -> None:
        self._widen(memory.shape[1])
        self.memory[first_row : first_row + len(memory), : memory.shape[1]] = memory

    def _widen(self, width: int) -> None:
        if width > self.memory.shape[1]:
            self.memory = np.pad(self.memory, ((0, 0), (0, width - self.memory.shape[1])))
