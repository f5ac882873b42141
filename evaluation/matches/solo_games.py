"""Workers that each play whole games of the simulator by themselves, and never wait for one another."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from threading import Event, Lock

import numpy as np

from ...agents.turns import turn_of
from ...bridge.arrays import Array
from ...bridge.calls import Call
from ...envs.arena import Arena, Fixture
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.policy import Policy
from ...envs.results import GameResult, MoveTimes
from ...envs.solo import MOST_STEPS

_KEPT_TURNS = 16
_MOST_TAKEN = 12
"""A worker starts up to this many games together, and reads their results together. Doing so for each game
takes four times as long, because playing a game pushes Python's code and data out of the CPU's cache."""


class SoloGames:
    def __init__(self, config: EnvConfig, workers: int, idle: "list[Worker] | None" = None) -> None:
        """Workers are taken from `idle` and left there, so that later games need not make them again."""
        self._config, self._workers, self._idle = config, workers, [] if idle is None else idle
        self._pool, self._stop, self._taking = ThreadPoolExecutor(workers, "worker"), Event(), Lock()
        self._waiting = deque[tuple[Fixture, Future[GameResult]]]()

    def start(self, fixture: Fixture) -> Future[GameResult]:
        """Queue a game. Both of its Policies must be compiled, as `has_turn` tells."""
        result = Future[GameResult]()
        self._waiting.append((fixture, result))
        self._pool.submit(self._play_some)
        return result

    def close(self) -> None:
        """Abandon the games that have not ended."""
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)

    def _play_some(self) -> None:
        with self._taking:  # Take fewer games as they run out, so that the workers finish together.
            count = min(-(-len(self._waiting) // (2 * self._workers)), _MOST_TAKEN)
            taken = [self._waiting.popleft() for _ in range(count)]
        try:
            results = self._play([fixture for fixture, _ in taken]) if taken else []
        except BaseException as error:
            for _, future in taken:
                future.set_exception(error)
        else:
            for (_, future), result in zip(taken, results, strict=True):
                future.set_result(result)

    def _play(self, fixtures: Sequence[Fixture]) -> list[GameResult]:
        with self._taking:
            worker = self._idle.pop() if self._idle else Worker(self._config)
        results = worker.play(fixtures, self._stop)
        self._idle.append(worker)
        return results


class Worker:
    def __init__(self, config: EnvConfig) -> None:
        self._arena = Arena(BatchEnv(config, _MOST_TAKEN))
        self._turn: Callable[..., Call] = lru_cache(_KEPT_TURNS)(self._new_turn)

    def play(self, fixtures: Sequence[Fixture], stop: Event) -> list[GameResult]:
        for slot, fixture in enumerate(fixtures):
            self._arena.start(slot, fixture)
        seconds = [self._play_out(slot, fixture, stop) for slot, fixture in enumerate(fixtures)]
        return [self._result(slot, np.concatenate(stretches)) for slot, stretches in enumerate(seconds)]

    def _play_out(self, slot: int, fixture: Fixture, stop: Event) -> list[Array]:
        """Play a game to its end, and return the move times of each call to the kernel."""
        arena, seconds = self._arena, []
        turns = [self._turn(policy, arena.memory.shape[1]) for policy in fixture.policies]
        while arena.env.running[slot]:
            if stop.is_set():
                raise CancelledError
            seconds.append(arena.play_solo(slot, turns, range(MOST_STEPS)).seconds)
        return seconds

    def _result(self, slot: int, seconds: Array) -> GameResult:
        first, second = (MoveTimes(len(each), float(each.sum()), float(each.max())) for each in seconds.T)
        return replace(self._arena.env.result(slot), move_times=(first, second))

    def _new_turn(self, policy: Policy | None, memory_width: int) -> Call:
        """`memory_width` is only a cache key: the arena's memory moves when it grows, which spoils a turn."""
        return turn_of(policy, self._arena.env, self._arena.memory)
