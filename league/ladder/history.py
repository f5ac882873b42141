"""What a ladder remembers of each version beside its games: its forfeits, move times and replays.

It is kept in the game log, in the same transaction as the games, so that no reader need go through them all.
"""

import re
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...agents.storage import DamagedFileError
from ...envs.faults import Fault
from ...envs.results import GameResult
from ...evaluation.game_log import GameLog
from ...evaluation.matches.conduct import Conduct

MOST_CAUSES = 3
_FOLDERS = re.compile(r"""(?<=['"])/[^'"\n]*/|(?<![\w.~)\]/…])/(?:[^\s/'"<>]+/)+""")
"""The folders of an absolute path. They may hold spaces if the path stands in quotes."""


@dataclass(frozen=True)
class Shown:
    """A game that has a replay."""

    page: str
    """The file's name in the ladder's folder of replays."""
    opponent: str
    map: str
    ticks: int


@dataclass
class History:
    conduct: Conduct = field(default_factory=Conduct)
    causes: dict[str, int] = field(default_factory=dict)
    """How many forfeits each of the first MOST_CAUSES causes led to."""
    replays: dict[str, Shown | None] = field(default_factory=dict)
    """By what each shows: an Outcome, `forfeit` or a finding. None marks a game that did not repeat."""

    def add(self, result: GameResult, seat: int) -> None:
        self.conduct.add(result, seat)
        if (fault := result.forfeits[seat]) and (
            fault.cause in self.causes or len(self.causes) < MOST_CAUSES
        ):
            self.causes[fault.cause] = self.causes.get(fault.cause, 0) + 1


_HISTORY = TypeAdapter(History)


def read_history(log: GameLog, label: str) -> History:
    try:
        return _HISTORY.validate_json(log.state(f"history of {label}") or "{}")
    except ValidationError:
        raise DamagedFileError(f"{log.path} is damaged, in the history of {label}") from None


def write_history(log: GameLog, label: str, history: History) -> None:
    log.set_state(f"history of {label}", _HISTORY.dump_json(history).decode())


def without_paths(fault: Fault, *folders: Path) -> Fault:
    """The fault as it may be published: of each path on this machine, only the file's name is left.

    A path with spaces and no quotes cannot be told from the words after it, so likely `folders` are given.
    """
    paths = (*folders, Path.home(), Path(sys.prefix))
    known = {str(form) for path in paths for form in (path.resolve(), path.absolute())} - {"/"}

    def cleaned(text: str) -> str:
        for folder in sorted(known, key=len, reverse=True):
            text = re.sub(rf"(?<![\w.]){re.escape(folder)}(?![\w-])", "/…/", text).replace("/…//", "/…/")
        return _FOLDERS.sub("…/", text).encode(errors="replace").decode()

    return replace(fault, cause=cleaned(fault.cause), traceback=cleaned(fault.traceback))
