"""A connection to a cluster, as a Compute."""

import logging
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import ray
from ray.exceptions import RayError

from ....agents.rollouts.rollout import ActorConfig
from ....bridge.errors import InputError
from ....envs.config import EnvConfig
from ..local import Compute, Result
from ..trainer_config import TrainerConfig
from .actors import RayActors
from .executor import RayExecutor
from .workers import WorkerPool

if TYPE_CHECKING:
    from ....agents.algorithms.trainer import Trainer

_CONNECT_SECONDS = 10


class RayCompute(Compute):
    """Takes `workers` of the cluster's CPUs for games, or all. Each learner gets a further process."""

    def __init__(self, address: str, workers: int | None, note: Callable[[str], None]) -> None:
        self._note = note
        with ExitStack() as stack:
            if not ray.is_initialized():
                _connect(address)
                stack.callback(ray.shutdown)
            cpus = int(ray.cluster_resources().get("CPU", 0))
            if not cpus:
                raise InputError(f"the cluster at {address} has no CPUs")
            self.workers = min(workers or cpus, cpus)
            self._pool = stack.enter_context(closing(WorkerPool(self.workers, note, num_cpus=1)))
            self._pool.workers()
            self._stack = stack.pop_all()

    def executor(self, config: EnvConfig) -> AbstractContextManager[RayExecutor]:
        return nullcontext(RayExecutor(self._pool, config))

    def actors(self, setup: ActorConfig, envs: int) -> RayActors:
        return RayActors(self._pool, setup, envs)

    def trainer(self, config: TrainerConfig) -> "Trainer":
        from .learner import RayTrainer  # imports torch

        # A learner's process reserves no CPU, as the games have them all. Learners share the GPUs evenly.
        gpus = ray.cluster_resources().get("GPU", 0) * (config.device != "cpu")
        per_gpu = -(-config.learners // gpus) if gpus else 0
        pool = WorkerPool(1, self._note, num_cpus=0, num_gpus=per_gpu and int(100 / per_gpu) / 100)
        return RayTrainer(self._stack.enter_context(closing(pool)), config)

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        threads = ThreadPoolExecutor(len(jobs), "learner")
        try:
            return list(threads.map(lambda job: job(), jobs))
        finally:
            threads.shutdown(wait=False)  # after an error, the others end when the pool is closed

    def close(self) -> None:
        self._stack.close()


def _connect(address: str) -> None:
    advice = (
        "give the head node's HOST:PORT or `auto` on a node of the cluster, or ray://HOST:10001 elsewhere"
    )
    try:
        if address != "auto":
            # Try the address first. Ray would retry a wrong one for minutes, and start a cluster for `local`.
            parts = urlsplit(address if "://" in address else f"//{address}")
            if not parts.hostname or not parts.port:
                raise ValueError("it needs a host and a port")
            socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError, RayError) as error:
        raise InputError(f"cannot use the Ray cluster at {address} ({error}); {advice}") from error
