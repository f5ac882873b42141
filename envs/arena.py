"""The play loop: Policies take seats in a batched env, and each game goes on until it needs Python.

A game whose Policies and engine are compiled takes many steps in one kernel, so it stays in the CPU's cache
and needs no GIL. Any other game waits after each step, and the waiting games are served in one batch.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from ..bridge.arrays import Array
from ..bridge.calls import CLOCK, WORDS, Call, chain, make, nanoseconds
from ..bridge.engine import Game
from ..bridge.kernels import kernel
from .batch import BatchEnv, Goals
from .faults import PolicyError, ask
from .policy import Observations, Policy, memory_size, some_rows
from .spec import spec_of
from .turns import Turn, all_rows, is_forced

__all__ = ["Arena", "Fixture", "PolicyError", "by_seat"]

_T = TypeVar("_T")
FOREVER = 2**62
TIMES = np.dtype([("served", "f8"), ("moves", "i8"), ("total", "f8"), ("longest", "f8")])
"""A seat's seconds: what Python spent on its next move (NaN if it made none), then its MoveTimes."""


def by_seat(seat: int, own: _T, other: _T) -> tuple[_T, _T]:
    """The two in order of seat, when `own` belongs to `seat`."""
    return (other, own) if seat else (own, other)


@dataclass(frozen=True)
class Fixture:
    """A game and who plays it."""

    game: Game
    policies: tuple[Policy | None, Policy | None]
    """None for a seat that a stock bot plays, or whose actions the caller writes, in the env's own Spec."""
    goals: Goals = (None, None)
    """Where a goal is None, the Policy's own `goal` applies."""
    names: tuple[str | None, str | None] = (None, None)
    """The players' names, for error messages. With None, the name of the Policy's class is used."""
    watched: bool = True
    """Whether `play` shows this game to its watcher, if it has one."""


class Seated(Protocol):
    """What the Arena needs of a Turn."""

    call: Call
    waits: bool
    passes: bool
    memory: Array

    def serve(self, rows: Array) -> None: ...


