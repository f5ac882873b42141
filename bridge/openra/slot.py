"""One game in one worker, played again in a new worker if that one is lost."""

import os
from collections.abc import Callable

from ..errors import EngineError
from .layout import REPLY
from .process import Worker, WorkerLost
from .worker import Message

_FRAME_BYTES = REPLY["frames"].itemsize


class Slot:
    def __init__(self, spawn: Callable[[], Worker]) -> None:
        self._spawn = spawn
        self._worker: Worker | None = None
        self._requests: list[tuple[Message, bytes]] = []
        """The requests of the game so far. Sending them to a new worker restores the game."""
        self._reply = b""
        self._replayed = False

    def worker(self) -> Worker:
        """The live worker, started if there is none."""
        if self._worker is None or not self._worker.close.alive:
            self._worker = self._spawn()
        return self._worker

    @property
    def inherited(self) -> bool:
        """Whether this process is a fork, and the worker belongs to its parent."""
        return self._worker is not None and self._worker.parent != os.getpid()

    @property
    def playing(self) -> bool:
        return bool(self._requests)

    def start(self, game: bytes) -> bytes:
        self._requests, self._replayed = [], False
        return self._play(Message.START, game)

    def step(self, orders: bytes) -> bytes:
        """Raises EngineError if the game failed, after which the slot holds none."""
        return self._play(Message.STEP, orders)

    def ask(self, message: Message, payload: bytes = b"") -> bytes:
        """Send a request. If the worker is lost, restore the game in a new one and send it again."""
        try:
            try:
                return self.worker().call(message, payload)
            except WorkerLost:
                # A game is restored only once, or one that crashes its worker would loop for ever.
                if self._replayed:
                    raise
                self._replayed = True
                self._replay()
                return self.worker().call(message, payload)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._requests = []
        if self._worker is not None:
            self._worker.close()

    def _play(self, message: Message, payload: bytes) -> bytes:
        self._reply = self.ask(message, payload)
        self._requests.append((message, payload))
        return self._reply

    def _replay(self) -> None:
        reply = self._reply
        for request in self._requests:
            reply = self.worker().call(*request)
        if reply[:_FRAME_BYTES] != self._reply[:_FRAME_BYTES]:
            raise EngineError(
                "the OpenRA worker was lost, and its game took another course when played again"
            )
