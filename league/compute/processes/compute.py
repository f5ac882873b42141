"""A Compute whose learners train in learner processes. Another Compute evaluates and clones."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import count
from typing import TYPE_CHECKING

from ....agents.rollouts.actors import Actors
from ....agents.rollouts.rollout import ActorConfig
from ....bridge.errors import InputError
from ....envs.config import EnvConfig
from ....evaluation.matches.executor import Executor
from ...recipes.recipe import Recipe
from ..local import Compute
from ..trainer_config import TrainerConfig
from ..training_actors import TrainingActors
from .group import Group, Launcher

if TYPE_CHECKING:
    from ....agents.algorithms.trainer import Trainer


class SpreadCompute(Compute):
    """The processes start with the first learner. All learners share them, and take turns."""

    def __init__(self, rest: Compute, launcher: Launcher, note: Callable[[str], None]) -> None:
        self.workers, self._rest = rest.workers, rest
        self._launcher, self._note, self._keys = launcher, note, count()
        self._group: Group | None = None

    def check(self, recipe: Recipe) -> None:
        wanted = self._launcher.count
        for name in recipe.learners:
            if (envs := recipe.of(name).ppo.envs) < wanted:
                raise InputError(
                    f"each of {wanted} learner processes needs a game of its own, and {name} has "
                    f"ppo.envs = {envs}; use fewer processes, or more envs in a new season"
                )
        if 0 < (gpus := len(self._gpus(recipe.device))) < wanted:
            raise InputError(
                f"each of {wanted} learner processes needs a GPU of its own, and there are {gpus}; "
                "use fewer processes, or --set device=cpu"
            )

    def executor(self, config: EnvConfig) -> AbstractContextManager[Executor]:
        return self._rest.executor(config)

    def actors(self, setup: ActorConfig, envs: int) -> Actors:
        return self._rest.actors(setup, envs)

    def trainer(self, config: TrainerConfig) -> "Trainer":
        from .learner import SpreadTrainer  # imports torch

        self._group = self._group or Group(self._launcher, self._gpus(config.device))
        return SpreadTrainer(self._group, next(self._keys), config)

    def training_actors(self, setup: ActorConfig, trainer: "Trainer") -> TrainingActors:
        from .learner import SpreadActors, SpreadTrainer

        assert isinstance(trainer, SpreadTrainer)
        return SpreadActors(trainer, setup, self.workers, self._note)

    def close(self) -> None:
        try:
            if self._group:
                self._group.close()
        finally:
            self._launcher.close()

    def _gpus(self, device: str) -> Sequence[int]:
        return () if device == "cpu" else self._launcher.gpus()
