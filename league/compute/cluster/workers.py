"""The cluster's workers: starting them, refusing those that differ from us, and noticing their loss."""

import sys
import sysconfig
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any

import ray
from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError, RayError, RayTaskError

from ....bridge.errors import EngineError, InputError
from ....envs.config import EnvConfig
from ....envs.plugin_files import package_of
from ..agreement import code_fingerprint, fingerprint_of, refuse_if_different, unsent_parts
from .installs import check_installed
from .worker import Worker

START_SECONDS = 120
"""How long to wait for the cluster to have room for a worker."""
ATTEMPTS = 4
"""Work that has brought down this many workers is given up."""


class WorkerLost(Exception):
    """The process, or its node, is gone. Another worker can do the work again."""


@dataclass(eq=False)
class RemoteWorker:
    """Our end of one Worker."""

    remote: Any
    name: str = "a worker"
    lost: bool = False
    checked: set[EnvConfig] = field(default_factory=set)
    code: set[str] = field(default_factory=set)
    """The users' parts that it has been given."""


class WorkerPool:
    """Keeps `size` workers, each with the Ray `options`. Several threads may use it."""

    def __init__(self, size: int, note: Callable[[str], None], **options: object) -> None:
        self._note, self._class = note, ray.remote(Worker).options(scheduling_strategy="SPREAD", **options)
        self._lock, self._code, self._closed = RLock(), code_fingerprint(), False
        self._workers: list[RemoteWorker] = []
        self._starting: dict[Any, RemoteWorker] = {}
        self._fingerprints: dict[EnvConfig, dict[str, str]] = {}
        self._first_start = True
        for _ in range(size):
            self._start_one()

    def workers(self, config: EnvConfig | None = None) -> list[RemoteWorker]:
        """At least one live worker, each of which has our code and would play `config` as we do."""
        with self._lock:
            for _ in range(ATTEMPTS):
                if self._closed:
                    raise EngineError("the connection to the cluster was closed")
                self._admit()
                self._provide()
                if config is not None:
                    self._check([worker for worker in self._workers if config not in worker.checked], config)
                if self._workers:
                    return list(self._workers)
        raise EngineError(f"the cluster's workers died {ATTEMPTS} times over as they started")

    def fingerprint(self, config: EnvConfig) -> Mapping[str, str]:
        """This machine's fingerprint of `config`, which every worker's must equal."""
        if config not in self._fingerprints:
            self._fingerprints[config] = fingerprint_of(config)
        return self._fingerprints[config]

    def result(self, worker: RemoteWorker, call: Any) -> Any:
        """Wait for a call. Raises WorkerLost, or the worker's own error with its name."""
        try:
            return ray.get(call)
        except (RayActorError, ObjectLostError, OutOfMemoryError) as error:
            self._lose(worker)
            raise WorkerLost(worker.name) from error
        except RayTaskError as error:
            cause = error.cause
            if isinstance(cause, InputError | EngineError):
                cause.args = (f"{worker.name}: {cause}",)
                raise cause from error
            raise EngineError(f"{worker.name} failed: {error}") from error
        except RayError as error:
            raise EngineError(f"the cluster failed: {error}") from error

    def close(self) -> None:
        self._closed = True
        for worker in (*self._workers, *self._starting.values()):
            ray.kill(worker.remote)

    def _start_one(self) -> None:
        worker = RemoteWorker(self._class.remote())
        self._starting[worker.remote.introduce.remote()] = worker

    def _admit(self) -> None:
        """Take on the workers that have started. While there are no workers, wait for them."""
        calls = list(self._starting)
        if calls and not self._workers:
            if not ray.wait(calls, timeout=START_SECONDS)[0]:
                raise EngineError(f"the cluster had no room for a worker within {START_SECONDS} s")
            if self._first_start:  # envs are shared out once, so it pays to wait for the rest
                ray.wait(calls, num_returns=len(calls), timeout=START_SECONDS / 4)
            self._first_start = False
        for call in ray.wait(calls, num_returns=len(calls), timeout=0)[0] if calls else ():
            worker = self._starting.pop(call)
            try:
                name, code = ray.get(call)
            except RayError:
                check_installed(Worker.__module__)
                self._start_one()
                continue
            worker.name = f"worker {name}"
            self._workers.append(worker)
            refuse_if_different(worker.name, code, self._code)

    def _provide(self) -> None:
        for worker in list(self._workers):
            parts, modules = unsent_parts(worker.code)
            if parts:
                ship_modules(modules)
                with suppress(WorkerLost):
                    self.result(worker, worker.remote.provide.remote(parts))

    def _check(self, workers: list[RemoteWorker], config: EnvConfig) -> None:
        for worker, call in [(worker, worker.remote.fingerprint.remote(config)) for worker in workers]:
            try:
                theirs = self.result(worker, call)
            except WorkerLost:
                continue
            refuse_if_different(worker.name, theirs, self.fingerprint(config))
            worker.checked.add(config)

    def _lose(self, worker: RemoteWorker) -> None:
        with self._lock:
            if not worker.lost and not self._closed:
                worker.lost = True
                self._workers.remove(worker)
                ray.kill(worker.remote)
                self._start_one()
                self._note(f"Lost {worker.name}; its unfinished work goes to the others.")


def ship_code(policies: Iterable[object]) -> None:
    """Have the modules of users' own Policies travel with them, as the workers cannot see users' files."""
    ship_modules(type(policy).__module__ for policy in policies)


def ship_modules(names: Iterable[str]) -> None:
    installed = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib", "stdlib")]
    for name in set(names):
        file = getattr(sys.modules.get(name), "__file__", None)
        if (
            file
            and not name.startswith("openra_league.")
            and not any(map(Path(file).is_relative_to, installed))
        ):
            ray.cloudpickle.register_pickle_by_value(sys.modules[package_of(name) or name])
