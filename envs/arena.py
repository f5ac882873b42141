"""Seating Policies in a batched env, and playing games through."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np

from ..bridge.arrays import Array
from ..bridge.calls import Call
from ..bridge.engine import Game
from ..bridge.errors import InputError
from .batch import BatchEnv, Goals
from .faults import Fault, Forfeiting, PolicyError, ask
from .policy import Observations, Policy, memory_size
from .results import GameResult, MoveTimes, Outcome
from .solo import Stretch
from .spec import Spec, spec_of

__all__ = ["Arena", "Fixture", "PolicyError", "Watcher", "ask", "by_seat", "play"]

_T = TypeVar("_T")
_Seating = tuple[Spec, Array, list[tuple[Policy, slice]]]
"""A Spec, the rows that play it, sorted by Policy, and the slice of those rows that each Policy holds."""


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


class Arena:
    """Asks each Policy once a step for all the seats that it holds, and keeps its per-game memory.

    A seat's *row* is `2 * slot + seat`.
    """

    def __init__(self, env: BatchEnv) -> None:
        self.env = env
        self.actions = np.zeros((env.slots, 2), np.int64)
        self.memory = np.zeros((2 * env.slots, 0), np.float32)
        """[row, the largest `memory_size` so far]."""
        self._policies: list[Policy | None] = [None] * (2 * env.slots)
        self._fixtures: dict[int, Fixture] = {}
        self._seating: list[_Seating] | None = None

    def make_room(self, policies: Iterable[Policy | None]) -> None:
        """Allocate what those Policies need, so that no array moves when threads later start games."""
        for policy in policies:
            if policy is not None:
                self.env.arrays(spec_of(policy))
            if (missing := memory_size(policy) - self.memory.shape[1]) > 0:
                self.memory = np.pad(self.memory, ((0, 0), (0, missing)))

    def start(self, slot: int, fixture: Fixture) -> None:
        for row, policy in enumerate(fixture.policies, 2 * slot):
            if getattr(policy, "needs_entities", False) and not self.env.config.entities:
                raise InputError(
                    f"{type(policy).__name__} needs entities; configure the env with entities=True"
                )
            self.make_room([policy])
            self._policies[row], self.memory[row] = policy, 0
        first, second = (
            getattr(policy, "goal", None) if goal is None else goal
            for goal, policy in zip(fixture.goals, fixture.policies, strict=True)
        )
        own, other = (None if policy is None else spec_of(policy) for policy in fixture.policies)
        self.env.start(slot, fixture.game, (first, second), (own, other))
        self.actions[slot], self._fixtures[slot], self._seating = 0, fixture, None

    def game(self, row: int) -> Game:
        """The game that a row is in, or was in last."""
        return self._fixtures[row // 2].game

    def policy(self, row: int) -> Policy | None:
        """The Policy that plays a row, or played it last."""
        return self._fixtures[row // 2].policies[row % 2]

    def play_solo(self, slot: int, turns: Sequence[Call], steps: range) -> Stretch:
        """`BatchEnv.play_solo`, with `turns` that stand for the Policies."""
        stretch = self.env.play_solo(slot, turns, steps)
        if not self.env.running[slot]:
            self._vacate([slot])
        return stretch

    def observations(self, rows: Array, spec: Spec | None = None) -> Observations:
        """A copy of what those rows see now, without memory. They play `spec`, or else the env's own."""
        env, seats, spec = self.env, 2 * self.env.slots, spec or self.env.spec
        arrays = env.arrays(spec)
        return Observations(
            arrays.observation.reshape(seats, -1).take(rows, axis=0),
            arrays.action_mask.reshape(seats, -1).take(rows, axis=0),
            env.random.reshape(seats, -1).take(rows, axis=0),
            np.empty((len(rows), 0), np.float32),
            env.entities.reshape(seats, *env.entities.shape[2:])[rows] if env.config.entities else None,
            spec,
        )

    def step(self) -> list[int]:
        """Let the Policies write their part of `actions`, and step. Returns the slots that finished.

        A Policy's fault is a PolicyError.
        """
        if self._seating is None:
            self._seating = self._seat()
        for seating in self._seating:
            self._ask(*seating)
        finished = self.env.step(self.actions)
        self._vacate(finished)
        return finished

    def _vacate(self, slots: Iterable[int]) -> None:
        for slot in slots:
            self._policies[2 * slot] = self._policies[2 * slot + 1] = self._seating = None

    def _ask(self, spec: Spec, rows: Array, parts: list[tuple[Policy, slice]]) -> None:
        # All rows are copied at once, since a ranking seats many Policies with a few rows each.
        seen, chosen = self.observations(rows, spec), np.empty(len(rows), np.int64)
        for policy, part in parts:
            size, held = memory_size(policy), rows[part]
            batch = Observations(
                seen.observation[part],
                seen.action_mask[part],
                seen.random[part],
                self.memory[held, :size] if size else seen.memory[part],
                None if seen.entities is None else seen.entities[part],
                spec,
            )
            chosen[part] = self._answer(policy, batch, held)
            if size:
                self.memory[held, :size] = batch.memory
        self.actions.put(rows, chosen)

    def _answer(self, policy: Policy, batch: Observations, rows: Array) -> Array:
        slot, seat = divmod(int(rows[0]), 2)
        return ask(policy, batch, self._fixtures[slot].names[seat], lambda index: self.game(rows[index]))

    def _seat(self) -> list[_Seating]:
        groups: dict[int, tuple[Policy, list[int]]] = {}
        for row, policy in enumerate(self._policies):
            if policy is not None:
                groups.setdefault(id(policy), (policy, []))[1].append(row)
        specs: dict[Spec, tuple[list[int], list[tuple[Policy, slice]]]] = {}
        for policy, held in groups.values():
            rows, parts = specs.setdefault(self.env.spec_at(*divmod(held[0], 2)), ([], []))
            parts.append((policy, slice(len(rows), len(rows) + len(held))))
            rows += held
        return [(spec, np.array(rows, np.int64), parts) for spec, (rows, parts) in specs.items()]


