"""Noticing learner processes that hang."""

from collections.abc import Mapping
from concurrent.futures import Future

from ...bridge.errors import EngineError
from .launchers.launcher import Process

SILENT_SECONDS = 60
"""A process that gives no sign of life for this long is stopped, frozen or cut off."""
STUCK_SECONDS = 600
"""How long live processes may take no step of a game or an update. It allows for compiling the kernels."""
RESUME = "The same command resumes the season from its last saved round."


class Watch:
    """Tells the time by adding up the coordinator's waits, so Ctrl-Z or a laptop's sleep is no hang."""

    def __init__(self) -> None:
        self._pulses: dict[str, tuple[Future[int], float]] = {}
        """The latest request for each process's progress, and when it was made."""
        self._progress: dict[str, int] = {}
        self._now = self._moved = 0.0

    def look(self, processes: Mapping[str, Process], waited: float) -> None:
        """Call this after each wait in vain for the named processes. Raises EngineError if they hang."""
        self._now += waited
        for name, process in processes.items():
            if name in self._pulses:
                if not (pulse := self._pulses[name][0]).done() or pulse.exception():
                    continue
                if self._progress.setdefault(name, pulse.result()) != pulse.result():
                    self._progress[name], self._moved = pulse.result(), self._now
            self._pulses[name] = process.progress(), self._now
        if silent := [name for name in processes if self._now - self._pulses[name][1] >= SILENT_SECONDS]:
            raise EngineError(f"{_some(silent)} gave no sign of life for {SILENT_SECONDS} s. {RESUME}")
        if self._now - self._moved >= STUCK_SECONDS:
            cause = "a Policy or part of your own may hang"
            raise EngineError(f"{_some([*processes])} took no step for {STUCK_SECONDS} s; {cause}. {RESUME}")


def _some(names: list[str]) -> str:
    return " and ".join(names[:3] + ["others"] * (len(names) > 3))
