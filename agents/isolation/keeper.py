"""The parent of a player's process. It runs no user's code, so it can always end it and its children.

Each keeper is a fork of one fork server, and a player's process is a fork of its keeper. So this package is
imported only once, however many players there are and however often they are started again.
"""

import ctypes
import os
import signal
import socket
import struct
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ...envs.spec import DEFAULT_SPEC, find_spec
from .server import serve
from .wire import Wire

NUMBER = struct.Struct("<i")
_PR_SET_CHILD_SUBREAPER = 36


def main(descriptor: int) -> NoReturn:
    """The fork server. For each control socket and output file that come, it starts a keeper."""
    requests = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then reaps the keepers that end.
    find_spec(DEFAULT_SPEC)
    with suppress(ConnectionError):
        while received := socket.recv_fds(requests, 1, 2)[1]:
            if not os.fork():
                requests.close()
                _keep(*received)
            for each in received:
                os.close(each)
    os._exit(0)


def _keep(descriptor: int, output: int) -> NoReturn:
    """For each socket that comes, start a player on it and send its pid.

    At the next byte, end it and send its exit status. It is ended too if the command dies.
    """
    control = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setsid()
    for stream in (1, 2):
        os.dup2(output, stream)
    os.close(output)
    if sys.platform == "linux":  # orphans come to us, even those that have left the process group
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with suppress(ConnectionError):
        while received := socket.recv_fds(control, 1, 1)[1]:
            if not (player := os.fork()):
                control.close()
                _play(received[0])
            os.close(received[0])
            try:
                control.sendall(NUMBER.pack(player))
                control.recv(1)
            finally:
                status = _end(player)
            control.sendall(NUMBER.pack(status))
    os._exit(0)


def _play(descriptor: int) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.set_inheritable(descriptor, False)
        with suppress(OSError):  # If memory runs out, Linux then ends a player before it ends the command.
            Path("/proc/self/oom_score_adj").write_text("1000")
        wire = Wire(socket.socket(fileno=descriptor))
        os.register_at_fork(after_in_child=wire.close)  # or a fork would hide the player's death
        serve(wire)
    except ConnectionError:
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _end(player: int) -> int:
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(player, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(player, 0)[1])
    with suppress(ChildProcessError, PermissionError):  # no child is left, or one is not ours to end
        while True:
            os.waitpid(-1, os.WNOHANG)
            for child in _children():
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
    return status


def _children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # it has just ended
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found
