"""Whole games on the cluster."""

from collections import Counter, deque
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import ray

from ....agents.player import Player
from ....bridge.errors import EngineError
from ....envs.config import EnvConfig
from ....evaluation.matches.executor import SIM_SLOTS, Pairing, Played, check_players
from .workers import ATTEMPTS, RemoteWorker, WorkerLost, WorkerPool, ship_code


@dataclass
class _Load:
    """What one worker has been given."""

    games: dict[int, Pairing] = field(default_factory=dict)
    unsent: list[int] = field(default_factory=list)
    players: dict[int, Player] = field(default_factory=dict)
    """The players already sent, by `id()`. Holding them here keeps their ids from being reused."""
    call: Any = None

    def send(self, worker: RemoteWorker) -> None:
        pairings = {index: self.games[index] for index in self.unsent}
        players = (player for pairing in pairings.values() for player in pairing.players)
        new = {id(player): player for player in players if id(player) not in self.players}
        ship_code(player.policy for player in new.values())
        tickets = [
            (index, each.game, tuple(map(id, each.players)), each.goals, each.record)
            for index, each in pairings.items()
        ]
        self.call, self.unsent = worker.remote.play.remote(new, tickets), []
        self.players |= new


class RayExecutor:
    def __init__(self, pool: WorkerPool, config: EnvConfig) -> None:
        self._pool, self.config = pool, config
        # A worker is given a few more games than it has slots, so that it never waits for the next.
        self._room = SIM_SLOTS + SIM_SLOTS // 4 if config.engine == "sim" else 1

    def fingerprint(self) -> Mapping[str, str]:
        self._pool.workers(self.config)
        return self._pool.fingerprint(self.config)

    def play(self, pairings: Iterable[Pairing]) -> Generator[tuple[int, Played], None, None]:
        fresh, again = enumerate(pairings), deque[tuple[int, Pairing]]()
        loads, losses = dict[RemoteWorker, _Load](), Counter[int]()
        while True:
            for worker in self._pool.workers(self.config):
                if worker not in loads:
                    worker.remote.begin_games.remote(self.config)
                    loads[worker] = _Load()
            idle = {worker: load for worker, load in loads.items() if load.call is None}
            while (
                idle
                and len((load := min(idle.values(), key=lambda each: len(each.games))).games) < self._room
            ):
                if (entry := again.popleft() if again else next(fresh, None)) is None:
                    break
                check_players(entry[1].players, self.config)
                load.games[entry[0]] = entry[1]
                load.unsent.append(entry[0])
            for worker, load in idle.items():
                if load.games:
                    load.send(worker)
            busy = {load.call: worker for worker, load in loads.items() if load.call is not None}
            if not busy:
                return
            worker = busy[ray.wait(list(busy))[0][0]]
            load = loads[worker]
            try:
                finished, load.call = self._pool.result(worker, load.call), None
            except WorkerLost:
                again += loads.pop(worker).games.items()
                losses.update(list(load.games))
                if max(losses.values()) >= ATTEMPTS:
                    raise EngineError(f"{ATTEMPTS} workers were lost over the same games") from None
                continue
            for index, result, replay in finished:
                yield index, Played(load.games.pop(index), result, replay)
