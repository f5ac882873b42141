"""Holds a rollout while it is played, and then works out its rewards, all at once.

A *cell* is one step of one slot, numbered `slot * steps + step`. A *place* is `2 * cell + seat`.
"""

from collections.abc import Mapping

import numpy as np

from ...bridge.arrays import Array
from ...envs.batch import BatchEnv
from ...envs.rewards.reward import Standing, potential_of
from ...envs.rewards.shaping import shaping_reward
from .learners_turn import LearnersTurn
from .rollout import ActorConfig, Rollout, TrainingGame
from .tape import Tape

_CHUNK = 2048


class Buffer:
    def __init__(
        self, env: BatchEnv, setup: ActorConfig, steps: int, turn: LearnersTurn, seats: Mapping[str, Array]
    ) -> None:
        """`seats` holds `learning` and `game`, each as [slot, seat]."""
        self._env, self._setup, self._steps, self._memory = env, setup, steps, turn.memory.copy()
        self._judged = list(env.standing.arrays) if setup.reward else ["potentials"]
        """The arrays that the reward reads."""
        seen = {name: env.standing.arrays[name] for name in (*self._judged, "observation")}
        self._seen = seen | {"action_mask": env.action_mask, **env.views}
        chosen = [each.reshape(env.action_mask.shape) for each in (turn.probabilities, *turn.references)]
        self._policies = [f"probabilities {index}" for index in range(len(chosen))]
        choices = {"action": env.chosen, **dict(zip(self._policies, chosen, strict=True))}
        self.tape = Tape({**self._seen, **choices, **seats}, steps)
        self._prizes = np.zeros((env.slots * steps, 2), np.float32)
        self._terminated = np.zeros(env.slots * steps, np.bool_)
        self._finals: list[tuple[Array, dict[str, Array]]] = []

    def end(self, slots: Array, terminated: bool = False, prizes: Array | float = 0) -> None:
        """End those slots' trajectories with what their seats see now, before they are given new games."""
        cells = slots * self._steps + self.tape.steps[slots] - 1
        self._terminated[cells], self._prizes[cells] = terminated, prizes
        self._finals.append((cells, {name: each[slots] for name, each in self._seen.items()}))

    def drop(self, slot: int) -> None:
        """Leave out all that a slot has played."""
        self.tape.arrays["learning"][slot] = False

    def rollout(self, first_env: int, games: tuple[TrainingGame, ...], shaping_scale: float) -> Rollout:
        played = np.arange(self._steps) < self.tape.steps[:, None]
        by_cell = {name: _merged(each) for name, each in self.tape.arrays.items()}
        ends = np.concatenate([cells for cells, _ in self._finals])
        finals = {name: np.concatenate([seen[name] for _, seen in self._finals]) for name in self._seen}
        final_of = np.full(len(self._terminated), -1)
        final_of[ends] = np.arange(len(ends))

        slot, seat, step = np.nonzero(self.tape.arrays["learning"].transpose(0, 2, 1) & played[:, None])
        cells = slot * self._steps + step
        places, terminated = 2 * cells + seat, self._terminated[cells]
        truncated = (final_of[cells] >= 0) & ~terminated
        final_places, firsts = (2 * final_of[cells] + seat)[truncated], np.roll(terminated | truncated, 1)
        action = _at(by_cell["action"], places)
        references = np.empty((len(places), len(self._policies) - 1, len(self._env.spec.actions)), np.float32)
        for index, name in enumerate(self._policies[1:]):
            references[:, index] = _at(by_cell[name], places)
        return Rollout(
            observation=self._beside((by_cell["observation"], places)),
            views={name: self._beside((by_cell[name], places)) for name in self._env.views},
            action_mask=self._beside((by_cell["action_mask"], places)),
            game=_at(by_cell["game"], places),
            action=action,
            probability=_merged(by_cell[self._policies[0]])[places, action],
            reference_probabilities=references,
            reward=_at(self._rewards(np.flatnonzero(played), by_cell, ends, finals, shaping_scale), places),
            terminated=terminated,
            truncated=truncated,
            env=first_env + slot,
            seat=seat,
            memory=self._memory[(2 * slot + seat)[firsts]] * (step[firsts] == 0)[:, None],
            final_observation=_at(finals["observation"], final_places),
            final_views={name: _at(finals[name], final_places) for name in self._env.views},
            final_mask=_at(finals["action_mask"], final_places),
            games=games,
            privileged=self._privileged(by_cell, places),
            final_privileged=self._privileged(finals, final_places),
        )

    def _rewards(
        self,
        cells: Array,
        by_cell: Mapping[str, Array],
        ends: Array,
        finals: Mapping[str, Array],
        scale: float,
    ) -> Array:
        """[cell, seat]. The reward is asked once for the played `cells`, and once for the `finals`."""
        shaping, spec = self._setup.config.shaping, self._env.spec
        reward, before = self._setup.reward or shaping, np.zeros_like(self._prizes)
        every = len(cells) == len(before)
        seen = {name: by_cell[name] if every else by_cell[name].take(cells, axis=0) for name in self._judged}
        before[cells] = potential_of(reward, Standing(spec, seen))
        after = np.roll(before, -1, axis=0)
        after[ends] = potential_of(reward, Standing(spec, finals))
        cleared = self._terminated & (not shaping.keep_at_end)
        rewards: Array = scale * shaping_reward(before, after, cleared, shaping.discount) + self._prizes
        return rewards

    def _privileged(self, seen: Mapping[str, Array], places: Array) -> Array:
        if not self._setup.both_sides:
            return np.zeros((len(places), 0), np.float32)
        parts = (("observation", places ^ 1), ("potentials", places), ("potentials", places ^ 1))
        return self._beside(*((seen[name], where) for name, where in parts))

    def _beside(self, *parts: tuple[Array, Array]) -> Array:
        """`_at` for each array and its places, side by side. It is shared among the env's threads."""
        (first, places), *others = parts
        shape = (sum(each.shape[2] for each, _ in parts),) if others else first.shape[2:]
        result = np.empty((len(places), *shape), first.dtype)

        def copy(start: int) -> None:
            rows = [_at(each, where[start : start + _CHUNK]) for each, where in parts]
            np.concatenate(rows, axis=-1, out=result[start : start + _CHUNK])

        self._env.threads.map(copy, range(0, len(places) * bool(result.size), _CHUNK))
        return result


def _merged(array: Array) -> Array:
    """The array with its first two axes as one."""
    return array.reshape(array.shape[0] * array.shape[1], *array.shape[2:])


def _at(by_cell: Array, places: Array) -> Array:
    """Unlike indexing, `take` copies whole rows and releases the GIL."""
    return _merged(by_cell).take(places, axis=0)
