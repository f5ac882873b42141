"""A line of progress while kernels are compiled, which is once after an install."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .output import note

_FIRST_SECONDS, _EVERY_SECONDS = 2, 8


class _Lines(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._count, self._due = 0, 0.0

    def emit(self, record: logging.LogRecord) -> None:
        self._count, self._due = self._count + 1, self._due or time.monotonic() + _FIRST_SECONDS
        if time.monotonic() >= self._due:
            note(f"Compiling, which takes about a minute, and only once: {self._count} functions so far")
            self._due = time.monotonic() + _EVERY_SECONDS


@contextmanager
def showing_compilation() -> Iterator[None]:
    log, lines = logging.getLogger("openra_league.bridge.pipeline"), _Lines()
    log.setLevel(logging.INFO)
    log.addHandler(lines)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(lines)
