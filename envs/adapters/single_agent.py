"""The Gymnasium env: the parallel env with one seat taken."""

from typing import Any

import gymnasium
import numpy as np

from ...bridge.arrays import Array
from ...bridge.engine import STOCK_BOTS
from ..copying import CopiedDeeply
from ..opponents import Opponent
from ..render import render_metadata
from .parallel import RedAlertEnv
from .presentation import Observation
from .seating import AGENTS

_AGENT, _OPPONENT = AGENTS
_SET_BY_USER = -1
"""The seed that Gymnasium records when a generator is assigned to `np_random`."""


class SingleAgentEnv(CopiedDeeply, gymnasium.Env[Observation, np.int64]):
    """The agent is `player_0` in settings such as `factions`, and gets either spawn."""

    metadata = render_metadata()

    def __init__(self, opponent: Opponent, **settings: Any) -> None:
        if isinstance(opponent, str) and opponent in STOCK_BOTS:
            settings["stock_bots"] = {_OPPONENT: opponent}
        else:
            settings["policies"] = {_OPPONENT: opponent}
        self._env = RedAlertEnv(**{"shuffle_seats": True, **settings})
        self.observation_space: Any = self._env.observation_space(_AGENT)
        self.action_space, self.render_mode = self._env.action_space(_AGENT), self._env.render_mode
        self.state_space = self._env.state_space
        self.metadata = render_metadata(self._env.config.decision_ticks)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        # Vector envs are made of copies, which must not all play the same games.
        if seed is None and self._env.fresh_copy and self._np_random_seed != _SET_BY_USER:
            self._np_random = self._np_random_seed = None
        observations, infos = self._env.reset(int(self.np_random.integers(2**63)))
        return observations[_AGENT], infos[_AGENT]

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        actions: dict[Any, Any] = {_AGENT: action}
        observations, rewards, terminated, truncated, infos = self._env.step(actions)
        return observations[_AGENT], rewards[_AGENT], terminated[_AGENT], truncated[_AGENT], infos[_AGENT]

    def action_masks(self) -> Array:
        """The legal actions, where sb3-contrib looks for them."""
        return self._env.action_mask(_AGENT)

    def state(self) -> Array:
        """Both players' features, the agent's first, for a critic."""
        return self._env.state()

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()