class _Referee(Arena):
    """An Arena that also times the Policies, and ends a game that one of them forfeits."""

    def __init__(self, env: BatchEnv) -> None:
        super().__init__(env)
        self._faults: dict[int, Fault] = {}
        self._seconds = np.full(2 * env.slots, np.nan)
        """The seconds that each row's move took in this step, or NaN if it made none."""
        self._moves, self._total, self._longest = np.zeros((3, 2 * env.slots))

    def start(self, slot: int, fixture: Fixture) -> None:
        super().start(slot, fixture)
        for row in (2 * slot, 2 * slot + 1):
            self._faults.pop(row, None)
            self._moves[row] = self._total[row] = self._longest[row] = 0

    def step(self) -> list[int]:
        self._seconds[:] = np.nan
        finished = super().step()
        self._moves += self._seconds >= 0
        self._total += np.fmax(self._seconds, 0)
        np.fmax(self._longest, self._seconds, out=self._longest)
        if forfeited := sorted({row // 2 for row in self._faults if self.env.running[row // 2]}):
            self.env.running[forfeited] = False
            self._vacate(forfeited)
        return sorted(finished + forfeited)

    def result(self, slot: int) -> GameResult:
        first, second = (
            MoveTimes(int(self._moves[row]), float(self._total[row]), float(self._longest[row]))
            for row in (2 * slot, 2 * slot + 1)
        )
        result = replace(self.env.result(slot), move_times=(first, second))
        if not any(faults := (self._faults.get(2 * slot), self._faults.get(2 * slot + 1))):
            return result
        outcome = Outcome.DRAW if all(faults) else Outcome.LOSS if faults[0] else Outcome.WIN
        return replace(result, outcomes=(outcome, outcome.opposite()), error=None, forfeits=faults)

    def _answer(self, policy: Policy, batch: Observations, rows: Array) -> Array:
        if isinstance(policy, Forfeiting):
            moves = policy.moves(batch)
            self._seconds[rows] = moves.seconds
            self._faults |= {int(rows[index]): fault for index, fault in moves.faults.items()}
            return moves.actions
        began = time.perf_counter()
        actions = super()._answer(policy, batch, rows)
        self._seconds[rows] = (time.perf_counter() - began) / len(rows)
        return actions


Watcher = Callable[[int, int, Arena], None]
"""Called with a fixture's index, its slot and the arena, at a game's start and after each of its steps."""


def play(
    env: BatchEnv, fixtures: Iterable[Fixture], watch: Watcher | None = None
) -> Iterator[tuple[int, GameResult]]:
    """Play fixtures, taking the next as a slot falls free. Yields each one's index and result as it ends.

    While any game runs, an iterator that had run dry is asked again.
    """
    arena, waiting = _Referee(env), enumerate(fixtures)
    playing: dict[int, int] = {}
    free = list(range(env.slots))
    env.running[:] = False
    while True:
        for index, fixture in islice(waiting, len(free)):
            arena.start(slot := free.pop(0), fixture)
            playing[slot] = index
            if watch:
                watch(index, slot, arena)
        if not playing:
            return
        finished = arena.step()
        free += finished
        if watch:
            for slot, index in playing.items():
                watch(index, slot, arena)
        for slot in finished:
            yield playing.pop(slot), arena.result(slot)
