"""The worker process, which hosts one OpenRA.

It runs as a script and imports nothing from the package, so that it starts quickly, stays small and does
not run the parent's main module again. A message is a HEADER and then its payload.
"""

import ctypes
import json
import os
import signal
import struct
import sys
import threading
import time
import traceback
from collections.abc import Callable
from enum import IntEnum
from typing import Any, BinaryIO

HEADER = struct.Struct("<BI")
"""A Message, and the payload's size."""


class Message(IntEnum):
    HELLO = 0
    START = 1
    STEP = 2
    CATALOG = 3
    CENSUS = 4
    DONE = 5
    FAILED = 6
    """The payload is the cause, and the worker exits."""
    MAP = 7
    ART = 8
    REPLAY = 9
    CONNECT = 10
    GIVE = 11
    POLL = 12
    LEAVE = 13


Handler = Callable[[Message, bytes], bytes]


class MapError(Exception):
    """The map is at fault, so the parent is sent the message without a stack trace."""


def send(stream: BinaryIO, message: Message, payload: bytes) -> None:
    stream.write(HEADER.pack(message, len(payload)) + payload)
    stream.flush()


def receive(stream: BinaryIO) -> tuple[Message, bytes]:
    """Raises EOFError if the other side has gone."""
    header = stream.read(HEADER.size)
    if len(header) == HEADER.size:
        message, size = HEADER.unpack(header)
        if len(payload := stream.read(size)) == size:
            return Message(message), payload
    raise EOFError


def _exit_with(parent: int) -> None:
    # A closed pipe is not enough: a hung worker does not read it, and the parent's forks hold it open.
    if sys.platform == "win32":
        synchronize, forever = 0x100000, -1
        kernel = ctypes.windll.kernel32
        kernel.WaitForSingleObject(kernel.OpenProcess(synchronize, False, parent), forever)
    else:
        while os.getppid() == parent:
            time.sleep(0.5)
    os._exit(1)


def serve(handle: Handler) -> None:
    """Answer the parent, whose process id is the first argument, until it goes or a request fails."""
    # Ctrl-C reaches the whole process group; what to do about it is for the parent to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(int(sys.argv[1]),), daemon=True).start()
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever OpenRA prints must not get into the replies.
    os.dup2(2, 1)
    while True:
        try:
            request = receive(sys.stdin.buffer)
        except EOFError:
            os._exit(0)
        try:
            reply = handle(*request)
        except Exception as error:
            cause = str(error) if isinstance(error, MapError) else traceback.format_exc(limit=0)
            send(replies, Message.FAILED, cause.encode(errors="replace"))
            os._exit(1)
        send(replies, Message.DONE, reply)


class _OpenRA:
    """Loads .NET on HELLO, then passes each request to the C# host."""

    def __call__(self, message: Message, payload: bytes) -> bytes:
        if message == Message.HELLO:
            self._load(json.loads(payload))
            return str(self._host.Hello()).encode()
        try:
            return self._pass_on(message, payload)
        except self._map_exception as error:
            raise MapError(error.Message) from None

    def _pass_on(self, message: Message, payload: bytes) -> bytes:
        if message == Message.STEP:
            self._orders[: len(payload)] = payload
            self._host.Step()
            return self._reply.raw
        if message == Message.START:
            self._host.Start(payload.decode())
            return self._reply.raw
        # Each other message calls the host's method of the same name, which takes and returns text.
        return str(getattr(self._host, message.name.title())(payload.decode())).encode()

    def _load(self, hello: dict[str, Any]) -> None:
        import pythonnet

        pythonnet.load("coreclr", runtime_config=hello["runtime_config"], dotnet_root=hello["dotnet_root"])
        from System.Reflection import Assembly

        # Their dependencies are sought in the shared runtime first and only then beside them,
        # so the .NET 6 in a self-contained install is never loaded.
        for path in hello["assemblies"]:
            Assembly.LoadFrom(path)
        from OpenRALeague import Host, MapException

        self._map_exception = MapException
        self._orders: Any = ctypes.create_string_buffer(Host.OrdersBytes)
        self._reply = ctypes.create_string_buffer(Host.ReplyBytes)
        buffers = ctypes.addressof(self._orders), ctypes.addressof(self._reply)
        self._host = Host(json.dumps(hello["paths"]), json.dumps(hello["config"]), *buffers)


if __name__ == "__main__":
    serve(_OpenRA())
