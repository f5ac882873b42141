"""The command's end of a player's process, of its keeper, and of the fork server that starts the keepers."""

import os
import signal
import socket
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from ...bridge.errors import EngineError
from .keeper import NUMBER
from .wire import Wire

_START_SECONDS = 120
"""How long the fork server may take to import this package, on a busy machine."""
_END_SECONDS = 10
_MAIN = f"import sys; sys.path[:] = sys.argv[2:]; import {__package__}.keeper as k; k.main(int(sys.argv[1]))"


class _ForkServer:
    """It runs for as long as a PlayerProcess refers to it."""

    def __init__(self) -> None:
        self._requests, theirs = socket.socketpair()
        # The current folder comes last, so that no user's file stands in for one of our imports.
        path = sorted(map(str, sys.path), key=lambda entry: Path(entry).absolute() == Path.cwd())
        with theirs:
            command = [sys.executable, "-u", "-c", _MAIN, str(theirs.fileno()), *path]
            # In a session of its own, Ctrl-C reaches only the command, which then ends it.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        weakref.finalize(self, _end_server, self.process, self._requests, os.getpid())

    def start_keeper(self, quiet: bool) -> socket.socket:
        """Returns the socket that controls the new keeper."""
        control, theirs = socket.socketpair()
        control.settimeout(_START_SECONDS)
        with theirs, Path(os.devnull).open("wb") as nowhere:
            socket.send_fds(self._requests, [b"+"], [theirs.fileno(), nowhere.fileno() if quiet else 2])
        return control


_servers = weakref.WeakValueDictionary[int, _ForkServer]()
"""The fork server of the command with this pid. A fork of the command starts its own."""


class PlayerProcess:
    """It can be started again after each `stop`. What it prints goes to standard error, unless `quiet`."""

    def __init__(self, quiet: bool = False) -> None:
        self.wire: Wire | None = None
        """The connection to the player, or None if its process is not running."""
        self._keeper: tuple[_ForkServer, socket.socket] | None = None
        self._pid, self._owner, self._quiet = 0, os.getpid(), quiet

    def start(self) -> Wire:
        if self._keeper:
            with suppress(EngineError):  # Somebody has ended the keeper, so the next line starts another.
                return self._start()
        return self._start()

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
            (_, control), self._keeper = self._keeper, None
            with control, suppress(OSError):
                control.shutdown(socket.SHUT_WR)
                control.settimeout(_END_SECONDS)
                while control.recv(NUMBER.size):  # The keeper hangs up once it has ended the player.
                    pass
        self._hang_up()

    def _start(self) -> Wire:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                _, control = self._keeper = self._keeper or _start_keeper(self._quiet)
                socket.send_fds(control, [b"+"], [theirs.fileno()])
            self._pid = _number(control)
        except OSError as error:
            ours.close()
            self.close()
            raise EngineError(f"cannot start a process for a player: {error}") from error
        self.wire = Wire(ours)
        return self.wire

    def _hang_up(self) -> None:
        if self.wire:
            self.wire.close()
        self.wire = None


def _start_keeper(quiet: bool) -> tuple[_ForkServer, socket.socket]:
    server = _servers.get(os.getpid())
    if server is None or server.process.poll() is not None:
        server = _servers[os.getpid()] = _ForkServer()
    return server, server.start_keeper(quiet)


def _end_server(process: subprocess.Popen[bytes], requests: socket.socket, owner: int) -> None:
    requests.close()
    if os.getpid() == owner:
        process.kill()
        process.wait()


def _number(control: socket.socket) -> int:
    if len(data := control.recv(NUMBER.size)) < NUMBER.size:
        raise ConnectionError("its parent process has ended")
    return int(NUMBER.unpack(data)[0])
