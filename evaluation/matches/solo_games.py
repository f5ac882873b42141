"""Workers that each play whole games of the simulator by themselves, and never wait for one another."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from threading import Event, local

from ...agents.turns import turn_of
from ...envs.arena import Arena, Fixture
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.results import GameResult, MoveTimes
from ...envs.solo import MOST_STEPS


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
        if not hasattr(self._own, "arena"):
            self._own.arena = Arena(BatchEnv(self._config, 1))
        arena: Arena = self._own.arena
        arena.start(0, fixture)
        env, first, second = arena.env, MoveTimes(), MoveTimes()
        turns = [turn_of(policy, env, arena.memory) for policy in fixture.policies]
        while env.running[0]:
            if self._stop.is_set():
                raise CancelledError
            seconds = env.play_solo(0, turns, range(MOST_STEPS)).seconds
            own, other = (MoveTimes(len(each), float(each.sum()), float(each.max())) for each in seconds.T)
            first, second = first + own, second + other
        return replace(env.result(0), move_times=(first, second))
