"""The forms in which users get the env."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from .spec import find_spec
from .vector import VectorEnv


@dataclass(frozen=True)
class Forms:
    """Makes each form of the env with one Spec as its default. A bad setting raises InputError."""

    spec: str

    def parallel_env(self, **settings: Any) -> RedAlertEnv:
        """The PettingZoo parallel env."""
        return RedAlertEnv(**self._with_spec(settings))

    def env(self, **settings: Any) -> Any:
        """The PettingZoo AEC env. The game advances once both agents have moved."""
        return OrderEnforcingWrapper(TurnsEnv(self.parallel_env(**settings)))

    def gym_env(self, **settings: Any) -> SingleAgentEnv:
        """A Gymnasium env against `opponent`, which is a Policy, a Player or a player's name."""
        return SingleAgentEnv(**self._with_spec(settings))

    def vector_env(self, games: int, opponents: Opponent | Sequence[Opponent], **settings: Any) -> VectorEnv:
        """A Gymnasium vector env of many games. With `opponents="self"`, it has a row for each seat.

        Its `autoreset_mode` is Gymnasium's default, `NEXT_STEP`, which Gymnasium's wrappers need.
        """
        settings.setdefault("autoreset_mode", AutoresetMode.NEXT_STEP)
        return VectorEnv(games, opponents, **self._with_spec(settings))

    def batch_env(
        self, slots: int, *, workers: int = 1, reward: Reward | None = None, **settings: Any
    ) -> BatchEnv:
        """The batched env under the other forms. The caller starts each game, and plays both seats."""
        spec = find_spec(settings.pop("spec", self.spec))
        return BatchEnv(EnvConfig.parse(settings).for_specs([spec]), slots, workers, spec=spec, reward=reward)

    def register(self) -> str:
        """Register the env with PettingZoo and Gymnasium. Returns its id in both."""
        name = f"openra_league/red_alert-{self.spec}"
        pettingzoo.register("parallel", name, self.parallel_env)
        pettingzoo.register("aec", name, self.env)
        entry_point = f"{SingleAgentEnv.__module__}:{SingleAgentEnv.__name__}"
        gymnasium.register(name, entry_point, kwargs={"spec": self.spec})
        return name

    def _with_spec(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {"spec": self.spec} | settings
