"""Whole games on a group of workers."""

from collections import Counter, deque
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass, field

from ...agents.player import Player
from ...bridge.errors import EngineError
from ...envs.config import EnvConfig
from ...evaluation.matches.executor import SIM_SLOTS, Pairing, Played, check_players
from .group import ATTEMPTS, Call, Group, Member, modules_of


@dataclass
class _Load:
    """What one worker has been given."""

    games: dict[int, Pairing] = field(default_factory=dict)
    unsent: dict[int, Pairing] = field(default_factory=dict)
    players: dict[int, Player] = field(default_factory=dict)
    """The players already sent, by `id()`. Holding them here keeps their ids from being reused."""

    def send(self, group: Group, member: Member) -> Call:
        players = (player for pairing in self.unsent.values() for player in pairing.players)
        new = {id(player): player for player in players if id(player) not in self.players}
        tickets = [
            (index, each.game, tuple(map(id, each.players)), each.goals, each.record)
            for index, each in self.unsent.items()
        ]
        self.players, self.unsent = self.players | new, {}
        return member.send(group.pack("play", new, tickets, modules=modules_of(new.values())))


class GroupExecutor:
    def __init__(self, group: Group, config: EnvConfig) -> None:
        self._group, self.config = group, config
        # A worker is given a few more games than it has slots, so that it never waits for the next.
        self._room = SIM_SLOTS + SIM_SLOTS // 4 if config.engine == "sim" else 1

    def fingerprint(self) -> Mapping[str, str]:
        self._group.members(self.config)
        return self._group.fingerprint(self.config)

    def play(self, pairings: Iterable[Pairing]) -> Generator[tuple[int, Played], None, None]:
        group, fresh, again = self._group, enumerate(pairings), deque[tuple[int, Pairing]]()
        loads, busy, losses = dict[Member, _Load](), dict[Member, Call](), Counter[int]()
        while True:
            for member in group.members(self.config):
                if member not in loads:
                    member.send(group.pack("begin_games", self.config))
                    loads[member] = _Load()
            idle = {member: load for member, load in loads.items() if member not in busy}
            while idle and len((load := min(idle.values(), key=lambda it: len(it.games))).games) < self._room:
                if (entry := again.popleft() if again else next(fresh, None)) is None:
                    break
                check_players(entry[1].players, self.config)
                load.games[entry[0]] = load.unsent[entry[0]] = entry[1]
            busy |= {member: load.send(group, member) for member, load in idle.items() if load.games}
            if not busy:
                return
            wait([call.future for call in busy.values()], return_when=FIRST_COMPLETED)
            done = {member: busy.pop(member) for member in list(busy) if busy[member].future.done()}
            reports = group.gather(done)
            for member in done.keys() - reports.keys():
                again += (games := loads.pop(member).games).items()
                losses.update(games.keys())
                if max(losses.values()) >= ATTEMPTS:
                    raise EngineError(f"{ATTEMPTS} workers were lost over the same games")
            for member, finished in reports.items():
                for index, result, replay in finished:
                    yield index, Played(loads[member].games.pop(index), result, replay)
