"""The command's end of a player's process, and of its keeper."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ...bridge.errors import EngineError
from .keeper import NUMBER
from .wire import Wire

_KEEPER_SECONDS = 120
"""How long the keeper may take to import this package, on a busy machine."""
_MAIN = f"import sys; sys.path[:] = sys.argv[2:]; import {__package__}.keeper as k; k.main(int(sys.argv[1]))"


class PlayerProcess:
    """It can be started again after each `stop`. What it prints goes to standard error."""

    def __init__(self) -> None:
        self.wire: Wire | None = None
        """The connection to the player, or None if its process is not running."""
        self._keeper: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._pid, self._owner = 0, os.getpid()

    def start(self) -> Wire:
        if self._keeper and self._keeper[0].poll() is not None:
            self.close()
        _, control = self._keeper = self._keeper or _start_keeper()
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                socket.send_fds(control, [b"+"], [theirs.fileno()])
            self._pid = _number(control)
        except OSError as error:
            ours.close()
            self.close()
            raise EngineError(f"cannot start a process for a player: {error}") from error
        self.wire = Wire(ours)
        return self.wire

    def stop(self) -> int:
        """End it and its children. Returns its exit status, or minus the signal that ended it."""
        assert self._keeper and self.wire
        try:
            self._keeper[1].sendall(b"-")
            return _number(self._keeper[1])
        except OSError:  # somebody has ended the keeper
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL)
            self.close()
            return -signal.SIGKILL
        finally:
            self._hang_up()

    def close(self) -> None:
        if self._keeper and os.getpid() == self._owner:
            (keeper, control), self._keeper = self._keeper, None
            with control, suppress(OSError):
                control.shutdown(socket.SHUT_RDWR)
            with suppress(subprocess.TimeoutExpired):
                keeper.wait(10)
            keeper.kill()
            keeper.wait()
        self._hang_up()

    def _hang_up(self) -> None:
        if self.wire:
            self.wire.close()
        self.wire = None


def _start_keeper() -> tuple[subprocess.Popen[bytes], socket.socket]:
    control, theirs = socket.socketpair()
    control.settimeout(_KEEPER_SECONDS)
    # The current folder comes last, so that no user's file stands in for one of our imports.
    path = sorted(map(str, sys.path), key=lambda entry: Path(entry).absolute() == Path.cwd())
    with theirs:
        command = [sys.executable, "-u", "-c", _MAIN, str(theirs.fileno()), *path]
        # In a session of its own, Ctrl-C reaches only the command, which then ends it.
        keeper = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=2, pass_fds=[theirs.fileno()], start_new_session=True
        )
    return keeper, control


def _number(control: socket.socket) -> int:
    if len(data := control.recv(NUMBER.size)) < NUMBER.size:
        raise ConnectionError("its parent process has ended")
    return int(NUMBER.unpack(data)[0])
