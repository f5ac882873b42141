"""Learner processes on the cluster."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ....bridge.errors import InputError
from .workers import ship_modules

_INLINE_BYTES = 100_000
"""A larger message goes through the object store, and so reaches each node once."""


class _Host:
    """A LearnerProcess as a Ray actor. Importing this class does not import torch."""

    def __init__(self) -> None:
        from ..processes.process import LearnerProcess

        self._process = LearnerProcess(ray.util.get_node_ip_address())

    def answer(self, message: bytes) -> bytes:
        return self._process.answer(message)

    def progress(self) -> int:
        return self._process.progress()


class RayLauncher:
    """Learner processes reserve no CPU: the workers hold them all, and are idle while the learners train."""

    def __init__(self, count: int) -> None:
        if count > (cpus := int(ray.cluster_resources()["CPU"])):
            raise InputError(f"{count} learner processes are more than the cluster's {cpus} CPUs")
        self.count = count
        self._hosts: list[Any] = []

    def gpus(self) -> Sequence[int]:
        return [0] * int(ray.cluster_resources().get("GPU", 0))

    def start(self, gpu: bool) -> None:
        """Spread the processes over the nodes in proportion to their CPUs or GPUs.

        Neighbouring ranks exchange the most data, so they are put on the same node.
        """
        # Ray places an actor that reserves nothing at random, unless its affinity is hard.
        places = [
            NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            for node in ray.nodes()
            for _ in range(node["Alive"] * int(node["Resources"].get("GPU" if gpu else "CPU", 0)))
        ]
        host = ray.remote(num_cpus=0, num_gpus=int(gpu), max_concurrency=2)(_Host)
        self._hosts = [
            host.options(scheduling_strategy=places[rank * len(places) // self.count]).remote()
            for rank in range(self.count)
        ]

    def pack(self, message: object, modules: Iterable[str]) -> Any:
        ship_modules(modules)
        packed = ray.cloudpickle.dumps(message)
        return ray.put(packed) if len(packed) > _INLINE_BYTES else packed

    def call(self, rank: int, packed: Any) -> Future[bytes]:
        future: Future[bytes] = self._hosts[rank].answer.remote(packed).future()
        return future

    def pulse(self, rank: int) -> Future[int]:
        future: Future[int] = self._hosts[rank].progress.remote().future()
        return future

    def close(self) -> None:
        while self._hosts:
            ray.kill(self._hosts.pop())
