"""The cluster's workers: hiring them, refusing those that differ from us, and noticing their loss."""

import sys
import sysconfig
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any

import ray
from ray.exceptions import ObjectLostError, RayActorError, RayError, RayTaskError

from ...bridge.errors import EngineError, InputError
from ...envs.config import EnvConfig
from ..version import source_version
from .worker import Worker, fingerprint_of

HIRING_SECONDS = 120
"""How long to wait for the cluster to have room for a worker."""
ATTEMPTS = 4
"""Work that has brought down this many workers is given up."""
_PARTS = {
    "config": "config",
    "spaces": "action or observation space",
    "commander": "commander",
    "engine": "engine build",
}


class WorkerLost(Exception):
    """The process, or its node, is gone. Another worker can do the work again."""


@dataclass(eq=False)
class Hand:
    """Our end of one Worker."""

    remote: Any
    name: str = "a worker"
    lost: bool = False
    checked: set[EnvConfig] = field(default_factory=set)


class Crew:
    """Keeps `size` workers, each with the Ray `options`. Several threads may use it."""

    def __init__(self, size: int, note: Callable[[str], None], **options: object) -> None:
        self._note, self._class = note, ray.remote(Worker).options(scheduling_strategy="SPREAD", **options)
        self._lock, self._version, self._closed = RLock(), source_version(), False
        self._hands: list[Hand] = []
        self._applicants: dict[Any, Hand] = {}
        self._fingerprints: dict[EnvConfig, dict[str, str]] = {}
        self._first_hiring = True
        for _ in range(size):
            self._advertise()

    def hands(self, config: EnvConfig | None = None) -> list[Hand]:
        """At least one live worker, each of which has our code and would play `config` as we do."""
        with self._lock:
            for _ in range(ATTEMPTS):
                if self._closed:
                    raise EngineError("the connection to the cluster was closed")
                self._hire()
                if config is not None:
                    self._check([hand for hand in self._hands if config not in hand.checked], config)
                if self._hands:
                    return list(self._hands)
        raise EngineError(f"the cluster's workers died {ATTEMPTS} times over as they started")

    def fingerprint(self, config: EnvConfig) -> Mapping[str, str]:
        """Ours, which every worker must share."""
        if config not in self._fingerprints:
            self._fingerprints[config] = fingerprint_of(config)
        return self._fingerprints[config]

    def result(self, hand: Hand, call: Any) -> Any:
        """Wait for a call. Raises WorkerLost, or the worker's own error with its name."""
        try:
            return ray.get(call)
        except (RayActorError, ObjectLostError) as error:
            self._lose(hand)
            raise WorkerLost(hand.name) from error
        except RayTaskError as error:
            cause = error.cause
            if isinstance(cause, InputError | EngineError):
                raise type(cause)(f"{hand.name}: {cause}") from error
            raise EngineError(f"{hand.name} failed: {error}") from error
        except RayError as error:
            raise EngineError(f"the cluster failed: {error}") from error

    def close(self) -> None:
        self._closed = True
        for hand in (*self._hands, *self._applicants.values()):
            ray.kill(hand.remote)

    def _advertise(self) -> None:
        hand = Hand(self._class.remote())
        self._applicants[hand.remote.introduce.remote()] = hand

    def _hire(self) -> None:
        """Take on the applicants that have started. While there are no workers, wait for them."""
        calls = list(self._applicants)
        if calls and not self._hands:
            if not ray.wait(calls, timeout=HIRING_SECONDS)[0]:
                raise EngineError(f"the cluster had no room for a worker within {HIRING_SECONDS} s")
            if self._first_hiring:  # envs are shared out once, so it pays to wait for the rest
                ray.wait(calls, num_returns=len(calls), timeout=HIRING_SECONDS / 4)
            self._first_hiring = False
        for call in ray.wait(calls, num_returns=len(calls), timeout=0)[0] if calls else ():
            hand = self._applicants.pop(call)
            try:
                name, version = ray.get(call)
            except RayError as error:
                if "openra_league" in str(error) and "No module named" in str(error):
                    raise InputError(
                        "a node of the cluster lacks openra-league; install it on each"
                    ) from error
                self._advertise()
                continue
            hand.name = f"worker {name}"
            self._hands.append(hand)
            _refuse(hand, "code version", version, self._version)

    def _check(self, hands: list[Hand], config: EnvConfig) -> None:
        for hand, call in [(hand, hand.remote.fingerprint.remote(config)) for hand in hands]:
            try:
                theirs = self.result(hand, call)
            except WorkerLost:
                continue
            for part, ours in self.fingerprint(config).items():
                _refuse(hand, _PARTS[part], theirs[part], ours)
            hand.checked.add(config)

    def _lose(self, hand: Hand) -> None:
        with self._lock:
            if not hand.lost and not self._closed:
                hand.lost = True
                self._hands.remove(hand)
                ray.kill(hand.remote)
                self._advertise()
                self._note(f"Lost {hand.name}; its unfinished work goes to the others.")


def _refuse(hand: Hand, what: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise InputError(f"{hand.name} is refused: its {what} is {theirs}, and this machine's is {ours}")


def ship_code(policies: Iterable[object]) -> None:
    """Have the modules of users' own Policies travel with them, as the workers cannot see users' files."""
    installed = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib", "stdlib")]
    for name in {type(policy).__module__ for policy in policies}:
        file = getattr(sys.modules.get(name), "__file__", None)
        if (
            file
            and not name.startswith("openra_league.")
            and not any(map(Path(file).is_relative_to, installed))
        ):
            ray.cloudpickle.register_pickle_by_value(sys.modules[name])
