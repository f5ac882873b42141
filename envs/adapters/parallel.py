"""The PettingZoo parallel env: one game of the batched env, as dicts by agent."""

import operator
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from ...bridge.arrays import Array
from ...bridge.engine import TICKS_PER_SECOND
from ...bridge.errors import InputError
from ..entities import ENTITY_FEATURES, MAX_ENTITIES
from ..opponents import opponent_name
from ..render import draw
from ..spec import FEATURE_LIMIT, Spec, find_spec, spec_of
from .infos import first_info, numeric_info, step_info
from .seating import AGENTS, Agent, ParallelConfig
from .single_game import SingleGame

Observation = dict[str, Array]
Infos = dict[Agent, dict[str, Any]]
RENDERING = {"render_modes": ["rgb_array"], "render_fps": TICKS_PER_SECOND}


class RedAlertEnv(ParallelEnv):  # type: ignore[misc]  # PettingZoo ships no types
    metadata: Mapping[str, Any] = {"name": "red_alert_v0", "is_parallelizable": True, **RENDERING}

    def __init__(self, **settings: Any) -> None:
        self.config = config = ParallelConfig.parse(settings)
        self.render_mode, spec = config.render_mode, find_spec(config.spec)
        self.possible_agents = config.agents
        self.agents: list[Agent] = []
        self.metadata = {**self.metadata, "name": f"red_alert_{spec.name}", "num_agents": len(config.agents)}
        self.observation_spaces = {
            agent: observation_space(spec, config.entities, config.observation_key) for agent in config.agents
        }
        self.action_spaces: dict[Agent, spaces.Discrete[np.int64]] = {
            agent: spaces.Discrete(len(spec.actions)) for agent in config.agents
        }
        specs = [spec_of(config.policies[agent]) if agent in config.policies else spec for agent in AGENTS]
        features = sum(len(each.features) for each in specs)
        self.state_space = spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, (features,), np.float32)
        self._names = {agent: opponent_name(each) for agent, each in settings.get("policies", {}).items()}
        self._game = SingleGame(config)
        self._seated = AGENTS
        self._rng: np.random.Generator | None = None
        self._fresh_copy = False

    @property
    def np_random(self) -> np.random.Generator:
        """Draws each game's seed, map and factions. `reset` seeds it."""
        if self._rng is None:
            self._rng = np.random.default_rng()
        return self._rng

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._rng, self._fresh_copy = generator, False

    def observation_space(self, agent: Agent) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: Agent) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[Agent, Observation], Infos]:
        # Vector envs are made of copies, which must not all play the same games.
        if seed is not None or self._fresh_copy:
            self.np_random = np.random.default_rng(seed)
        self.agents = []
        fixture, self._seated = self.config.draw_fixture(self.np_random, self._names)
        self._game.start(fixture)
        self.agents = list(self.possible_agents)
        infos: Infos = {
            agent: numeric_info(self._game, seat, False)
            if self.config.numeric_info
            else first_info(self._game, seat)
            for agent, seat in self._seats().items()
        }
        return self._observe(), infos

    def step(
        self, actions: Mapping[Agent, int]
    ) -> tuple[dict[Agent, Observation], dict[Agent, float], dict[Agent, bool], dict[Agent, bool], Infos]:
        if not self.agents:
            raise InputError("no game is running; call reset() first")
        if set(actions) != set(self.agents):
            raise InputError(f"step() needs one action for each of {self.agents}, but got {list(actions)}")
        env, seats, self._fresh_copy = self._game.env, self._seats(), False
        chosen = {seat: self._checked(agent, actions[agent]) for agent, seat in seats.items()}
        masked = {seat: not env.action_mask[0, seat, action] for seat, action in chosen.items()}
        self._game.step(chosen)
        if not env.running[0]:
            self.agents = []
        info = numeric_info if self.config.numeric_info else step_info
        return (
            self._observe(),
            {agent: float(env.reward[0, seat]) for agent, seat in seats.items()},
            dict.fromkeys(seats, bool(env.terminated[0])),
            dict.fromkeys(seats, bool(env.truncated[0])),
            {agent: info(self._game, seat, masked[seat]) for agent, seat in seats.items()},
        )

    def state(self) -> Array:
        """`player_0`'s features and then `player_1`'s, whoever plays them, for a centralised critic."""
        return self._game.features(*map(self._seated.index, AGENTS))

    def render(self) -> Array | None:
        if self.render_mode is None:
            return None
        engine = self._game.env.engine
        return draw(engine.load_map(self._game.fixture.game.map), engine.frames[0])

    def close(self) -> None:
        self._game.close()
        self.agents = []

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _fresh_copy=True)

    def __copy__(self) -> "RedAlertEnv":
        """Two envs cannot share a game."""
        return deepcopy(self)

    def _seats(self) -> dict[Agent, int]:
        return {agent: self._seated.index(agent) for agent in self.possible_agents}

    def _checked(self, agent: Agent, action: Any) -> int:
        space = self.action_spaces[agent]
        with suppress(TypeError):
            if not isinstance(action, bool | np.bool_) and 0 <= (number := operator.index(action)) < int(
                space.n
            ):
                return number
        raise InputError(f"{agent}'s action {action!r} is outside the action space, the integers of {space}")

    def _observe(self) -> dict[Agent, Observation]:
        env, observations = self._game.env, {}
        for agent, seat in self._seats().items():
            observations[agent] = {
                self.config.observation_key: env.observation[0, seat].copy(),
                "action_mask": env.action_mask[0, seat].astype(np.int8),
            }
            if self.config.entities:
                observations[agent]["entities"] = env.entities[0, seat].copy()
        return observations


def observation_space(spec: Spec, entities: bool, key: str = "observation") -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {
        key: spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, (len(spec.features),), np.float32),
        "action_mask": spaces.Box(0, 1, (len(spec.actions),), np.int8),
    }
    if entities:
        shape = (MAX_ENTITIES, len(ENTITY_FEATURES))
        parts["entities"] = spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, shape, np.float32)
    return spaces.Dict(parts)
