"""Playing games through to their results, with forfeits."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import islice

import numpy as np

from ..bridge.arrays import Array
from .arena import FOREVER, Arena, Fixture
from .batch import BatchEnv
from .course import Chronicle
from .faults import Fault, Forfeiting
from .policy import Observations
from .results import GameResult, MoveTimes, Outcome
from .spec import spec_of
from .turns import Turn

Watcher = Callable[[int, int, Arena], None]
"""Called with a fixture's index, its slot and the arena, at a game's start and after each of its steps."""
_COLLECTED = 16
"""Results are read this many at a time, since each game drives Python out of the CPU's cache."""


class _Referee(Arena):
    """An Arena that notes each game's Course, and ends a game if one of its Policies forfeits it."""

    def __init__(self, env: BatchEnv) -> None:
        super().__init__(env)
        self._faults: dict[int, Fault] = {}
        self._chronicle = Chronicle(env.arrays(env.spec))
        self.notes = (self._chronicle.note,)

    def attend(self, slots: Array) -> list[int]:
        """Play one step of games that need Python. Returns the slots that finished."""
        self.left[slots] = 1
        finished = self.advance(slots, self.notes)
        forfeited = sorted({row // 2 for row in self._faults if self.env.running[row // 2]})
        self.env.running[forfeited] = False
        return sorted(finished + forfeited)

    def take_result(self, slot: int) -> GameResult:
        rows = 2 * slot, 2 * slot + 1
        first, second = (MoveTimes(*self.times[row].tolist()[1:]) for row in rows)
        result = replace(self.env.result(slot), move_times=(first, second), course=self._chronicle.take(slot))
        if not any(faults := (self._faults.pop(rows[0], None), self._faults.pop(rows[1], None))):
            return result
        outcome = Outcome.DRAW if all(faults) else Outcome.LOSS if faults[0] else Outcome.WIN
        return replace(result, outcomes=(outcome, outcome.opposite()), error=None, forfeits=faults)

    def _answer(self, turn: Turn, batch: Observations, rows: Array) -> Array:
        if not isinstance(turn.policy, Forfeiting):
            return super()._answer(turn, batch, rows)
        moves = turn.policy.moves(batch)
        self.times["served"][rows] = moves.seconds
        self._faults |= {int(rows[index]): fault for index, fault in moves.faults.items()}
        return moves.actions


def play(
    env: BatchEnv, fixtures: Iterable[Fixture], watch: Watcher | None = None
) -> Generator[tuple[int, GameResult], None, None]:
    """Play fixtures, taking the next as a slot falls free. Yields each one's index and result.

    Workers play the games that need no Python. Only this thread calls a Policy's `act`, or the watcher.
    Neither the order of the results nor the batches that a Policy sees depend on the workers' timing.
    While any game runs, an iterator that had run dry is asked again.
    """
    arena, waiting, free = _Referee(env), enumerate(fixtures), deque(range(env.slots))
    indices: dict[int, int] = {}
    attended: dict[int, Watcher | None] = {}
    unattended = deque[Future[list[int]]]()
    env.running[:] = False
    workers = ThreadPoolExecutor(env.threads.workers, "worker")
    try:
        while True:
            for index, fixture in islice(waiting, len(free)):
                if not all(env.knows(spec_of(policy)) for policy in fixture.policies if policy is not None):
                    wait(unattended)  # The env's step must not change under the workers.
                arena.start(slot := free.popleft(), fixture)
                indices[slot], arena.left[slot] = index, FOREVER
                if watch and fixture.watched:
                    attended[slot] = watch
                    watch(index, slot, arena)
                elif arena.waits(slot):
                    attended[slot] = None
                else:
                    unattended.append(workers.submit(arena.advance, np.array([slot]), arena.notes))
            if not indices:
                return
            finished = arena.attend(np.sort(list(attended))) if attended else []
            for slot, watcher in attended.items():
                if watcher:
                    watcher(indices[slot], slot, arena)
            for _ in range(
                len(unattended) if finished else min(len(unattended), _COLLECTED * (not attended))
            ):
                finished += unattended.popleft().result()
            for slot in finished:
                attended.pop(slot, None)
                free.append(slot)
                yield indices.pop(slot), arena.take_result(slot)
    finally:
        env.running[:] = False
        workers.shutdown(cancel_futures=True)
