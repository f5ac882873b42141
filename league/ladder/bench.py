"""The players that a run has loaded, and the executors on which they play."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack

from ...agents.isolation.policy import IsolatedPolicy
from ...agents.player import Player
from ...bridge.errors import InputError
from ...bridge.threads import usable_cores
from ...evaluation.matches.executor import Executor, LocalExecutor
from ..compute.backends import Compute
from ..players import Note, close_players
from .copies import load_copy
from .entering import renew
from .folder import LadderFolder, Record

MOST_PROCESSES = 32
"""At most this many entrants have a process at one time."""
CLOCKED_GAMES = 8
"""The games with a clock that the simulator plays at one time. Each waits for all the others' moves."""
Names = tuple[str, str]


class Bench:
    def __init__(
        self, folder: LadderFolder, record: Record, compute: Compute, on_ray: bool, note: Note
    ) -> None:
        self._folder, self._record, self._compute, self._note = folder, record, compute, note
        self._on_ray = on_ray
        self._players: dict[str, Player] = {}
        """By label. The one that played last comes last."""
        self._unfit: set[str] = set()
        self._executors, self._stack = dict[bool, Executor](), ExitStack()

    @property
    def labels(self) -> list[str]:
        """The versions that can play, as far as is known."""
        return [label for label in self._record.playing if label not in self._unfit]

    def follow(self, record: Record) -> None:
        """Drop the versions that no longer play. Those that did not load get another try."""
        self._record, self._unfit = record, set()
        gone = [name for name, each in self._players.items() if name not in record.playing or _broken(each)]
        close_players([self._players.pop(name) for name in gone])

    def batches(self, pairs: Collection[Names]) -> Iterator[list[int]]:
        """Group the indices of the pairs into those that can be played at one time."""
        clocked = [any(self._record.playing[label].code for label in names) for names in pairs]
        yield [index for index, timed in enumerate(clocked) if not timed]
        rest = [index for index, timed in enumerate(clocked) if timed]
        for start in range(0, len(rest), MOST_PROCESSES // 2):
            yield rest[start : start + MOST_PROCESSES // 2]

    def players(self, labels: Iterable[str]) -> dict[str, Player]:
        """The players of one batch, without those that cannot play."""
        found = {label: player for label in dict.fromkeys(labels) if (player := self._player(label))}
        close_players([each for each in self._players.values() if _clocked(each)][:-MOST_PROCESSES])
        return found

    def executor(self, players: Collection[Player]) -> Executor:
        """Players on a clock have their processes on this machine, so their games are never sent to Ray."""
        config = self._record.config
        simulated = config.engine == "sim"
        here = (self._on_ray or simulated) and any(map(_clocked, players))
        if here not in self._executors:
            workers, slots = min(self._compute.workers, usable_cores()), CLOCKED_GAMES if simulated else None
            opened = LocalExecutor(config, workers, slots) if here else self._compute.executor(config)
            self._executors[here] = self._stack.enter_context(opened)
        return self._executors[here]

    def close(self) -> None:
        close_players(self._players.values())
        self._stack.close()

    def _player(self, label: str) -> Player | None:
        if label in self._unfit:
            return None
        version = self._record.by_label[label]
        try:
            player = self._players.pop(label, None) or load_copy(
                version, self._folder.path, self._record.move_timeout
            )
        except InputError as error:
            self._note(f"{label} cannot play, and sits out: {error}")
        else:
            if player.key == version.key:
                self._players[label] = player
                return player
            if renew(self._folder, version, player.key):
                self._note(f"{label} plays differently in this release, so it goes on as a new version.")
        self._unfit.add(label)
        return None


def _clocked(player: Player) -> bool:
    return isinstance(player.policy, IsolatedPolicy)


def _broken(player: Player) -> bool:
    return isinstance(player.policy, IsolatedPolicy) and bool(player.policy.broken)
