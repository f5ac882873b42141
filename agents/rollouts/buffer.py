"""Holding a rollout as [row, step] while it is played. A seat's row is `2 * slot + seat`."""

import numpy as np

from ...bridge.arrays import Array
from ...envs.batch import BatchEnv
from ...envs.policy import Observations
from .rollout import Rollout, TrainingGame


class Buffer:
    def __init__(
        self,
        env: BatchEnv,
        steps: int,
        references: int,
        entities: bool,
        memory: Array,
        both_sides: bool = False,
    ) -> None:
        """`memory` holds the policy's memory for each row before the first step."""
        self._env, self._memory, shape = env, memory.copy(), (2 * env.slots, steps)
        self.steps = steps
        self._entity_rows, actions = env.entities.shape[2] * entities, env.action_mask.shape[2]
        self._privileged_width = (env.observation.shape[2] + 2 * env.potentials.shape[2]) * both_sides
        self._arrays: dict[str, Array] = {
            "observation": np.empty((*shape, env.observation.shape[2]), np.float32),
            "entities": np.empty((*shape, self._entity_rows, env.entities.shape[3]), np.float32),
            "action_mask": np.empty((*shape, actions), np.bool_),
            "privileged": np.empty((*shape, self._privileged_width), np.float32),
            "action": np.empty(shape, np.int64),
            "probability": np.empty(shape, np.float32),
            "reference_probabilities": np.empty((*shape, references, actions), np.float32),
        }
        self.reward, self.game = np.empty(shape, np.float32), np.empty((env.slots, steps), np.int64)
        self._used, self.terminated, self._truncated = np.zeros((3, *shape), np.bool_)
        self._finals: dict[tuple[int, int], tuple[Array, ...]] = {}

    def add(
        self,
        step: int,
        rows: Array,
        batch: Observations,
        actions: Array,
        probabilities: Array,
        references: Array,
    ) -> None:
        entities = batch.entities if self._entity_rows else 0
        chosen = probabilities[np.arange(len(rows)), actions]
        values = (
            batch.observation,
            entities,
            batch.action_mask,
            self._privileged(rows),
            actions,
            chosen,
            references,
        )
        for array, value in zip(self._arrays.values(), values, strict=True):
            array[rows, step] = value
        self._used[rows, step] = True

    def columns(self) -> list[Array]:
        """The arrays that `add` writes, but for the entities, so that a kernel can write them instead."""
        return [*(array for name, array in self._arrays.items() if name != "entities"), self._used]

    def truncate(self, row: int, step: int) -> None:
        """End a trajectory with what its seat sees now, before the slot is given a new game."""
        env, seat = self._env, divmod(row, 2)
        self._truncated[row, step] = True
        self._finals[row, step] = (
            env.observation[seat].copy(),
            env.entities[seat][: self._entity_rows].copy(),
            env.action_mask[seat].copy(),
            self._privileged(np.array([row]))[0],
        )

    def drop(self, row: int) -> None:
        """Leave out all that a row has played."""
        self._used[row] = False

    def rollout(self, first_env: int, games: tuple[TrainingGame, ...]) -> Rollout:
        used, finals = self._used, [self._finals[key] for key in sorted(self._finals)]
        final_observation, final_entities, final_mask, final_privileged = (
            np.array([final[part] for final in finals], like.dtype).reshape(len(finals), *like.shape[2:])
            for part, like in enumerate(list(self._arrays.values())[:4])
        )
        (rows, steps), terminated, truncated = np.nonzero(used), self.terminated[used], self._truncated[used]
        firsts = np.roll(terminated | truncated, 1)
        places = np.flatnonzero(used)  # unlike a mask, `take` copies whole rows and releases the GIL
        kept = {
            name: array.reshape(used.size, *array.shape[2:]).take(places, axis=0)
            for name, array in self._arrays.items()
        }
        return Rollout(
            **kept,
            reward=self.reward[used],
            terminated=terminated,
            truncated=truncated,
            env=first_env + rows // 2,
            seat=rows % 2,
            game=self.game[rows // 2, steps],
            memory=self._memory[rows[firsts]] * (steps[firsts] == 0)[:, None],
            final_observation=final_observation,
            final_entities=final_entities,
            final_mask=final_mask,
            games=games,
            final_privileged=final_privileged,
        )

    def _privileged(self, rows: Array) -> Array:
        if not self._privileged_width:
            return np.zeros((len(rows), 0), np.float32)
        env, (slots, seats) = self._env, np.divmod(rows, 2)
        others = slots, 1 - seats
        return np.hstack((env.observation[others], env.potentials[slots, seats], env.potentials[others]))
