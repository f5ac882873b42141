"""A group of workers, as the coordinator sees it: calling them, and dealing with their errors and losses."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import cache
from queue import Empty, SimpleQueue
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from ...agents.player import Player
from ...bridge.errors import EngineError, InputError
from ...envs import plugins
from ...envs.config import EnvConfig
from ..files.version import source_version
from .agreement import fingerprint_of, refuse_if_different, users_parts
from .launchers.launcher import GroupConfig, Launcher, Process
from .watch import RESUME, Watch

Key = TypeVar("Key")
ATTEMPTS = 4
"""Work that has brought down this many workers is given up."""
_START_SECONDS = 120
"""How long to wait for the cluster to have room for a worker."""
_PULSE_SECONDS = 1
_CLOSE_SECONDS = 3


class PeerLost(EngineError):
    """A learner process lost contact with another. If that one failed, its own error is reported instead."""


class Call(NamedTuple):
    member: "Member"
    future: Future[Any]


class Member:
    """The coordinator's end of one Worker."""

    def __init__(self, process: Process) -> None:
        self.process, self.name, self.lost = process, "", False
        self.parts: set[str] = set()
        self.configs: set[EnvConfig] = set()
        """`parts` are the user's parts that it has been sent, and `configs` those that it plays as we do."""

    def send(self, message: Any, *own: object) -> Call:
        """Begin the call that `Group.pack` has packed. The plain values `own` are its first arguments."""
        return Call(self, self.process.answer(message, own))


class Group:
    """Keeps its size by replacing lost workers. Several threads may use it.

    Peers cannot be replaced, and may wait for each other in an all-reduce. So they are watched for hangs,
    and any error ends them all.
    """

    def __init__(self, launcher: Launcher, config: GroupConfig, note: Callable[[str], None]) -> None:
        self.config, self.note, self.fingerprint = config, note, cache(fingerprint_of)
        self._launcher, self._lock, self._closed = launcher, RLock(), False
        self._members: list[Member] = []
        self._starting: dict[Member, Call] = {}
        self._patience = _START_SECONDS / 4  # Envs are shared out once, so at first it pays to wait for all.
        self._start(config)

    def members(self, config: EnvConfig | None = None) -> list[Member]:
        """At least one worker. Each has our code and the user's parts, and would play `config` as we do."""
        with self._lock:
            for _ in range(ATTEMPTS):
                if self._closed:
                    raise EngineError("the workers have ended")
                self._admit()
                self._provide()
                if config is not None:
                    self._check(config)
                if self._members:
                    return list(self._members)
        raise EngineError(f"the cluster's workers died {ATTEMPTS} times over as they started")

    def pack(self, method: str, *arguments: object, modules: Iterable[str] = ()) -> Any:
        """Pickle a call of a Worker's method, once for all workers. It may refer to the user's `modules`."""
        try:
            return self._launcher.pack((method, arguments), modules)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"a Policy or part of your own cannot be sent to the workers: {error}") from None

    def gather(self, calls: Mapping[Key, Call]) -> dict[Key, Any]:
        """Wait for the calls, and return the results of all but lost workers. Errors name their worker."""
        try:
            results = {key: self._result(calls[key]) for key in self._as_finished(calls)}
            for key, result in results.items():
                if isinstance(result, PeerLost):
                    raise EngineError(f"{calls[key].member.name} {result}\n{RESUME}")
        except BaseException:
            if self.config.peers:
                self._kill()
            raise
        return {key: results[key] for key, call in calls.items() if not call.member.lost}

    def ask(self, members: Sequence[Member], method: str, *arguments: object) -> dict[Member, Any]:
        """Make the same call to each of `members`, and gather the results."""
        message = self.pack(method, *arguments)
        return self.gather({member: member.send(message) for member in members})

    def close(self) -> None:
        if not self._closed:
            self._closed, message = True, self.pack("close")
            try:
                wait([member.send(message).future for member in self._members], _CLOSE_SECONDS)
            finally:
                self._kill()

    def _start(self, config: GroupConfig) -> None:
        for rank, member in enumerate(map(Member, self._launcher.start(config)), 1):
            member.name = f"learner process {rank} of {config.size}" if config.peers else "a worker"
            self._starting[member] = member.send(self.pack("introduce"))

    def _admit(self) -> None:
        """Take on the workers that have started. Wait for them if they are peers, or there are no others."""
        peers, futures = self.config.peers, [call.future for call in self._starting.values()]
        if not peers and not self._members:
            if not wait(futures, _START_SECONDS, FIRST_COMPLETED).done:
                raise EngineError(f"the cluster had no room for a worker within {_START_SECONDS} s")
            wait(futures, self._patience)
            self._patience = 0
        ready = {member: call for member, call in self._starting.items() if peers or call.future.done()}
        for member, (place, version) in self.gather(ready).items():
            member.name = f"{member.name}, pid {place}," if peers else f"worker {place}"
            refuse_if_different(member.name, {"code": version}, {"code": source_version()})
            self._members.append(self._starting.pop(member).member)

    def _provide(self) -> None:
        parts, calls = users_parts(), {}
        for member in self._members:
            if new := {name: part for name, part in parts.items() if name not in member.parts}:
                modules = [plugins.split(name)[0] for name in new]
                calls[member] = member.send(self.pack("provide", new, modules=modules))
        for member in self.gather(calls):
            member.parts |= parts.keys()

    def _check(self, config: EnvConfig) -> None:
        if unchecked := [member for member in self._members if config not in member.configs]:
            for member, theirs in self.ask(unchecked, "fingerprint", config).items():
                refuse_if_different(member.name, theirs, self.fingerprint(config))
                member.configs.add(config)

    def _as_finished(self, calls: Mapping[Key, Call]) -> Iterator[Key]:
        waiting = {call.future: key for key, call in calls.items()}
        finished, watch = SimpleQueue[Future[Any]](), Watch()
        for future in waiting:
            future.add_done_callback(finished.put)
        while waiting:
            try:
                yield waiting.pop(finished.get(timeout=_PULSE_SECONDS))
            except Empty:
                if self.config.peers:
                    members = (calls[key].member for key in waiting.values())
                    watch.look({member.name: member.process for member in members}, _PULSE_SECONDS)

    def _result(self, call: Call) -> Any:
        if call.future.exception():
            return self._replace(call.member)
        result = call.future.result()
        if isinstance(result, Exception) and not isinstance(result, PeerLost):
            result.args = (f"{call.member.name} failed: {result}",)
            raise result
        return result

    def _replace(self, member: Member) -> None:
        if self.config.peers:
            raise EngineError(f"{member.name} was killed, or its machine is gone. {RESUME}")
        with self._lock:
            known, member.lost = member.lost, True
            if known or self._closed:
                return
            member.process.kill()
            self._start(replace(self.config, size=1))
            if self._starting.pop(member, None):
                self._launcher.check_installed()
            else:
                self._members.remove(member)
                self.note(f"Lost {member.name}; its unfinished work goes to the others.")

    def _kill(self) -> None:
        self._closed = True
        for member in (*self._members, *self._starting):
            member.process.kill()


def modules_of(players: Iterable[Player]) -> list[str]:
    """The modules that must travel with these Players."""
    return [type(player.policy).__module__ for player in players]
