"""Workers on a Ray cluster. Nothing else imports Ray."""

import logging
import socket
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ....bridge.errors import InputError
from ....envs.plugin_files import package_of
from ..worker import Worker
from .launcher import GroupConfig, Launcher

_CONNECT_SECONDS = 10
_PROBE_SECONDS = 30
_INLINE_BYTES = 100_000
"""A larger message goes through the object store, and so reaches each node once."""
_INSTALLED = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib", "stdlib")]


class RayWorker(Worker):
    def __init__(self) -> None:
        super().__init__(ray.util.get_node_ip_address())


class _Actor:
    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def answer(self, message: Any, own: tuple[object, ...]) -> Future[Any]:
        return cast(Future[Any], self._handle.answer.remote(message, own).future())

    def progress(self) -> Future[int]:
        return cast(Future[int], self._handle.progress.remote().future())

    def kill(self) -> None:
        ray.kill(self._handle)


class RayLauncher(Launcher):
    def __init__(self, address: str) -> None:
        self._connected_here = not ray.is_initialized()
        if self._connected_here:
            _connect(address)
        self.cluster_cpus = int(ray.cluster_resources().get("CPU", 0))
        if not self.cluster_cpus:
            self.close()
            raise InputError(f"the cluster at {address} has no CPUs")

    def check_room(self, count: int) -> None:
        if count > self.cluster_cpus:
            raise InputError(f"{count} learner processes exceed the cluster's {self.cluster_cpus} CPUs")

    def check_installed(self) -> None:
        """Ray reports a worker's failed import only as text, so each node is asked to try it."""
        module = Worker.__module__

        # A local function is pickled by value, so it runs even on a node that lacks this package.
        def missing() -> str | None:
            try:
                import_module(module)
            except ModuleNotFoundError as error:
                return error.name
            return None

        for address, place in dict(_places("CPU")).items():
            with suppress(RayError):  # The node may have been lost meanwhile.
                call = ray.remote(missing).options(num_cpus=0, scheduling_strategy=place).remote()
                if name := ray.get(call, timeout=_PROBE_SECONDS):
                    raise InputError(
                        f"the cluster's node {address} lacks the module {name}; install openra-league on each"
                    )

    def gpus(self) -> Sequence[int]:
        return [0] * int(ray.cluster_resources().get("GPU", 0))

    def start(self, config: GroupConfig) -> list[_Actor]:
        """Learner processes are spread over the nodes in proportion to their CPUs or GPUs.

        Neighbouring ranks exchange the most data, so they are put on the same node. Each has a second thread,
        which reports its progress. Other workers have one, and so take their calls in order.
        """
        options = {"num_cpus": config.cpus, "num_gpus": config.gpus, "max_concurrency": 1 + config.peers}
        actor, places = ray.remote(**options)(RayWorker), ["SPREAD"] * config.size
        if config.peers:  # Ray places an actor that reserves nothing at random, unless its affinity is hard.
            units = _places("GPU" if config.gpus else "CPU")
            places = [units[rank * len(units) // config.size][1] for rank in range(config.size)]
        return [_Actor(actor.options(scheduling_strategy=place).remote()) for place in places]

    @staticmethod
    def pack(message: object, modules: Iterable[str]) -> Any:
        """The nodes cannot see the user's files, so all code that is not installed is pickled by value."""
        for name in set(modules):
            file = getattr(sys.modules.get(name), "__file__", None)
            ours = name.startswith("openra_league.")
            if file and not ours and not any(map(Path(file).is_relative_to, _INSTALLED)):
                ray.cloudpickle.register_pickle_by_value(sys.modules[package_of(name) or name])
        packed = ray.cloudpickle.dumps(message)
        return ray.put(packed) if len(packed) > _INLINE_BYTES else packed

    def close(self) -> None:
        if self._connected_here:
            ray.shutdown()


def _places(resource: str) -> list[tuple[str, Any]]:
    """For each of the cluster's CPUs or GPUs, its node's address and the strategy that puts work there."""
    return [
        (node["NodeManagerAddress"], NodeAffinitySchedulingStrategy(node["NodeID"], soft=False))
        for node in ray.nodes()
        for _ in range(node["Alive"] * int(node["Resources"].get(resource, 0)))
    ]


def _connect(address: str) -> None:
    advice = "give the head node's HOST:PORT or `auto` on a cluster's node, or ray://HOST:10001 elsewhere"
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
