"""Where the work is done: on this machine, or on a Ray cluster. Seasons and commands know only Compute."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import TYPE_CHECKING, Protocol, TypeVar

from ..agents.actor import Course
from ..agents.actors import Actors, LocalActors
from ..agents.architecture import Architecture
from ..bridge.errors import InputError
from ..envs.config import EnvConfig
from ..evaluation.executor import Executor, LocalExecutor, default_workers
from .recipe import Recipe

if TYPE_CHECKING:
    from ..agents.ppo import PPO

__all__ = ["open_compute"]

Result = TypeVar("Result")


class Compute(Protocol):
    def executor(self, config: EnvConfig) -> AbstractContextManager[Executor]:
        """Plays whole games between frozen players."""

    def actors(self, course: Course, envs: int) -> Actors:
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

    def actors(self, course: Course, envs: int) -> Actors:
        return LocalActors(course, envs, self._workers)

    def ppo(self, architecture: Architecture, recipe: Recipe) -> "PPO":
        from ..agents.network import Network, choose_device  # imports torch
        from ..agents.ppo import PPO

        return PPO(Network(architecture).to(choose_device(recipe.device)), recipe.ppo)

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        return [job() for job in jobs]


@contextmanager
def open_compute(
    workers: int | None = None, ray: str | None = None, note: Callable[[str], None] = lambda text: None
) -> Iterator[Compute]:
    """This machine, or the cluster at the address `ray`. `note` hears of lost workers."""
    if ray is None:
        yield LocalCompute(workers)
        return
    try:
        from .cluster import RayCompute
    except ModuleNotFoundError as error:
        if error.name != "ray":
            raise
        raise InputError("--ray needs Ray; install this package's `ray` extra, or: pip install ray") from None
    with closing(RayCompute(ray, workers, note)) as compute:
        yield compute
