"""What a Group needs from whoever starts its workers."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class GroupConfig:
    size: int
    cpus: int = 0
    gpus: float = 0
    """`cpus` and `gpus` are what each worker reserves on a cluster."""
    peers: bool = False
    """Whether the workers are learner processes, which sum their gradients and so need each other."""


class Process(Protocol):
    """Calls a Worker's methods of the same names. A Future fails only if the process is gone."""

    def answer(self, message: Any, own: tuple[object, ...]) -> Future[Any]: ...

    def progress(self) -> Future[int]: ...

    def kill(self) -> None: ...


class Launcher(Protocol):
    cluster_cpus: int = 0
    """The CPUs of the cluster, if there is one."""
    store_file: str | None = None
    """Where started learner processes find each other, if they share a disk."""

    def check_room(self, count: int) -> None:
        """Raises InputError if there is no room for that many learner processes."""

    def check_installed(self) -> None:
        """Raises InputError if workers cannot start because a machine lacks a package."""
        return

    def gpus(self) -> Sequence[int]:
        """For each process that can have a GPU of its own, the index under which it sees that one."""

    def start(self, config: GroupConfig) -> Sequence[Process]: ...

    def pack(self, message: object, modules: Iterable[str]) -> Any:
        """Pickle `message`, so that workers can read it even if it refers to the user's `modules`."""

    def close(self) -> None: ...
