"""Many games against given opponents as one Gymnasium vector env, which starts new games by itself."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from ..bridge.arrays import Array
from ..bridge.errors import InputError
from .adapters.parallel import observation_space
from .arena import Arena, Fixture, by_seat
from .batch import BatchEnv
from .config import EnvConfig
from .opponents import Opponent, seat_opponent
from .rewards import Reward
from .spec import DEFAULT_SPEC, Spec

__all__ = ["VectorEnv"]

Observation = dict[str, Array]


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Any, Any]):
    """`VectorEnv(64, ["bot:rush", "champion"])`. Each game draws its opponent, and the caller's spawn.

    A step that ends a game returns the next game's first observation. Its `info` then has `final_obs`, and
    `final_info` with the game's `outcome`, `score`, `ticks` and `opponent`, an index into `opponents`.
    The other keywords are keys of EnvConfig.
    """

    def __init__(
        self,
        num_envs: int,
        opponents: Opponent | Sequence[Opponent],
        workers: int = 1,
        spec: Spec | str = DEFAULT_SPEC,
        reward: Reward | None = None,
        **settings: Any,
    ) -> None:
        if isinstance(opponents, str) or not isinstance(opponents, Sequence):
            opponents = [opponents]
        self._opponents = [seat_opponent(each) for each in opponents]
        if not self._opponents:
            raise InputError("a VectorEnv needs at least one opponent")
        config = EnvConfig.parse(settings)
        self._entities = config.entities
        if any(getattr(policy, "needs_entities", False) for policy, _ in self._opponents):
            config = config.model_copy(update={"entities": True})
        self._arena = Arena(BatchEnv(config, num_envs, workers, spec=spec, reward=reward))
        self.num_envs, self.metadata = num_envs, {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}
        self.single_observation_space = observation_space(self._arena.env.spec, self._entities)
        self.single_action_space = gymnasium.spaces.Discrete(len(self._arena.env.spec.actions))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._rows, self._met = np.zeros((2, num_envs), np.int64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        for slot in range(self.num_envs):
            self._start(slot)
        return self._observe(self._rows), {}

    def step(self, actions: ArrayLike) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        arena, env, chosen = self._arena, self._arena.env, np.asarray(actions)
        if not env.running.all():
            raise InputError("no game is running; call reset() first")
        if chosen.shape != (self.num_envs,) or chosen.dtype.kind not in "iu":
            raise InputError(f"actions must be {self.num_envs} integers, not {chosen.dtype} {chosen.shape}")
        arena.actions.put(self._rows, chosen)
        finished = arena.step()
        outputs = env.reward.take(self._rows), env.terminated.copy(), env.truncated.copy()
        info: dict[str, Any] = {}
        for slot in finished:
            result, last = env.result(slot), self._observe(self._rows[slot : slot + 1])
            outcome = result.outcomes[self._rows[slot] % 2]
            ending = {
                "outcome": outcome.value,
                "score": np.nan if outcome.score is None else outcome.score,
                "ticks": result.ticks,
                "opponent": int(self._met[slot]),
            }
            final = {"final_obs": {key: part[0] for key, part in last.items()}, "final_info": ending}
            info = self._add_info(info, final, slot)
            self._start(slot)
        return self._observe(self._rows), *outputs, info

    def close_extras(self, **_: Any) -> None:
        # Gymnasium also calls this for an env whose settings were refused.
        if hasattr(self, "_arena"):
            self._arena.env.close()

    def _start(self, slot: int) -> None:
        game = self._arena.env.config.draw_game(self.np_random)
        seat, self._met[slot] = self.np_random.integers((2, len(self._opponents))).tolist()
        (policy, stock_bot), (own, other) = self._opponents[self._met[slot]], by_seat(seat, *game.seats)
        game = replace(game, seats=by_seat(seat, own, replace(other, stock_bot=stock_bot)))
        self._arena.start(slot, Fixture(game, by_seat(seat, None, policy)))
        self._rows[slot] = 2 * slot + seat

    def _observe(self, rows: Array) -> Observation:
        seen = self._arena.observations(rows)
        observation: Observation = {
            "observation": seen.observation,
            "action_mask": seen.action_mask.view(np.int8),
        }
        if self._entities and seen.entities is not None:
            observation["entities"] = seen.entities
        return observation
