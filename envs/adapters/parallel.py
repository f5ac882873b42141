"""The PettingZoo parallel env: one game of the batched env, as dicts by agent."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ..batch import BatchEnv
from ..copying import CopiedDeeply
from ..opponents import opponent_name
from ..render import pause, render, render_metadata
from ..spec import FEATURE_LIMIT, find_spec, spec_of
from .infos import first_info, numeric_info, step_info
from .presentation import Observation
from .seating import AGENTS, Agent, ParallelConfig
from .single_game import SingleGame

Infos = dict[Agent, dict[str, Any]]


class RedAlertEnv(CopiedDeeply, ParallelEnv):  # type: ignore[misc]  # PettingZoo ships no types
    def __init__(self, **settings: Any) -> None:
        config = ParallelConfig.parse(settings)
        self.render_mode, spec = config.render_mode, find_spec(config.spec)
        self.config = config = config.for_specs([spec])
        self.possible_agents = config.agents
        self.agents: list[Agent] = []
        self.metadata: dict[str, Any] = render_metadata(config.decision_ticks) | {
            "name": f"red_alert_{spec.name}",
            "is_parallelizable": True,
            "num_agents": len(config.agents),
        }
        # PettingZoo's RecordVideo rounds the rate down, and fails at 0.
        if 0.5 <= self.metadata["render_fps"] < 1:
            self.metadata["render_fps"] = 1
        self.observation_spaces = {agent: config.observation_space(spec) for agent in config.agents}
        self.action_spaces: dict[Agent, spaces.Discrete[np.int64]] = {
            agent: spaces.Discrete(len(spec.actions)) for agent in config.agents
        }
        specs = [spec_of(config.policies[agent]) if agent in config.policies else spec for agent in AGENTS]
        features = sum(len(each.features) for each in specs)
        self.state_space = spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, (features,), np.float32)
        self._names = {agent: opponent_name(each) for agent, each in settings.get("policies", {}).items()}
        self._game = SingleGame(config)
        self._seated, self._actions = AGENTS, len(spec.actions)
        self._seats: dict[Agent, int] = {}
        """The seat of each agent whose actions the caller gives."""
        self._rng: np.random.Generator | None = None
        self.fresh_copy = False
        """This env is a copy, and has neither stepped nor been seeded since."""

    @property
    def np_random(self) -> np.random.Generator:
        """Draws each game's seed, map and factions. `reset` seeds it."""
        if self._rng is None:
            self._rng = np.random.default_rng()
        return self._rng

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._rng, self.fresh_copy = generator, False

    def observation_space(self, agent: Agent) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: Agent) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[Agent, Observation], Infos]:
        # Vector envs are made of copies, which must not all play the same games.
        if seed is not None or self.fresh_copy:
            self.np_random = np.random.default_rng(seed)
        self.agents = []
        fixture, self._seated = self.config.draw_fixture(self.np_random, self._names)
        self._game.start(fixture)
        self.agents = list(self.possible_agents)
        self._seats = {agent: self._seated.index(agent) for agent in self.agents}
        infos: Infos = {
            agent: numeric_info(self._game, seat, False)
            if self.config.numeric_info
            else first_info(self._game, seat)
            for agent, seat in self._seats.items()
        }
        return self._observe(self._game.env, infos), infos

    def step(
        self, actions: Mapping[Agent, int]
    ) -> tuple[dict[Agent, Observation], dict[Agent, float], dict[Agent, bool], dict[Agent, bool], Infos]:
        if not self.agents:
            # As in PettingZoo's own envs. SuperSuit's black_death_v3 needs this step to notice the end.
            if not actions and self._game.fixture:
                return {}, {}, {}, {}, {}
            raise InputError("no game is running; call reset() first")
        if self._seats.keys() != set(actions):
            raise InputError(f"step() needs one action for each of {self.agents}, but got {list(actions)}")
        game, seats, self.fresh_copy = self._game, self._seats, False
        env, masked, rewards, infos = game.env, {}, {}, {}
        for agent, seat in seats.items():
            env.chosen[0, seat] = action = self.checked(agent, actions[agent])
            masked[seat] = not env.action_mask.item(0, seat, action)
        if ended := game.step():
            self.agents = []
        for agent, seat in seats.items():
            rewards[agent] = env.reward.item(0, seat)
            infos[agent] = (
                numeric_info(game, seat, masked[seat])
                if self.config.numeric_info
                else step_info(env, seat, masked[seat])
            )
        terminated = dict.fromkeys(seats, ended and env.terminated.item())
        truncated = dict.fromkeys(seats, ended and env.truncated.item())
        return self._observe(env, infos), rewards, terminated, truncated, infos

    def state(self) -> Array:
        """`player_0`'s features and then `player_1`'s, whoever plays them, for a centralised critic."""
        return self._game.features(*map(self._seated.index, AGENTS))

    def action_mask(self, agent: Agent) -> Array:
        """Whether each action is legal for that agent now."""
        mask: Array = self._game.env.action_mask[0, self._seated.index(agent)].copy()
        return mask

    def checked(self, agent: Agent, action: Any) -> int:
        """The action as an `int`. It raises InputError for anything outside the action space."""
        try:
            number = -1 if type(action) in (bool, np.bool_) else operator.index(action)
        except TypeError:
            number = -1
        if 0 <= number < self._actions:
            return number
        space = self.action_spaces[agent]
        raise InputError(f"{agent}'s action {action!r} is outside the action space, the integers of {space}")

    def render(self) -> Array | str | None:
        if self.render_mode is None:
            return None
        engine = self._game.env.engine
        return render(self.render_mode, engine.load_map(self._game.fixture.game.map), engine.frames[0])

    def close(self) -> None:
        self._game.close()
        self.agents = []

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, fresh_copy=True)

    def _observe(self, env: BatchEnv, infos: Infos) -> dict[Agent, Observation]:
        """Observe, put a flat env's masks in `infos`, and render in the mode `human`."""
        config, observations = self.config, {}
        for agent, seat in self._seats.items():
            mask = env.action_mask[0, seat].astype(np.int8)
            views = {name: array[0, seat].copy() for name, array in env.views.items()}
            observations[agent] = config.observation(env.observation[0, seat].copy(), mask, views)
            if config.flat:
                infos[agent]["action_mask"] = mask
        if self.render_mode == "human":
            self.render()
            pause(self.metadata["render_fps"])
        return observations
