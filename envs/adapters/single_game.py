"""One game at a time, in a form that can be copied and pickled."""

from typing import Any

import numpy as np

from ...bridge.arrays import Array
from ...bridge.errors import InputError
from ..arena import Arena, Fixture
from ..batch import BatchEnv
from .seating import ParallelConfig


class SingleGame:
    """A copy holds the game's actions, and plays them again when it is first used.

    So a copy is small, and works even with a commander that cannot be pickled.
    """

    def __init__(self, config: ParallelConfig) -> None:
        self._config = config
        self._arena: Arena | None = None
        self._fixture: Fixture | None = None
        self._actions: list[list[int]] = []
        """The actions played so far, as [step, seat]."""
        self._copied: tuple[list[Array], Array] | None = None
        """The original's Policy memory and features, kept until this copy has replayed the game."""

    @property
    def fixture(self) -> Fixture:
        if self._fixture is None:
            raise InputError("there is no game yet; call reset() first")
        return self._fixture

    @property
    def env(self) -> BatchEnv:
        return self._caught_up().env

    def features(self, *seats: int) -> Array:
        """Those seats' features in one array, each as its own Spec defines them."""
        return _features(self.env, *seats)

    def start(self, fixture: Fixture) -> None:
        self._fixture, self._actions, self._copied = None, [], None
        self._open().start(0, fixture)
        self._fixture = fixture

    def step(self) -> bool:
        """Play the actions in `env.chosen`, and those of the Policies. Returns whether the game ended."""
        arena = self._caught_up()
        ended = arena.step()
        self._actions += arena.actions.tolist()
        return bool(ended)

    def close(self) -> None:
        if self._arena is not None:
            self._arena.env.close()
        self._arena, self._fixture, self._actions, self._copied = None, None, [], None

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__ | {"_arena": None}
        if self._arena is None or self._fixture is None or self._copied:
            return state
        if self._config.engine != "sim" and self._actions:
            if self._arena.env.running[0]:
                raise InputError(
                    "an OpenRA game cannot be copied or pickled in mid-game; copy the env before its first "
                    "step, or use engine='sim'"
                )
            return SingleGame(self._config).__dict__
        return state | {
            "_copied": ([self._arena.memory(row) for row in (0, 1)], _features(self._arena.env, 0, 1))
        }

    def _open(self) -> Arena:
        if self._arena is None:
            self._arena = Arena(BatchEnv(self._config.batch_config(), slots=1, spec=self._config.spec))
        return self._arena

    def _caught_up(self) -> Arena:
        if self._arena and self._fixture and not self._copied:
            return self._arena
        fixture, arena = self.fixture, self._open()
        if self._copied:
            memory, features = self._copied
            arena.start(0, fixture)
            for actions in self._actions:
                arena.env.step([actions])
            if not np.array_equal(_features(arena.env, 0, 1), features):
                raise InputError(
                    "the copy's game took another course when played again: a commander has chance of its "
                    "own, or the env was pickled by another version"
                )
            (arena.memory(0)[:], arena.memory(1)[:]), self._copied = memory, None
        return arena


def _features(env: BatchEnv, *seats: int) -> Array:
    return np.concatenate([env.arrays(env.spec_at(0, seat)).observation[0, seat] for seat in seats])
