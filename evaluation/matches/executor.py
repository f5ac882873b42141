"""Where games are played. Matches, rankings and seasons know only the Executor interface."""

import os
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Protocol, Self

from ...agents.player import Player
from ...bridge.engine import Game
from ...bridge.errors import InputError
from ...bridge.openra.engine import OpenRAEngine
from ...envs import arena
from ...envs.batch import BatchEnv, Goals
from ...envs.config import EnvConfig
from ...envs.results import GameResult
from ..replays import Recorder, Replay

SIM_SLOTS = 128
"""The same for any number of workers, so that a network sees the same batches and rounds alike."""


@dataclass(frozen=True)
class Pairing:
    """One game to play. It holds its players' weights, so whoever plays it needs no shared disk."""

    game: Game
    players: tuple[Player, Player]
    """By seat."""
    goals: Goals = (None, None)
    record: bool = False
    """Make a Replay."""

    @property
    def names(self) -> tuple[str, str]:
        return self.players[0].name, self.players[1].name

    def fixture(self) -> arena.Fixture:
        first, second = self.players
        return arena.Fixture(self.game, (first.policy, second.policy), self.goals, names=self.names)


@dataclass(frozen=True)
class Played:
    pairing: Pairing
    result: GameResult
    replay: Replay | None = None


class Executor(Protocol):
    @property
    def config(self) -> EnvConfig: ...

    def fingerprint(self) -> Mapping[str, str]:
        """The `BatchEnv.fingerprint` that every worker has."""

    def play(self, pairings: Iterable[Pairing]) -> Generator[tuple[int, Played], None, None]:
        """Yield each pairing's index and game as it ends, in any order.

        Pairings are taken only as there is room for them. Closing the generator abandons the running games.
        """


def default_workers() -> int:
    """The cores that this process may use, up to 8."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


class LocalExecutor:
    """Plays on this machine: on `workers` threads of the simulator, or in as many OpenRA processes."""

    def __init__(
        self, config: EnvConfig | None = None, workers: int | None = None, slots: int | None = None
    ) -> None:
        self.config = config or EnvConfig()
        self._workers = default_workers() if workers is None else workers
        self._slots = slots or (SIM_SLOTS if self.config.engine == "sim" else self._workers)
        self._env: BatchEnv | None = None

    def fingerprint(self) -> Mapping[str, str]:
        return self._open().fingerprint()

    def play(self, pairings: Iterable[Pairing]) -> Generator[tuple[int, Played], None, None]:
        playing: dict[int, Pairing] = {}
        recorder = Recorder()
        orareps: dict[int, bytes | None] = {}

        def fixture(index: int, pairing: Pairing) -> arena.Fixture:
            check_players(pairing.players, self.config)
            playing[index] = pairing
            return pairing.fixture()

        def watch(index: int, slot: int, ongoing: arena.Arena) -> None:
            if playing[index].record:
                recorder.watch(index, slot, ongoing)
                if isinstance(engine := ongoing.env.engine, OpenRAEngine) and not ongoing.env.running[slot]:
                    orareps[index] = engine.replay(slot, playing[index].names)

        for index, result in arena.play(self._open(), starmap(fixture, enumerate(pairings)), watch):
            pairing = playing.pop(index)
            replay = recorder.finish(index, result, pairing.names) if pairing.record else None
            yield index, Played(pairing, result, replay and replace(replay, orarep=orareps.pop(index, None)))

    def close(self) -> None:
        if self._env is not None:
            self._env.close()
            self._env = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> BatchEnv:
        if self._env is None:
            self._env = BatchEnv(self.config, self._slots, self._workers)
        return self._env


def check_players(players: Iterable[Player], config: EnvConfig) -> None:
    """Refuse a player that cannot play under `config`."""
    for player in players:
        if player.stock_bot and config.engine != "openra":
            raise InputError(f"{player.name} plays only on OpenRA itself; use --engine openra")
        if player.needs_entities and not config.entities:
            raise InputError(f"{player.name} needs entities; configure the env with entities=True")
