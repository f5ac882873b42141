"""Where games are played. Matches, rankings and seasons know only the Executor interface."""

from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import repeat, starmap
from typing import Protocol, Self

from ...agents.player import Player
from ...bridge.engine import Game
from ...bridge.errors import InputError
from ...bridge.openra.engine import OpenRAEngine
from ...bridge.threads import usable_cores
from ...envs.arena import Arena, Fixture
from ...envs.batch import BatchEnv, Goals
from ...envs.config import EnvConfig
from ...envs.referee import play
from ...envs.results import GameResult
from ..replays import Recorder, Replay

SIM_SLOTS = 128
"""The number of games at once. It is fixed, so that a network's rounding is alike for any `workers`."""


@dataclass(frozen=True)
class Pairing:
    """One game to play. It holds its players' weights, so whoever plays it needs no shared disk."""

    game: Game
    players: tuple[Player, Player]
    """The players, by seat."""
    goals: Goals = (None, None)
    record: bool = False
    """Whether to make a Replay."""

    @property
    def names(self) -> tuple[str, str]:
        return self.players[0].name, self.players[1].name

    def fixture(self) -> Fixture:
        first, second = self.players
        return Fixture(self.game, (first.policy, second.policy), self.goals, self.names)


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


class LocalExecutor:
    """Plays on this machine: on `workers` threads of the simulator, or in as many OpenRA processes."""

    def __init__(
        self, config: EnvConfig | None = None, workers: int | None = None, slots: int | None = None
    ) -> None:
        self.config = config or EnvConfig()
        self._workers = usable_cores() if workers is None else workers
        self._slots = slots or (SIM_SLOTS if self.config.engine == "sim" else self._workers)
        self._env: BatchEnv | None = None

    def fingerprint(self) -> Mapping[str, str]:
        return self._open().fingerprint() | {"config": self.config.digest()}

    def play(self, pairings: Iterable[Pairing]) -> Generator[tuple[int, Played], None, None]:
        waiting, playing, recorder = enumerate(pairings), dict[int, Pairing](), Recorder()
        orareps: dict[int, bytes | None] = {}

        def fixture() -> Fixture:
            index, pairing = next(waiting)
            check_players(pairing.players, self.config)
            playing[index] = pairing
            return replace(pairing.fixture(), watched=pairing.record)

        def watch(index: int, slot: int, arena: Arena) -> None:
            recorder.watch(index, slot, arena)
            if isinstance(engine := arena.env.engine, OpenRAEngine) and not arena.env.running[slot]:
                orareps[index] = engine.replay(slot, playing[index].names)

        # Unlike a generator, this can be asked again after `waiting` has run dry.
        fixtures = starmap(fixture, repeat(()))
        with closing(play(self._open(), fixtures, watch)) as games:
            for index, result in games:
                pairing = playing.pop(index)
                replay = recorder.finish(index, result, pairing.names) if pairing.record else None
                replay = replay and replace(replay, orarep=orareps.pop(index, None))
                yield index, Played(pairing, result, replay)

    def close(self) -> None:
        if self._env is not None:
            self._env.close()
            self._env = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Self], tuple[EnvConfig, int, int]]:
        """A copy starts afresh."""
        return type(self), (self.config, self._workers, self._slots)

    def _open(self) -> BatchEnv:
        if self._env is None:
            self._env = BatchEnv(self.config.unshaped(), self._slots, self._workers)
        return self._env


def check_players(players: Iterable[Player], config: EnvConfig) -> None:
    """Refuse a player that cannot play under `config`."""
    for player in players:
        if player.stock_bot and config.engine != "openra":
            raise InputError(f"{player.name} plays only on OpenRA itself; use --engine openra")
