"""Choosing where a command's games and updates run."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, TypeVar

from ...agents.rollouts.actors import Actors, LocalActors
from ...agents.rollouts.rollout import ActorConfig
from ...bridge.errors import InputError
from ...bridge.extras import require_extra
from ...bridge.threads import usable_cores
from ...envs.config import EnvConfig
from ...evaluation.matches.executor import Executor, LocalExecutor
from ..recipes.recipe import Recipe
from .actors import GroupActors
from .executor import GroupExecutor
from .group import Group
from .launchers.launcher import GroupConfig, Launcher
from .launchers.local import LocalLauncher
from .trainer_config import TrainerConfig

if TYPE_CHECKING:
    from ...agents.algorithms.trainer import Trainer

__all__ = ["open_compute"]
Result = TypeVar("Result")
Note = Callable[[str], None]


class Compute:
    """Works in this process, unless there is a cluster or there are learner processes.

    On a cluster, a group of workers plays the games, and each learner has one more worker for its updates.
    Learner processes do both, and the learners take turns in them. Only the first group reserves CPUs,
    since by default it takes them all.
    """

    def __init__(
        self, launcher: Launcher, stack: ExitStack, workers: int | None, processes: int, note: Note
    ) -> None:
        """The groups that it starts are closed with `stack`."""
        self._launcher, self._stack, self._processes, self._note = launcher, stack, processes, note
        self.workers = usable_cores() if workers is None else workers
        """How many threads or processes play games, and how many threads make an update."""
        self._pool: Group | None = None
        self._peers: Group | None = None
        if processes > 1:
            launcher.check_room(processes)
        if cpus := launcher.cluster_cpus:
            self.workers = min(workers or cpus, cpus)
            self._pool = self._start(GroupConfig(self.workers, cpus=1))
            self._pool.members()

    def check(self, recipe: Recipe) -> None:
        """Raises InputError if a season of this recipe cannot be trained here."""
        if self._processes == 1:
            return
        each = f"each of {self._processes} learner processes needs"
        for name in recipe.learners:
            if (envs := recipe.of(name).ppo.envs) < self._processes:
                raise InputError(
                    f"{each} a game of its own, and {name} has ppo.envs = {envs}; "
                    "use fewer processes, or more envs in a new season"
                )
        if 0 < (gpus := len(self._gpus(recipe.device))) < self._processes:
            raise InputError(
                f"{each} a GPU of its own, and there are {gpus}; use fewer processes, or --set device=cpu"
            )

    def executor(self, config: EnvConfig) -> AbstractContextManager[Executor]:
        """Plays whole games between frozen players."""
        if self._pool:
            return nullcontext(GroupExecutor(self._pool, config))
        return LocalExecutor(config, self.workers)

    def actors(self, setup: ActorConfig, envs: int, device: str = "cpu") -> Actors:
        """Plays games whose rollouts come to this process."""
        if self._pool:
            return GroupActors(self._pool, setup, envs)
        return LocalActors(setup, range(envs), self.workers, device)

    def trainer(self, config: TrainerConfig) -> "Trainer":
        from .trainer import GroupTrainer  # This imports torch.

        config = replace(config, workers=max(self.workers // self._processes, 1))
        if self._processes > 1:
            self._peers = self._peers or self._start_peers(self._gpus(config.device))
            return GroupTrainer(self._peers, config)
        if self._pool:
            gpus = len(self._gpus(config.device))
            per_gpu = -(-config.learners // gpus) if gpus else 0  # The learners share the GPUs evenly.
            return GroupTrainer(self._start(GroupConfig(1, gpus=per_gpu and 100 // per_gpu / 100)), config)
        return config.trainer()

    def training_actors(self, setup: ActorConfig, envs: int, device: str = "cpu") -> Actors:
        """Plays the games from which one of this Compute's trainers learns."""
        if self._peers:
            return GroupActors(self._peers, setup, envs, threads=max(self.workers // self._processes, 1))
        return self.actors(setup, envs, device)

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Run the learners' jobs: side by side if each has a worker of its own, and otherwise in turn."""
        if self._peers or not self._pool or not jobs:
            return [job() for job in jobs]
        threads = ThreadPoolExecutor(len(jobs), "learner")
        try:
            return list(threads.map(lambda job: job(), jobs))
        finally:
            threads.shutdown(wait=False)  # After an error, the others end when the groups are closed.

    def _gpus(self, device: str) -> Sequence[int]:
        return () if device == "cpu" else self._launcher.gpus()

    def _start(self, config: GroupConfig) -> Group:
        return self._stack.enter_context(closing(Group(self._launcher, config, self._note)))

    def _start_peers(self, gpus: Sequence[int]) -> Group:
        group = self._start(GroupConfig(self._processes, gpus=int(bool(gpus)), peers=True))
        members = group.members()
        meeting = self._launcher.store_file or group.ask(members[:1], "open_store")[members[0]]
        join = group.pack("join", len(members), meeting)
        calls = [member.send(join, rank, gpus[rank] if gpus else None) for rank, member in enumerate(members)]
        group.gather(dict(enumerate(calls)))
        return group


@contextmanager
def open_compute(
    workers: int | None = None,
    ray: str | None = None,
    note: Note = lambda text: None,
    learner_processes: int = 1,
) -> Iterator[Compute]:
    """This machine, or the cluster at the address `ray`. `note` hears of lost workers."""
    if not isinstance(learner_processes, Integral) or learner_processes < 1:
        raise InputError(f"learner_processes must be a whole number, 1 or more, not {learner_processes!r}")
    with ExitStack() as stack:
        launcher = stack.enter_context(closing(LocalLauncher() if ray is None else ray_launcher(ray)))
        yield Compute(launcher, stack, workers, int(learner_processes), note)


def ray_launcher(address: str) -> Launcher:
    require_extra("--ray", "ray", "ray")
    from .launchers.cluster import RayLauncher

    return RayLauncher(address)
