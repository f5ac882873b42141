"""Many games as one Gymnasium vector env, which starts new games by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from ..bridge.arrays import Array
from ..bridge.errors import InputError
from .adapters.presentation import Observation, Presentation
from .arena import Arena, Fixture, by_seat
from .batch import BatchEnv
from .copying import CopiedDeeply, Packed, pack, unpack
from .opponents import Opponent, opponent_name, seat_opponent
from .render import pause, render, render_metadata
from .rewards import Reward
from .spec import DEFAULT_SPEC, Spec, find_spec
from .turns import by_row

__all__ = ["VectorEnv"]

SELF = "self"


class _VectorConfig(Presentation):
    autoreset_mode: AutoresetMode = AutoresetMode.SAME_STEP


class VectorEnv(CopiedDeeply, gymnasium.vector.VectorEnv[Observation, Any, Any]):
    """`VectorEnv(64, ["bot:blitz", "champion"], spec="v1")`. Each game draws an opponent and a spawn.

    With `opponents="self"` the caller plays both seats: rows `2 * game` and `2 * game + 1`.

    The `info` of a step that ends a game has `final_info`, with the row's `outcome`, `score`, `ticks` and
    `opponent`, an index into `opponents`. Unless `autoreset_mode` says otherwise, that step returns the next
    game's first observation, and `info` has the last one as `final_obs`.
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
        listed = (
            [opponents] if isinstance(opponents, str) or not isinstance(opponents, Sequence) else opponents
        )
        if not listed:
            raise InputError("a VectorEnv needs at least one opponent")
        self._seats = 2 if SELF in listed else 1
        """The number of rows that the caller plays in each game."""
        if self._seats == 2 and len(listed) > 1:
            raise InputError(f"{SELF!r} gives each game two rows, so it cannot be mixed with other opponents")
        self._opponents = [seat_opponent(each) for each in listed if each != SELF]
        self._names = [opponent_name(each) for each in listed]
        self._config = config = _VectorConfig.parse(settings).for_specs([find_spec(spec)])
        env = BatchEnv(config.batch_config(), num_envs, workers, spec=spec, reward=reward)
        self._arena = Arena(env)
        self.num_envs, self.render_mode = self._seats * env.slots, config.render_mode
        self.metadata = render_metadata(config.decision_ticks) | {"autoreset_mode": config.autoreset_mode}
        self.single_observation_space = config.observation_space(env.spec)
        self.single_action_space = gymnasium.spaces.Discrete(len(env.spec.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._shown = [by_row(getattr(env, name)) for name in ("observation", "action_mask", *env.views)]
        """The arrays that make up an observation, by the Arena's row."""
        self._rows = np.arange(self.num_envs)
        """The Arena's row, `2 * slot + seat`, for each of the caller's rows."""
        self._met = np.zeros(env.slots, np.int64)
        """The index of each game's opponent."""
        self._started = False

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options["reset_mask"]` limits it to some rows' games. A list of seeds has one for each row."""
        slots = self._slots_to_reset(options or {})
        if isinstance(seed, Sequence) and len(seed) != self.num_envs:
            raise InputError(f"a list of seeds needs one for each of {self.num_envs} rows, not {len(seed)}")
        if not isinstance(seed, Sequence):
            super().reset(seed=seed)
        self._started = False
        for slot in slots:
            if isinstance(seed, Sequence):
                super().reset(seed=seed[slot * self._seats])
            self._start(slot)
        self._started = True
        info: dict[str, Any] = {}
        return self._observe(info), info

    def step(self, actions: ArrayLike) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        arena, env, chosen = self._arena, self._arena.env, np.asarray(actions)
        mode = self._config.autoreset_mode
        self._need_games()
        if chosen.shape != (self.num_envs,) or chosen.dtype.kind not in "iu":
            raise InputError(f"actions must be {self.num_envs} integers, not {chosen.dtype} {chosen.shape}")
        waiting = (~env.running).nonzero()[0].tolist()
        if waiting and mode is not AutoresetMode.NEXT_STEP:
            raise InputError(f"game {waiting[0]} has ended; call reset(options={{'reset_mask': ...}}) first")
        arena.actions.put(self._rows, chosen)
        finished, rewards = arena.step(), env.reward.take(self._rows)
        for slot in waiting:
            self._start(slot)
        terminated, truncated = env.terminated.repeat(self._seats), env.truncated.repeat(self._seats)
        info: dict[str, Any] = {}
        for slot in finished:
            self._describe_ending(slot, info)
            if mode is AutoresetMode.SAME_STEP:
                self._start(slot)
        return self._observe(info), rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        """[row, action]: whether each action is legal now."""
        self._need_games()
        return by_row(self._arena.env.action_mask).take(self._rows, axis=0)

    def render(self) -> Any:
        """A picture for each row. The mode `human` shows the first game in the terminal."""
        mode, engine = self._config.render_mode, self._arena.env.engine
        if mode is None:
            return None
        self._need_games()
        pictures = tuple(
            render(mode, engine.load_map(self._arena.game(row).map), engine.frames[row // 2])
            for row in self._rows[: 1 if mode == "human" else None].tolist()
        )
        return None if mode == "human" else pictures

    def close_extras(self, **_: Any) -> None:
        # Gymnasium also calls this for an env whose settings were refused.
        if hasattr(self, "_arena"):
            self._arena.env.close()

    def __getstate__(self) -> Packed:
        return pack(vars(self), self)

    def __setstate__(self, state: Packed) -> None:
        vars(self).update(unpack(state))

    def _need_games(self) -> None:
        if not self._started:
            raise InputError("no game is running; call reset() first")

    def _slots_to_reset(self, options: Mapping[str, Any]) -> list[int]:
        mask = np.asarray(options.get("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} {mask.shape}")
        games = mask.reshape(-1, self._seats)
        if (games != games[:, :1]).any():
            raise InputError("reset_mask must be the same for both rows of a game")
        if not (self._started or mask.all()):
            raise InputError("the first reset must start every game, so it cannot have a partial reset_mask")
        slots: list[int] = np.flatnonzero(games[:, 0]).tolist()
        return slots

    def _start(self, slot: int) -> None:
        game = self._config.draw_game(self.np_random)
        if not self._opponents:
            self._arena.start(slot, Fixture(game, (None, None)))
            return
        seat, met = self.np_random.integers((2, len(self._opponents))).tolist()
        (policy, stock_bot), (own, other) = self._opponents[met], by_seat(seat, *game.seats)
        game = replace(game, seats=by_seat(seat, own, replace(other, stock_bot=stock_bot)))
        names = by_seat(seat, None, self._names[met])
        self._arena.start(slot, Fixture(game, by_seat(seat, None, policy), names=names))
        self._rows[slot], self._met[slot] = 2 * slot + seat, met

    def _describe_ending(self, slot: int, info: dict[str, Any]) -> None:
        result = self._arena.env.result(slot)
        for row in range(slot * self._seats, (slot + 1) * self._seats):
            outcome = result.outcomes[self._rows[row] % 2]
            ending = {
                **({} if self._config.numeric_info else {"outcome": outcome.value}),
                "score": np.nan if outcome.score is None else outcome.score,
                "ticks": result.ticks,
                "opponent": int(self._met[slot]),
            }
            self._add_info(info, {"final_info": ending}, row)
            if self._config.autoreset_mode is AutoresetMode.SAME_STEP:
                features, masks, views = self._parts(self._rows[row : row + 1])
                last = self._config.observation(
                    features[0], masks[0], {name: array[0] for name, array in views.items()}
                )
                self._add_info(info, {"final_obs": last}, row)

    def _parts(self, rows: Array) -> tuple[Array, Array, dict[str, Array]]:
        """Copies of the features, masks and views of those rows of the Arena."""
        features, masks, *views = [array.take(rows, axis=0) for array in self._shown]
        return features, masks.view(np.int8), dict(zip(self._arena.env.views, views, strict=True))

    def _observe(self, info: dict[str, Any]) -> Observation:
        """Observe, put a flat env's masks in `info`, and render in the mode `human`."""
        features, masks, views = self._parts(self._rows)
        if self._config.flat:
            info |= {"action_mask": masks, "_action_mask": np.ones(self.num_envs, np.bool_)}
        if self.render_mode == "human":
            self.render()
            pause(self.metadata["render_fps"])
        return self._config.observation(features, masks, views)
