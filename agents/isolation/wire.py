"""Messages between a command and a player's process: JSON, with raw bytes after it."""

import json
import socket
import struct
import time
from typing import Any

_HEADER = struct.Struct("<II")
_LONGEST_TEXT, _LONGEST_DATA = 2**20, 2**26


class Wire:
    """Raises TimeoutError after `seconds`, and ConnectionError if the other end is gone or garbled."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket, self._buffer = connection, bytearray()

    def send(self, message: object, data: bytes = b"", seconds: float | None = None) -> None:
        text = json.dumps(message).encode()
        self._socket.settimeout(seconds)
        self._socket.sendall(_HEADER.pack(len(text), len(data)) + text + data)

    def receive(self, seconds: float | None = None) -> tuple[Any, bytearray]:
        deadline = None if seconds is None else time.monotonic() + seconds
        text, data = _HEADER.unpack(self._read(_HEADER.size, deadline))
        if text > _LONGEST_TEXT or data > _LONGEST_DATA:
            raise ConnectionError("a message is too long")
        try:
            return json.loads(self._read(text, deadline)), self._read(data, deadline)
        except ValueError:
            raise ConnectionError("a message cannot be read") from None

    def close(self) -> None:
        self._socket.close()

    def _read(self, size: int, deadline: float | None) -> bytearray:
        while len(self._buffer) < size:
            self._socket.settimeout(deadline and max(deadline - time.monotonic(), 1e-6))
            if not (chunk := self._socket.recv(2**16)):
                raise ConnectionError("the other end has closed")
            self._buffer += chunk
        taken = self._buffer[:size]
        del self._buffer[:size]
        return taken
