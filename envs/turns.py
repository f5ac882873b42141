"""A Turn: how one Policy chooses the actions of any of an env's seats, in kernels or in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..bridge.arrays import Array, plain
from ..bridge.calls import Call, chain, make
from ..bridge.errors import InputError
from ..bridge.kernels import helper, kernel
from .batch import BatchEnv
from .policy import Observations, Policy, memory_size, some_rows
from .spec import Spec, find_spec
from .views import VIEWS, needed_views

Answer = Callable[["Turn", Observations, Array], Array]
"""Returns the actions of a Policy that is not compiled, for a batch and the rows that it was taken from."""


class Compiled(ABC):
    """A Policy whose choices are made by kernels, so that its games need not return to Python."""

    compiled = True
    """False if this one needs Python after all."""

    @abstractmethod
    def calls(self, batch: Observations, actions: Array, probabilities: Array) -> list[Call]:
        """The Calls that choose for a range of the batch's rows. Only a network writes `probabilities`."""

    def act(self, batch: Observations) -> NDArray[np.int64]:
        return self.decide(batch)[0]

    def decide(self, batch: Observations) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The actions, and the probabilities from which they were drawn. It updates the batch's memory."""
        memory, mask = batch.memory[:, : memory_size(self)], plain(batch.action_mask, np.bool_)
        arrays = plain(batch.observation), mask, plain(batch.random), plain(memory)
        own = Observations(*arrays, batch.entities, minimap=batch.minimap)
        actions, probabilities = np.zeros(len(batch), np.int64), np.zeros(mask.shape, np.float32)
        for call in self.calls(own, actions, probabilities):
            call(0, len(batch))
        if own.memory is not memory:
            memory[:] = own.memory
        return actions, probabilities


def check_fit(batch: Observations, spec: Spec, memory: int) -> None:
    """Kernels check no bounds, so a Policy checks a batch's columns before it hands them over."""
    wanted = len(spec.features), len(spec.actions), memory
    given = tuple(each.shape[-1] for each in (batch.observation, batch.action_mask, batch.memory))
    if given != wanted or not batch.random.shape[-1]:
        raise InputError(
            "a Policy for {} features, {} actions and a memory of {} was given {}, {} and {}".format(
                *wanted, *given
            )
        )


def is_compiled(policy: object) -> bool:
    """A Policy that overrides `act` is not, since it may act otherwise than its kernels do."""
    own_act = getattr(getattr(policy, "act", None), "__func__", None) is not Compiled.act
    return isinstance(policy, Compiled) and policy.compiled and not own_act


@dataclass(frozen=True)
class Rows(Observations):
    """What each seat of an env sees, in the env's own arrays. A seat's *row* is `2 * slot + seat`."""

    env: BatchEnv = field(kw_only=True)

    def shown_to(self, policy: Policy) -> tuple["Rows", list[Call]]:
        """The rows with the Policy's own views, and Calls that write any that the env's step does not."""
        env, calls = self.env, []
        views: dict[str, Any] = dict.fromkeys(VIEWS)
        for name, view in env.config.showing(policy).views(find_spec(self.spec)).items():
            if name in needed_views(policy) or not is_compiled(policy):
                array, writer = env.canvases.of(view)
                views[name] = by_row(array)
                calls += [writer.rows] * (array is not env.views.get(name))
        return replace(self, **views), calls


def all_rows(env: BatchEnv, spec: Spec, memory: Array) -> Rows:
    arrays = env.arrays(spec)
    features, masks, random = map(by_row, (arrays.observation, arrays.action_mask, env.random))
    views = {name: by_row(array) for name, array in env.views.items()}
    return Rows(features, masks, random, memory, spec=spec, env=env, **views)


def by_row(array: Array) -> Array:
    return array.reshape(2 * len(array), *array.shape[2:])


class Turn:
    """If it `waits`, `serve` chooses for many rows at once, in Python. Otherwise `call` does, row by row."""

    def __init__(self, policy: Policy, seen: Rows, actions: Array, answer: Answer) -> None:
        """It reads `seen`, as `all_rows` gives it, and writes `actions` [row]."""
        self.policy, self.actions, self.memory = policy, actions, seen.memory
        (self._seen, writers), self._answer = seen.shown_to(policy), answer
        self._write_views = chain(writers) if writers else None
        self.probabilities: Array = np.zeros(seen.action_mask.shape, np.float32)
        self.waits = not is_compiled(policy)
        calls = [] if self.waits else cast(Compiled, policy).calls(self._seen, actions, self.probabilities)
        self.call = chain(calls and [*writers, *calls])
        self.passes = isinstance(policy, Compiled) and not (policy.compiled or self.memory.size)
        self.passes &= find_spec(seen.spec) is seen.env.spec
        """Whether it waits only in steps that offer a choice. Its game plays through the others."""
        if self.passes:
            self.call = Call(_pass, seen.action_mask, actions, self.probabilities)

    def serve(self, rows: Array) -> None:
        if self._write_views:
            _make_for_rows(self._write_views.words, rows)
        batch = some_rows(self._seen, rows)
        self.actions[rows] = self._answer(self, batch, rows)
        if self.memory.size:
            self.memory[rows] = batch.memory


@helper
def is_forced(mask: Array) -> bool:
    """Whether only the first action is legal, as it always is."""
    legal = 0
    for action in range(len(mask)):
        legal += mask[action]
    return legal == 1


@kernel
def _pass(first: int, last: int, masks: Array, actions: Array, probabilities: Array) -> None:
    for row in range(first, last):
        if is_forced(masks[row]):
            for action in range(masks.shape[1]):
                probabilities[row, action] = masks[row, action]
            actions[row] = 0


@kernel
def _make_for_rows(call: Array, rows: Array) -> None:
    for index in range(len(rows)):
        make(call, rows[index], rows[index] + 1)
