"""Where the work is done: on this machine, or on a Ray cluster. Seasons and commands know only Compute."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol, TypeVar

from ...agents.rollouts.actors import Actors, LocalActors
from ...agents.rollouts.rollout import ActorConfig
from ...envs.config import EnvConfig
from ...evaluation.matches.executor import Executor, LocalExecutor, default_workers
from ..recipes.recipe import Recipe
from .training_actors import GatheringActors, TrainingActors

if TYPE_CHECKING:
    from ...agents.algorithms.optimiser import Peers
    from ...agents.algorithms.trainer import Trainer
    from ...agents.networks.network import Network

Result = TypeVar("Result")


class Compute(Protocol):
    workers: int
    """Threads or processes that play games."""

    def check(self, recipe: Recipe) -> None:
        """Raises InputError if a season of this recipe cannot be trained here."""

    def executor(self, config: EnvConfig) -> AbstractContextManager[Executor]:
        """Plays whole games between frozen players."""

    def actors(self, setup: ActorConfig, envs: int) -> Actors:
        """Plays games whose rollouts come to this process."""

    def trainer(self, network: "Network", own: Recipe) -> "Trainer":
        """Updates a learner's network, by that learner's own recipe."""

    def training_actors(self, setup: ActorConfig, trainer: "Trainer") -> TrainingActors:
        """Plays the games from which one of this Compute's trainers learns."""

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Run independent jobs, one after another or side by side."""


class LocalCompute:
    def __init__(self, workers: int | None = None) -> None:
        self.workers = default_workers() if workers is None else workers

    def check(self, recipe: Recipe) -> None:
        """Any will do."""

    def executor(self, config: EnvConfig) -> LocalExecutor:
        return LocalExecutor(config, self.workers)

    def actors(self, setup: ActorConfig, envs: int) -> Actors:
        return LocalActors(setup, range(envs), self.workers)

    def trainer(self, network: "Network", own: Recipe) -> "Trainer":
        from ...agents.networks.devices import choose_device  # imports torch

        return make_trainer(network.to(choose_device(own.device)), own)

    def training_actors(self, setup: ActorConfig, trainer: "Trainer") -> TrainingActors:
        return GatheringActors(self.actors(setup, trainer.settings.envs), trainer)

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        return [job() for job in jobs]


def make_trainer(network: "Network", own: Recipe, peers: "Peers | None" = None) -> "Trainer":
    from ...agents.algorithms.optimiser import ALONE  # these import torch
    from ...agents.algorithms.trainer import Trainer

    options = own.model_dump()["options"]
    return Trainer(network, own.ppo, own.algorithm, own.optimiser, options, peers or ALONE)
