"""The coordinator's calls to the learner processes. None of them waits for ever."""

import pickle
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from queue import Empty, SimpleQueue
from typing import Any, Protocol

from ....bridge.errors import EngineError, InputError
from ....envs.config import EnvConfig
from ..agreement import code_fingerprint, fingerprint_of, refuse_if_different, unsent_parts

SILENT_SECONDS = 60
"""A process that gives no sign of life for this long is stopped, frozen or cut off."""
STUCK_SECONDS = 600
"""How long live processes may take no step of a game or an update. It allows for compiling the kernels."""
_PULSE_SECONDS = 1
_CLOSE_SECONDS = 3
_RESUME = "The same command resumes the season from its last saved round."


class PeerLost(EngineError):
    """A process lost contact with another. If that one failed, its own error is reported instead."""


class Launcher(Protocol):
    """Starts the processes, on this machine or on a cluster, and carries messages to them."""

    count: int

    def gpus(self) -> Sequence[int]:
        """For each process that can have a GPU of its own, the index under which it sees that one."""

    def start(self, gpu: bool) -> str | None:
        """Start the processes. If they share a disk, return the path for their rendezvous file."""

    def pack(self, message: object, modules: Iterable[str]) -> Any:
        """Pickle `message`, so that the processes can read it even if it refers to the user's `modules`."""

    def call(self, rank: int, packed: Any) -> Future[bytes]:
        """Call `LearnerProcess.answer` in one process. The Future fails if the process is gone."""

    def pulse(self, rank: int) -> Future[int]:
        """Call `LearnerProcess.progress` in one process, which answers even during another call."""

    def close(self) -> None:
        """Kill the processes."""


class Group:
    """After any error the processes are killed, since some may be waiting in an all-reduce."""

    def __init__(self, launcher: Launcher, gpus: Sequence[int]) -> None:
        """With no `gpus`, the processes work on the CPU."""
        self.count, self._launcher, self._open = launcher.count, launcher, True
        self.names = [f"learner process {rank + 1} of {self.count}" for rank in range(self.count)]
        self._provided: set[str] = set()
        file, ours = launcher.start(bool(gpus)), code_fingerprint()
        for rank, (place, theirs) in enumerate(self._ask("introduce", self._everyone())):
            self.names[rank] += f", pid {place},"
            refuse_if_different(self.names[rank], theirs, ours)
        meeting = file or self._ask("open_store", {0: ()})[0]
        self._ask(
            "join",
            {rank: (rank, self.count, meeting, gpus[rank] if gpus else None) for rank in self._everyone()},
        )

    def check(self, config: EnvConfig) -> None:
        """Raises InputError unless every process would play `config` as the coordinator does."""
        ours = fingerprint_of(config)
        for name, theirs in zip(self.names, self.call("fingerprint", config), strict=True):
            refuse_if_different(name, theirs, ours)

    def call(self, method: str, *arguments: object, policies: Iterable[object] = ()) -> list[Any]:
        """Call a method of every LearnerProcess. The `policies` are those among the arguments."""
        return self.call_each(method, self._everyone(*arguments), policies)

    def call_each(
        self, method: str, arguments: Mapping[int, tuple[object, ...]], policies: Iterable[object] = ()
    ) -> list[Any]:
        """Call a method of the processes whose ranks are in `arguments`, each with its own arguments."""
        parts, modules = unsent_parts(self._provided)
        if parts:
            self._ask("provide", self._everyone(parts), modules)
        return self._ask(method, arguments, [type(policy).__module__ for policy in policies])

    def close(self) -> None:
        if self._open:
            self._open, packed = False, self._launcher.pack(("close", ()), ())
            wait([self._launcher.call(rank, packed) for rank in range(self.count)], _CLOSE_SECONDS)
            self._launcher.close()

    def _everyone(self, *arguments: object) -> dict[int, tuple[object, ...]]:
        return dict.fromkeys(range(self.count), arguments)

    def _ask(
        self, method: str, arguments: Mapping[int, tuple[object, ...]], modules: Sequence[str] = ()
    ) -> list[Any]:
        if not self._open:
            raise EngineError("the learner processes have ended")
        distinct = {id(each): each for each in arguments.values()}
        try:
            packed = {key: self._launcher.pack((method, each), modules) for key, each in distinct.items()}
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"a Policy or part of your own cannot be sent to the learner processes: {error}"
            ) from None
        try:
            return self._wait(
                {rank: self._launcher.call(rank, packed[id(each)]) for rank, each in arguments.items()}
            )
        except BaseException:
            self._open = False
            self._launcher.close()
            raise

    def _wait(self, calls: Mapping[int, Future[bytes]]) -> list[Any]:
        finished, watch = SimpleQueue[int](), _Watch(self._launcher, self.names)
        for rank, call in calls.items():
            call.add_done_callback(lambda _, rank=rank: finished.put(rank))  # type: ignore[misc]
        results: dict[int, Any] = {}
        while len(results) < len(calls):
            try:
                rank = finished.get(timeout=_PULSE_SECONDS)
            except Empty:
                watch.look([rank for rank in calls if rank not in results])
                continue
            if calls[rank].exception():
                raise EngineError(f"{self.names[rank]} was killed, or its machine is gone. {_RESUME}")
            result = results[rank] = pickle.loads(calls[rank].result())
            if isinstance(result, Exception):
                result.args = (
                    f"{self.names[rank]} {'' if isinstance(result, PeerLost) else 'failed: '}{result}",
                )
                if not isinstance(result, PeerLost):
                    raise result
        for result in results.values():
            if isinstance(result, PeerLost):
                raise EngineError(f"{result}\n{_RESUME}")
        return [results[rank] for rank in calls]


class _Watch:
    """Notices processes that hang.

    It tells the time by counting the coordinator's waits, so that Ctrl-Z or a laptop's sleep does not look
    like a hang.
    """

    def __init__(self, launcher: Launcher, names: Sequence[str]) -> None:
        self._launcher, self._names = launcher, names
        self._pulses: dict[int, tuple[Future[int], int]] = {}
        """The latest request for each process's progress, and when it was made."""
        self._progress: dict[int, int] = {}
        self._now = self._moved = 0

    def look(self, ranks: Sequence[int]) -> None:
        """Call this after each wait for the processes `ranks`. Raises EngineError if they hang."""
        self._now += _PULSE_SECONDS
        for rank in ranks:
            if rank in self._pulses:
                if not (pulse := self._pulses[rank][0]).done() or pulse.exception():
                    continue
                if self._progress.setdefault(rank, pulse.result()) != pulse.result():
                    self._progress[rank], self._moved = pulse.result(), self._now
            self._pulses[rank] = self._launcher.pulse(rank), self._now
        if silent := [rank for rank in ranks if self._now - self._pulses[rank][1] >= SILENT_SECONDS]:
            raise EngineError(f"{self._some(silent)} gave no sign of life for {SILENT_SECONDS} s. {_RESUME}")
        if self._now - self._moved >= STUCK_SECONDS:
            raise EngineError(
                f"{self._some(ranks)} took no step for {STUCK_SECONDS} s; "
                f"a Policy or part of your own may hang. {_RESUME}"
            )

    def _some(self, ranks: Sequence[int]) -> str:
        return " and ".join([self._names[rank] for rank in ranks[:3]] + ["others"] * (len(ranks) > 3))
