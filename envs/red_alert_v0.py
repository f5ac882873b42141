"""Red Alert for PettingZoo and Gymnasium. Importing this registers it with both; docs/env.md describes it."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import pettingzoo
from gymnasium.vector import AutoresetMode
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from .adapters.parallel import RedAlertEnv
from .adapters.single_agent import SingleAgentEnv
from .adapters.turns import TurnsEnv
from .batch import BatchEnv
from .config import EnvConfig
from .opponents import Opponent
from .rewards import Reward
from .spec import Spec
from .vector import VectorEnv

__all__ = ["batch_env", "env", "gym_env", "parallel_env", "vector_env"]

ID = "openra_league/red_alert-v0"


def parallel_env(**settings: Any) -> RedAlertEnv:
    """The PettingZoo parallel env. A bad setting raises InputError."""
    return RedAlertEnv(**settings)


def env(**settings: Any) -> Any:
    """The same as a PettingZoo AEC env. The game advances once both agents have moved."""
    return OrderEnforcingWrapper(TurnsEnv(parallel_env(**settings)))


def gym_env(**settings: Any) -> SingleAgentEnv:
    """A Gymnasium env against `opponent`, which is a Policy, a Player or a player's name."""
    return SingleAgentEnv(**settings)


def vector_env(games: int, opponents: Opponent | Sequence[Opponent], **settings: Any) -> VectorEnv:
    """A Gymnasium vector env of many games. With `opponents="self"`, it has a row for each of their seats.

    Its `autoreset_mode` is Gymnasium's default, `NEXT_STEP`, which Gymnasium's wrappers need.
    """
    settings.setdefault("autoreset_mode", AutoresetMode.NEXT_STEP)
    return VectorEnv(games, opponents, **settings)


def batch_env(
    slots: int, *, workers: int = 1, spec: Spec | str = "v0", reward: Reward | None = None, **settings: Any
) -> BatchEnv:
    """The batched env under the other forms. The caller starts each game, and plays both seats."""
    return BatchEnv(EnvConfig.parse(settings), slots, workers, spec=spec, reward=reward)


pettingzoo.register("parallel", ID, parallel_env)
pettingzoo.register("aec", ID, env)
gymnasium.register(ID, f"{SingleAgentEnv.__module__}:{SingleAgentEnv.__name__}")
