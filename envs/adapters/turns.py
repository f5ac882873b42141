"""The PettingZoo AEC env: the parallel env, with its agents taking turns.

PettingZoo's `parallel_to_aec` would leave a parallel env as `unwrapped`. Wrappers that end a game, such as
TerminateIllegalWrapper, need an AEC env there.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ...bridge.arrays import Array
from .parallel import RedAlertEnv
from .presentation import Observation
from .seating import Agent


class TurnsEnv(AECEnv):  # type: ignore[misc]  # PettingZoo ships no types
    """The game advances when the last agent has chosen, so no agent sees another's choice of that step."""

    def __init__(self, env: RedAlertEnv) -> None:
        self._env, self.config = env, env.config
        self.metadata, self.render_mode = env.metadata, env.render_mode
        self.possible_agents, self.state_space = env.possible_agents, env.state_space
        self.observation_spaces, self.action_spaces = env.observation_spaces, env.action_spaces

    @property
    def np_random(self) -> np.random.Generator:
        return self._env.np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._env.np_random = generator

    def observation_space(self, agent: Agent) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: Agent) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._observations, self.infos = self._env.reset(seed, options)
        self.agents, self.agent_selection = list(self.possible_agents), self.possible_agents[0]
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self._chosen: dict[Agent, int] = {}
        self._skip_agent_selection = None

    def observe(self, agent: Agent) -> Observation:
        return self._observations[agent]

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._chosen[agent] = self._env.checked(agent, action)
        if len(self._chosen) < len(self.agents):
            self._clear_rewards()
        else:
            chosen, self._chosen = self._chosen, {}
            self._observations, self.rewards, self.terminations, self.truncations, self.infos = (
                self._env.step(chosen)
            )
            self._cumulative_rewards = dict(self.rewards)
        self.agent_selection = self.agents[len(self._chosen)]

    def state(self) -> Array:
        return self._env.state()

    def render(self) -> Array | str | None:
        return self._env.render()

    def close(self) -> None:
        self._env.close()
