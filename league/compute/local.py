"""Doing the work on this machine. Subclasses move parts of it to learner processes or to a Ray cluster."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypeVar

from ...agents.rollouts.actors import Actors, LocalActors
from ...agents.rollouts.rollout import ActorConfig
from ...envs.config import EnvConfig
from ...evaluation.matches.executor import Executor, LocalExecutor, default_workers
from ..recipes.recipe import Recipe
from .trainer_config import TrainerConfig
from .training_actors import GatheringActors, TrainingActors

if TYPE_CHECKING:
    from ...agents.algorithms.trainer import Trainer

Result = TypeVar("Result")


class Compute:
    def __init__(self, workers: int | None = None) -> None:
        self.workers = default_workers() if workers is None else workers
        """How many threads or processes play games."""

    def check(self, recipe: Recipe) -> None:
        """Raises InputError if a season of this recipe cannot be trained here."""

    def executor(self, config: EnvConfig) -> AbstractContextManager[Executor]:
        """Plays whole games between frozen players."""
        return LocalExecutor(config, self.workers)

    def actors(self, setup: ActorConfig, envs: int) -> Actors:
        """Plays games whose rollouts come to this process."""
        return LocalActors(setup, range(envs), self.workers)

    def trainer(self, config: TrainerConfig) -> "Trainer":
        from ...agents.algorithms.trainer import Trainer  # these import torch
        from ...agents.networks.devices import choose_device

        return Trainer(*config.arguments(choose_device(config.device)))

    def training_actors(self, setup: ActorConfig, trainer: "Trainer") -> TrainingActors:
        """Plays the games from which one of this Compute's trainers learns."""
        return GatheringActors(self.actors(setup, trainer.settings.envs), trainer)

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Run independent jobs, one after another or side by side."""
        return [job() for job in jobs]
