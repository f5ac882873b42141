"""Red Alert for PettingZoo and Gymnasium. Importing this registers it with both; docs/env.md describes it."""

from typing import Any

import gymnasium
import pettingzoo
from pettingzoo.utils.conversions import parallel_to_aec

from .adapters.parallel import RedAlertEnv
from .adapters.single_agent import SingleAgentEnv

__all__ = ["env", "gym_env", "parallel_env"]

ID = "openra_league/red_alert-v0"


def parallel_env(**settings: Any) -> RedAlertEnv:
    """The PettingZoo parallel env. A bad setting raises InputError."""
    return RedAlertEnv(**settings)


def env(**settings: Any) -> Any:
    """The same as a PettingZoo AEC env. The game advances once both agents have moved."""
    return parallel_to_aec(parallel_env(**settings))


def gym_env(**settings: Any) -> SingleAgentEnv:
    """A Gymnasium env against `opponent`, which is a Policy, a Player or a player's name."""
    return SingleAgentEnv(**settings)


pettingzoo.register("parallel", ID, parallel_env)
pettingzoo.register("aec", ID, env)
gymnasium.register(ID, f"{SingleAgentEnv.__module__}:{SingleAgentEnv.__name__}")
