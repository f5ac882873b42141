"""Red Alert as a PettingZoo parallel env. docs/env.md describes it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from pettingzoo import ParallelEnv
from pydantic import field_validator, model_validator

from ..bridge.engine import STOCK_BOTS, TICKS_PER_SECOND, Game, Seat, check_handicap
from ..bridge.errors import InputError, unknown
from ..bridge.kernels import Array
from ..bridge.units import Faction
from .actions import ACTIONS
from .batch import BatchEnv
from .config import EnvConfig
from .features import ENTITY_FEATURES, FEATURE_LIMIT, FEATURES, MAX_ENTITIES
from .goals import Goal, parse_goal
from .render import draw
from .results import Outcome
from .rewards import COMPONENTS

__all__ = ["parallel_env"]

Agent = Literal["player_0", "player_1"]
AGENTS: tuple[Agent, Agent] = ("player_0", "player_1")
Observation = dict[str, Array]


class ParallelConfig(EnvConfig):
    """EnvConfig, and what may be fixed for each seat."""

    factions: Mapping[Agent, Literal["allies", "soviet"]] = {}
    handicaps: Mapping[Agent, int] = {}
    stock_bots: Mapping[Agent, str] = {}
    goals: Mapping[Agent, Goal] = {}
    render_mode: Literal["rgb_array"] | None = None

    @field_validator("goals", mode="before")
    @classmethod
    def _goals_by_name(cls, goals: object) -> object:
        if not isinstance(goals, Mapping):
            return goals
        return {agent: parse_goal(goal) if isinstance(goal, str) else goal for agent, goal in goals.items()}

    @model_validator(mode="after")
    def _seats_can_be_played(self) -> Self:
        for handicap in self.handicaps.values():
            check_handicap(handicap)
        for name in self.stock_bots.values():
            if name not in STOCK_BOTS:
                raise unknown("stock bot", name, STOCK_BOTS)
        if self.stock_bots and self.engine != "openra":
            raise ValueError("stock_bots are OpenRA's own, and need engine='openra'")
        if len(self.stock_bots) == len(AGENTS):
            raise ValueError("stock_bots must leave one seat to an agent")
        return self

    def draw_game(self, rng: np.random.Generator) -> Game:
        game = super().draw_game(rng)
        first, second = (
            Seat(
                Faction[self.factions.get(agent, seat.faction.name).upper()],
                self.handicaps.get(agent, 0),
                self.stock_bots.get(agent),
            )
            for agent, seat in zip(AGENTS, game.seats, strict=True)
        )
        return replace(game, seats=(first, second))


class RedAlertEnv(ParallelEnv, EzPickle):  # type: ignore[misc]  # PettingZoo ships no types
    metadata: ClassVar[dict[str, Any]] = {
        "name": "red_alert_v0",
        "render_modes": ["rgb_array"],
        "render_fps": TICKS_PER_SECOND,
        "is_parallelizable": True,
    }

    def __init__(self, **settings: Any) -> None:
        EzPickle.__init__(self, **settings)
        self.config = ParallelConfig.parse(settings)
        self.render_mode = self.config.render_mode
        self.possible_agents = [agent for agent in AGENTS if agent not in self.config.stock_bots]
        self.agents: list[Agent] = []
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        # Both wait for the first reset: wrappers copy envs that they never play, and copies must not share an RNG.
        self._env: BatchEnv | None = None
        self._rng: np.random.Generator | None = None

    def observation_space(self, agent: Agent) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: Agent) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[Agent, Observation], dict[Agent, dict[str, Any]]]:
        if seed is not None or self._rng is None:
            self._rng = np.random.default_rng(seed)
        self._env = self._env or BatchEnv(self.config, slots=1)
        self._game = self.config.draw_game(self._rng)
        self._env.start(0, self._game, (self.config.goals.get(AGENTS[0]), self.config.goals.get(AGENTS[1])))
        self.agents = list(self.possible_agents)
        # These keys differ from a final step's, which SuperSuit's automatic reset would otherwise overwrite.
        infos = {agent: {"map": self._game.map, "seed": self._game.seed} for agent in self.agents}
        return self._observe(self._env), infos

    def step(
        self, actions: Mapping[Agent, int]
    ) -> tuple[
        dict[Agent, Observation],
        dict[Agent, float],
        dict[Agent, bool],
        dict[Agent, bool],
        dict[Agent, dict[str, Any]],
    ]:
        env, agents = self._env, self.agents
        if env is None or not agents:
            raise InputError("no game is running; call reset() first")
        chosen = self._by_seat(actions)
        legal = env.action_mask[0, (0, 1), chosen]
        finished = env.step([chosen])
        observations, result = self._observe(env), env.result(0) if finished else None
        rewards, infos = {}, {}
        for agent in agents:
            seat = AGENTS.index(agent)
            rewards[agent] = float(env.reward[0, seat])
            infos[agent] = {
                "masked": not legal[seat],
                **dict(zip(COMPONENTS, env.potentials[0, seat].tolist(), strict=True)),
            }
            if result:
                infos[agent] |= {
                    "outcome": result.outcomes[seat].value,
                    "ticks": result.ticks,
                    "digest": result.digest,
                }
                infos[agent] |= {"engine": result.engine, "measures": result.measures[seat]}
                if result.outcomes[seat] is Outcome.FAILED:
                    infos[agent]["error"] = result.error
        if finished:
            self.agents = []
        terminations, truncations = (
            dict.fromkeys(agents, bool(flags[0])) for flags in (env.terminated, env.truncated)
        )
        return observations, rewards, terminations, truncations, infos

    def render(self) -> Array | None:
        if self.render_mode is None:
            return None
        if self._env is None:
            raise InputError("there is nothing to draw yet; call reset() first")
        return draw(self._env.engine.load_map(self._game.map), self._env.engine.frames[0])

    def close(self) -> None:
        if self._env is not None:
            self._env.close()
        self._env, self.agents = None, []

    def _new_observation_space(self) -> spaces.Dict:
        parts: dict[str, spaces.Space[Any]] = {
            "observation": spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, (FEATURES,), np.float32),
            "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8),
        }
        if self.config.entities:
            parts["entities"] = spaces.Box(
                -FEATURE_LIMIT, FEATURE_LIMIT, (MAX_ENTITIES, len(ENTITY_FEATURES))
            )
        return spaces.Dict(parts)

    def _by_seat(self, actions: Mapping[Agent, int]) -> list[int]:
        if set(actions) != set(self.agents):
            raise InputError(f"step() needs one action for each of {self.agents}, but got {list(actions)}")
        for agent, action in actions.items():
            if not self.action_spaces[agent].contains(action):
                raise InputError(
                    f"{agent}'s action {action!r} is outside the action space, {self.action_spaces[agent]}"
                )
        return [int(actions.get(agent, 0)) for agent in AGENTS]

    def _observe(self, env: BatchEnv) -> dict[Agent, Observation]:
        observations = {}
        for agent in self.agents:
            at = (0, AGENTS.index(agent))
            view = {
                "observation": env.observation[at].copy(),
                "action_mask": env.action_mask[at].astype(np.int8),
            }
            observations[agent] = (
                (view | {"entities": env.entities[at].copy()}) if self.config.entities else view
            )
        return observations


def parallel_env(**settings: Any) -> RedAlertEnv:
    """A new env. The keywords are the fields of ParallelConfig; a bad one raises InputError."""
    return RedAlertEnv(**settings)
