"""Red Alert with the `v1` Spec, for PettingZoo and Gymnasium. Importing this registers it with both."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import pettingzoo

from . import red_alert_v0
from .adapters.parallel import RedAlertEnv
from .adapters.single_agent import SingleAgentEnv
from .batch import BatchEnv
from .opponents import Opponent
from .vector import VectorEnv

__all__ = ["batch_env", "env", "gym_env", "parallel_env", "vector_env"]

ID = "openra_league/red_alert-v1"
_SPEC: dict[str, Any] = {"spec": "v1"}


def parallel_env(**settings: Any) -> RedAlertEnv:
    """The PettingZoo parallel env. A bad setting raises InputError."""
    return red_alert_v0.parallel_env(**_SPEC | settings)


def env(**settings: Any) -> Any:
    """The same as a PettingZoo AEC env."""
    return red_alert_v0.env(**_SPEC | settings)


def gym_env(**settings: Any) -> SingleAgentEnv:
    """A Gymnasium env against `opponent`, which may play any Spec."""
    return red_alert_v0.gym_env(**_SPEC | settings)


def vector_env(games: int, opponents: Opponent | Sequence[Opponent], **settings: Any) -> VectorEnv:
    """A Gymnasium vector env of many games. With `opponents="self"`, it has a row for each of their seats."""
    return red_alert_v0.vector_env(games, opponents, **_SPEC | settings)


def batch_env(slots: int, **settings: Any) -> BatchEnv:
    """The batched env under the other forms. The caller starts each game, and plays both seats."""
    return red_alert_v0.batch_env(slots, **_SPEC | settings)


pettingzoo.register("parallel", ID, parallel_env)
pettingzoo.register("aec", ID, env)
gymnasium.register(ID, f"{SingleAgentEnv.__module__}:{SingleAgentEnv.__name__}", kwargs=_SPEC)
