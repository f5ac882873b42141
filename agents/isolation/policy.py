"""A `py:` Policy behind a process boundary, with a clock."""

import os
import signal
import sys
import time
import weakref
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from ...bridge.errors import InputError
from ...envs.faults import Fault, Forfeiting, Moves
from ...envs.goals import Goal
from ...envs.policy import Observations
from ...envs.spec import DEFAULT_SPEC, NOOP, find_spec, spec_of
from ...envs.views import view_attributes
from ..python_policy import python_policy
from .process import PlayerProcess
from .server import ARRAYS

LOAD_SECONDS = 30.0
"""To import and make a Policy, or the time for a move if that is longer."""
WARM_UP_SECONDS = 5.0
"""More for the first move of a process, in which JIT compilers and lazy imports finish the loading."""
MAX_MOVE_SECONDS = 86_400
_GRACE_SECONDS = 0.1
"""The player's process times each move. We wait this much longer, so that messages cost it nothing."""


def check_move_timeout(seconds: float) -> None:
    if not 0 < seconds <= MAX_MOVE_SECONDS:
        raise InputError(
            f"a move timeout is above 0 and at most {MAX_MOVE_SECONDS:,} seconds, not {seconds:g}"
        )
    if not hasattr(os, "fork"):
        raise InputError("a move timeout needs Linux or macOS; on Windows, use WSL")


@dataclass(frozen=True)
class Home:
    """Where a copy of a player's code lies. It runs there, and does not see the command's current folder."""

    folder: Path
    """The player's current folder."""
    root: Path
    """The folder from which its package, if it has one, is imported."""
    checkpoint: Path | None = None
    """With a checkpoint, the code is not a Policy but the network that this checkpoint needs."""


class IsolatedPolicy(Forfeiting):
    """It is asked for one game at a time, so that a fault, and the clock, belong to one game.

    After a hang or a death, the other games go on in a new process, as their memory is kept on this side.
    A name that stands for nothing is an InputError. A player with a `home` runs no code in this process,
    so it cannot bring its own Spec, and what it prints is dropped.
    """

    def __init__(self, name: str, move_timeout: float, home: Home | None = None) -> None:
        check_move_timeout(move_timeout)
        self.spec, self.memory_size = find_spec(DEFAULT_SPEC), 0
        self.goal: Goal | None = None
        self.broken: Fault | None = None
        """Why it could not be loaded. It then forfeits every game."""
        self.own_spec = False
        """Its Spec is the user's, whose commander runs in this process."""
        self._request, self._process = _request(name, home), PlayerProcess(quiet=bool(home))
        self._name, self._seconds, self._home = name, move_timeout, home
        self._warm_up, self._moved = WARM_UP_SECONDS, False
        weakref.finalize(self, self._process.close)
        traits = self._load()
        if "missing" in traits:
            raise InputError(traits["missing"])
        if not self.broken:
            self._take_on(traits)

    def moves(self, batch: Observations) -> Moves:
        moves = Moves(np.full(len(batch), NOOP, np.int64), np.full(len(batch), np.nan), {})
        for row in range(len(batch)):
            if not self.broken and not self._process.wire:
                self._load()
            if fault := self.broken or self._move(batch, row, moves):
                moves.faults[row] = fault
        return moves

    def close(self) -> None:
        """End its process. Another move would start a new one."""
        self._process.close()

    def __reduce__(self) -> NoReturn:
        raise InputError(f"{self._name} has a move timeout, so it plays only on this machine and not on Ray")

    def _load(self) -> dict[str, Any]:
        wire, seconds = self._process.start(), max(LOAD_SECONDS, self._seconds)
        self._moved = False
        try:
            wire.send(self._request, seconds=seconds)
            traits: dict[str, Any] = wire.receive(seconds)[0]
        except OSError as error:
            traits, self.broken = {}, self._lost(error, seconds, "to load", "while it loaded")
        if "fault" in traits:
            self.broken = Fault(**traits["fault"])
        if "missing" in traits:
            self.broken = Fault("raised", traits["missing"])
        if self.broken:
            self.close()
        return traits

    def _take_on(self, traits: dict[str, Any]) -> None:
        self.memory_size = traits["memory_size"]
        vars(self).update(view_attributes(SimpleNamespace(**traits["views"])))
        self.goal, self.own_spec = traits["goal"] and Goal.parse(traits["goal"]), traits["spec"] is None
        try:
            if self.own_spec and self._home:
                raise InputError("it brings a Spec of its own, whose commander cannot be put on a clock")
            self.spec = spec_of(python_policy(self._name)) if self.own_spec else find_spec(traits["spec"])
        except InputError as error:
            self.broken = Fault("raised", str(error))
            self.close()

    def _move(self, batch: Observations, row: int, moves: Moves) -> Fault | None:
        wire = self._process.wire
        assert wire
        layout, data = {}, b""
        for name in ARRAYS:
            if (array := getattr(batch, name)) is not None:
                layout[name] = ((1, *array.shape[1:]), array.dtype.str, len(data))
                data += array[row].tobytes()
        first, self._moved = not self._moved, True
        allowed, began = self._seconds + self._warm_up * first, time.perf_counter()
        try:
            wire.send(layout, data, allowed + _GRACE_SECONDS)
            answer, memory = wire.receive(allowed + _GRACE_SECONDS)
        except OSError as error:
            if first and isinstance(error, TimeoutError):
                self._warm_up = 0  # or one that always hangs would be waited for in every game
            moves.seconds[row] = time.perf_counter() - began
            return self._lost(error, self._seconds, "for a move", "in a move")
        except BaseException:  # Ctrl-C: its late answer must not be taken for the next one
            self.close()
            raise
        if not first:
            moves.seconds[row] = answer["seconds"]
        if "fault" in answer:
            return Fault(**answer["fault"])
        if answer["seconds"] > allowed:
            return Fault("overran", f"took more than {self._seconds:g} s for a move")
        moves.actions[row], batch.memory[row] = answer["action"], np.frombuffer(memory, np.float32)
        return None

    def _lost(self, error: OSError, seconds: float, purpose: str, when: str) -> Fault:
        status = self._process.stop()
        if isinstance(error, TimeoutError) and status == -signal.SIGKILL:
            return Fault("overran", f"took more than {seconds:g} s {purpose}")
        if status >= 0:
            return Fault("exited", f"its process exited with status {status} {when}")
        return Fault("died", f"its process died of signal {-status} ({signal.strsignal(-status)}) {when}")


def _request(name: str, home: Home | None) -> dict[str, Any]:
    """What the player's process is told as it starts."""
    path = list(map(str, sys.path))
    if home:
        path = [str(home.root), *(entry for entry in path if Path(entry).absolute() != Path.cwd())]
    return {
        "name": name,
        "path": path,
        "folder": str(home.folder if home else Path.cwd()),
        "environment": dict(os.environ),
        "checkpoint": home and home.checkpoint and str(home.checkpoint),
    }
