"""Where the work is done: on this machine, or on a Ray cluster. Seasons and commands know only Compute."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol, TypeVar

from ..agents.networks.architecture import Architecture
from ..agents.rollouts.actor import ActorConfig
from ..agents.rollouts.actors import Actors, LocalActors
from ..envs.config import EnvConfig
from ..evaluation.matches.executor import Executor, LocalExecutor, default_workers
from .recipe import Recipe

if TYPE_CHECKING:
    from ..agents.algorithms.ppo import PPO

Result = TypeVar("Result")


class Compute(Protocol):
    def executor(self, config: EnvConfig) -> AbstractContextManager[Executor]:
        """Plays whole games between frozen players."""

    def actors(self, setup: ActorConfig, envs: int) -> Actors:
        """Plays a learner's games."""

    def ppo(self, architecture: Architecture, recipe: Recipe) -> "PPO":
        """Updates a learner's network."""

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Run independent jobs, one after another or side by side."""


class LocalCompute:
    def __init__(self, workers: int | None = None) -> None:
        self._workers = default_workers() if workers is None else workers

    def executor(self, config: EnvConfig) -> LocalExecutor:
        return LocalExecutor(config, self._workers)

    def actors(self, setup: ActorConfig, envs: int) -> Actors:
        return LocalActors(setup, envs, self._workers)

    def ppo(self, architecture: Architecture, recipe: Recipe) -> "PPO":
        from ..agents.algorithms.ppo import PPO
        from ..agents.networks.network import Network, choose_device  # imports torch

        return PPO(Network(architecture).to(choose_device(recipe.device)), recipe.ppo)

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        return [job() for job in jobs]