class Arena:
    """Threads may use it at once, each for slots of its own. A seat's *row* is `2 * slot + seat`."""

    def __init__(self, env: BatchEnv) -> None:
        self.env, self.actions, rows = env, env.chosen, 2 * env.slots
        self.left = np.zeros(env.slots, np.int64)
        """How many more steps `advance` may play in each slot."""
        self.times = np.zeros(rows, TIMES)
        self._fixtures: dict[int, Fixture] = {}
        self._seated: list[Seated | None] = [None] * rows
        self._calls = np.zeros((rows, WORDS), np.int64)
        self._waits = np.zeros(rows, np.int64)
        """For each row that waits for Python, the `id` of its Turn."""
        self._passes = np.zeros(rows, np.bool_)
        self._turns = WeakValueDictionary[int, Turn]()
        """By the `id` of the Policy."""
        self._slots, self._nothing = np.arange(env.slots), chain([])
        self._seen = all_rows(env, env.spec, np.zeros((rows, 0), np.float32))

    def start(self, slot: int, fixture: Fixture) -> None:
        turns = [None if policy is None else self.turn_of(policy) for policy in fixture.policies]
        first, second = (
            getattr(policy, "goal", None) if goal is None else goal
            for goal, policy in zip(fixture.goals, fixture.policies, strict=True)
        )
        own, other = (None if policy is None else spec_of(policy) for policy in fixture.policies)
        self.env.start(slot, fixture.game, (first, second), (own, other))
        self.actions[slot], self._fixtures[slot] = 0, fixture
        for row, turn in enumerate(turns, 2 * slot):
            self.seat(row, turn)
            self.memory(row)[:], self.times[row] = 0, 0

    def turn_of(self, policy: Policy) -> Turn:
        """All of a Policy's seats share one Turn, so that it is asked once for all of them."""
        if (turn := self._turns.get(id(policy))) is None:
            memory = np.zeros((len(self._seated), memory_size(policy)), np.float32)
            seen = all_rows(self.env, spec_of(policy), memory)
            turn = self._turns[id(policy)] = Turn(policy, seen, self.actions.reshape(-1), self._answer)
        return turn

    def seat(self, row: int, turn: Seated | None) -> None:
        """Let `turn` choose for the row from now on. With None, the caller writes its `actions`."""
        self._seated[row], self._waits[row] = turn, id(turn) if turn and turn.waits else 0
        self._calls[row], self._passes[row] = (turn.call.words, turn.passes) if turn else (0, False)

    def memory(self, row: int) -> Array:
        """A view of the memory that the row's Policy has for its game."""
        turn = self._seated[row]
        return turn.memory[row] if turn else np.zeros(0, np.float32)

    def game(self, row: int) -> Game:
        """The game that a row is in, or was in last."""
        return self._fixtures[row // 2].game

    def waits(self, slots: Array | int) -> bool:
        """Whether any of those games needs Python at each step."""
        return not self.env.is_compiled or bool(self._waits.reshape(-1, 2)[slots].any())

    def observations(self, rows: Array) -> Observations:
        """A copy of what those rows see now, without memory. They must play the env's own Spec."""
        return some_rows(self._seen, rows)

    def step(self) -> list[int]:
        """Play one step of every running game. Returns the slots that finished.

        A Policy's fault is a PolicyError.
        """
        if any(self._seated):
            self.left[:] = 1
            self._run(self._slots, self._nothing, self._nothing)
        return self.env.step(self.actions)

    def advance(self, slots: Array, notes: Sequence[Call] = ()) -> list[int]:
        """Play those games until each has ended, has no steps `left`, or waits. Returns those that ended.

        The `notes` are made in each step, once the actions are chosen. Unless the env `is_compiled`, all its
        running games must be among the `slots`, with steps left.
        """
        if not self.env.is_compiled:
            self._run(slots, self._nothing, chain(notes), most=1)
            return self.env.step(self.actions)
        running = slots[self.env.running[slots]]
        prefetch, step = self.env.calls()
        self._run(running, prefetch, chain([*notes, step]))
        ended: list[int] = running[~self.env.running[running]].tolist()
        return ended

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_turns": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The copy's Turns have other addresses, so they are seated again."""
        vars(self).update(state, _turns=WeakValueDictionary())
        for row, turn in enumerate(self._seated):
            self.seat(row, turn)
            if isinstance(turn, Turn):
                self._turns[id(turn.policy)] = turn

    def _run(self, slots: Array, prefetch: Call, step: Call, most: int = FOREVER) -> None:
        if self._waits.any():
            self._serve(slots[self.env.running[slots] & (self.left[slots] > 0)])
        state = (
            self._calls,
            self._waits,
            self._passes,
            self._seen.action_mask,
            self.times,
            self.env.running,
            self.left,
        )
        self.env.threads.run(_play, len(slots), slots, *state, most, prefetch.words, step.words, CLOCK)

    def _serve(self, slots: Array) -> None:
        rows = (2 * slots[:, None] + (0, 1)).reshape(-1)
        waits = self._waits[rows]
        for key in filter(None, dict.fromkeys(waits.tolist())):
            turn = self._seated[(held := rows[waits == key])[0]]
            assert turn is not None
            turn.serve(held)

    def _answer(self, turn: Turn, batch: Observations, rows: Array) -> Array:
        (slot, seat), began = divmod(int(rows[0]), 2), time.perf_counter()
        actions = ask(turn.policy, batch, self._fixtures[slot].names[seat], lambda at: self.game(rows[at]))
        self.times["served"][rows] = (time.perf_counter() - began) / len(rows)
        return actions


@kernel
def _play(
    first: int,
    last: int,
    slots: Array,
    calls: Array,
    waits: Array,
    passes: Array,
    masks: Array,
    times: Array,
    running: Array,
    left: Array,
    most: int,
    prefetch: Array,
    step: Array,
    clock: int,
) -> None:
    for index in range(first, last):
        slot = slots[index]
        make(prefetch, slot, slot + 1)
        for played in range(most):
            unserved = False
            for row in range(2 * slot, 2 * slot + 2 * (played > 0)):
                unserved |= waits[row] != 0 and not (passes[row] and is_forced(masks[row]))
            if unserved or not (running[slot] and left[slot]):
                break
            for row in range(2 * slot, 2 * slot + 2):
                if calls[row, 0]:
                    own, began = times[row], nanoseconds(clock)
                    make(calls[row], row, row + 1)
                    seconds = own.served + (nanoseconds(clock) - began) / 1e9
                    if not np.isnan(seconds):
                        own.moves += 1
                        own.total += seconds
                        own.longest = max(own.longest, seconds)
            make(step, slot, slot + 1)
            left[slot] -= 1
