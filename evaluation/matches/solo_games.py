"""Workers that each play whole games of the simulator by themselves, and never wait for one another."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from threading import Event, local

from ...agents.turns import turn_of
from ...bridge.calls import Call
from ...envs.arena import Arena, Fixture
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.policy import Policy
from ...envs.results import GameResult, MoveTimes
from ...envs.solo import MOST_STEPS

_KEPT_TURNS = 16


class SoloGames:
    def __init__(self, config: EnvConfig, workers: int) -> None:
        self._config, self._pool, self._own = config, ThreadPoolExecutor(workers, "worker"), local()
        self._stop = Event()

    def start(self, fixture: Fixture) -> Future[GameResult]:
        """Both its Policies must have turns."""
        return self._pool.submit(self._play, fixture)

    def close(self) -> None:
        """Abandon the games that have not ended."""
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)

    def _play(self, fixture: Fixture) -> GameResult:
        if not hasattr(self._own, "worker"):
            self._own.worker = _Worker(self._config, self._stop)
        worker: _Worker = self._own.worker
        return worker.play(fixture)


class _Worker:
    def __init__(self, config: EnvConfig, stop: Event) -> None:
        self._arena, self._stop = Arena(BatchEnv(config, 1)), stop
        self._turn: Callable[..., Call] = lru_cache(_KEPT_TURNS)(self._new_turn)

    def play(self, fixture: Fixture) -> GameResult:
        arena, times = self._arena, (MoveTimes(), MoveTimes())
        arena.start(0, fixture)
        turns = [self._turn(policy, arena.memory.shape[1]) for policy in fixture.policies]
        while arena.env.running[0]:
            if self._stop.is_set():
                raise CancelledError
            seconds = arena.play_solo(0, turns, range(MOST_STEPS)).seconds
            first, second = (MoveTimes(len(each), float(each.sum()), float(each.max())) for each in seconds.T)
            times = times[0] + first, times[1] + second
        return replace(arena.env.result(0), move_times=times)

    def _new_turn(self, policy: Policy | None, memory_width: int) -> Call:
        """The arena's memory moves when it grows, and a turn made before that is of no more use."""
        return turn_of(policy, self._arena.env, self._arena.memory)
