"""`red_alert_v0`'s three forms, playing the `v1` Spec. Importing this registers them; see docs/v1.md."""

from typing import Any

import gymnasium
import pettingzoo

from . import red_alert_v0
from .adapters.parallel import RedAlertEnv
from .adapters.single_agent import SingleAgentEnv

__all__ = ["env", "gym_env", "parallel_env"]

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


pettingzoo.register("parallel", ID, parallel_env)
pettingzoo.register("aec", ID, env)
gymnasium.register(ID, f"{SingleAgentEnv.__module__}:{SingleAgentEnv.__name__}", kwargs=_SPEC)
