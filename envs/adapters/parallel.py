"""The PettingZoo parallel env: one game of the batched env, as dicts by agent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from pettingzoo import ParallelEnv

from ...bridge.arrays import Array
from ...bridge.engine import TICKS_PER_SECOND
from ...bridge.errors import InputError
from ..arena import Arena
from ..batch import BatchEnv
from ..entities import ENTITY_FEATURES, MAX_ENTITIES
from ..render import draw
from ..results import GameResult
from ..rewards.shaping import COMPONENTS
from ..spec import FEATURE_LIMIT, Spec, find_spec
from .seating import Agent, ParallelConfig

Observation = dict[str, Array]
Infos = dict[Agent, dict[str, Any]]
RENDERING = {"render_modes": ["rgb_array"], "render_fps": TICKS_PER_SECOND}


class RedAlertEnv(ParallelEnv, EzPickle):  # type: ignore[misc]  # PettingZoo ships no types
    metadata: Mapping[str, Any] = {"name": "red_alert_v0", "is_parallelizable": True, **RENDERING}

    def __init__(self, **settings: Any) -> None:
        EzPickle.__init__(self, **settings)
        self.config = ParallelConfig.parse(settings)
        self.render_mode, self._spec = self.config.render_mode, find_spec(self.config.spec)
        self.metadata = {**self.metadata, "name": f"red_alert_{self._spec.name}"}
        self.possible_agents = self.config.agents
        self.agents: list[Agent] = []
        self.observation_spaces = {
            agent: observation_space(self._spec, self.config.entities) for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(len(self._spec.actions)) for agent in self.possible_agents
        }
        # Both wait for the first reset: wrappers copy envs that they never play, and copies must differ.
        self._arena: Arena | None = None
        self._rng: np.random.Generator | None = None

    def observation_space(self, agent: Agent) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: Agent) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[Agent, Observation], Infos]:
        if seed is not None or self._rng is None:
            self._rng = np.random.default_rng(seed)
        if self._arena is None:
            self._arena = Arena(BatchEnv(self.config, slots=1, spec=self._spec))
        fixture, seated = self.config.draw_fixture(self._rng)
        self._arena.start(0, fixture)
        self._map, self._seats = (
            fixture.game.map,
            {agent: seated.index(agent) for agent in self.possible_agents},
        )
        self.agents = list(self.possible_agents)
        # These keys differ from a final step's, which SuperSuit's automatic reset would otherwise overwrite.
        infos: Infos = {
            agent: {"map": self._map, "seed": fixture.game.seed, "seat": seat}
            for agent, seat in self._seats.items()
        }
        return self._observe(self._arena.env), infos

    def step(
        self, actions: Mapping[Agent, int]
    ) -> tuple[dict[Agent, Observation], dict[Agent, float], dict[Agent, bool], dict[Agent, bool], Infos]:
        if self._arena is None or not self.agents:
            raise InputError("no game is running; call reset() first")
        self._check(actions)
        env = self._arena.env
        infos: Infos = {}
        for agent, seat in self._seats.items():
            self._arena.actions[0, seat] = actions[agent]
            infos[agent] = {"masked": not env.action_mask[0, seat, actions[agent]]}
        if self._arena.step():
            result, self.agents = env.result(0), []
            infos = {agent: infos[agent] | _ending(result, seat) for agent, seat in self._seats.items()}
        for agent, seat in self._seats.items():
            infos[agent].update(zip(COMPONENTS, env.potentials[0, seat].tolist(), strict=True))
        return (
            self._observe(env),
            {agent: float(env.reward[0, seat]) for agent, seat in self._seats.items()},
            dict.fromkeys(self._seats, bool(env.terminated[0])),
            dict.fromkeys(self._seats, bool(env.truncated[0])),
            infos,
        )

    def render(self) -> Array | None:
        if self.render_mode is None:
            return None
        if self._arena is None:
            raise InputError("there is nothing to draw yet; call reset() first")
        engine = self._arena.env.engine
        return draw(engine.load_map(self._map), engine.frames[0])

    def close(self) -> None:
        if self._arena is not None:
            self._arena.env.close()
        self._arena, self.agents = None, []

    def _check(self, actions: Mapping[Agent, int]) -> None:
        if set(actions) != set(self.agents):
            raise InputError(f"step() needs one action for each of {self.agents}, but got {list(actions)}")
        for agent, action in actions.items():
            if not (space := self.action_spaces[agent]).contains(action):
                raise InputError(f"{agent}'s action {action!r} is outside the action space, {space}")

    def _observe(self, env: BatchEnv) -> dict[Agent, Observation]:
        observations = {}
        for agent, seat in self._seats.items():
            observations[agent] = {
                "observation": env.observation[0, seat].copy(),
                "action_mask": env.action_mask[0, seat].astype(np.int8),
            }
            if self.config.entities:
                observations[agent]["entities"] = env.entities[0, seat].copy()
        return observations


def observation_space(spec: Spec, entities: bool) -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {
        "observation": spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, (len(spec.features),), np.float32),
        "action_mask": spaces.Box(0, 1, (len(spec.actions),), np.int8),
    }
    if entities:
        shape = (MAX_ENTITIES, len(ENTITY_FEATURES))
        parts["entities"] = spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, shape, np.float32)
    return spaces.Dict(parts)


def _ending(result: GameResult, seat: int) -> dict[str, Any]:
    return {
        "engine": result.engine,
        "outcome": result.outcomes[seat].value,
        "ticks": result.ticks,
        "digest": result.digest,
        "measures": result.measures[seat],
        "error": result.error,
    }
