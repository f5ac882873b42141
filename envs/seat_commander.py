"""A Spec in plain Python: one object for each seat of each game, which sees Frames and gives unit orders."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..bridge.arrays import Record
from ..bridge.errors import InputError
from ..bridge.maps import GameMap
from ..bridge.orders import MAX_ORDERS, ORDER, Verb
from .interface import FEATURE_LIMIT, NOOP, SeatArrays, Spec

__all__ = ["Order", "SeatCommander", "seat_spec"]


class Order(NamedTuple):
    """Each Verb says which fields it reads."""

    verb: Verb
    kind: int = 0
    number: int = 1
    """How many to produce."""
    x: float = 0
    y: float = 0
    actor: int = 0
    target: int = 0


class SeatCommander(Protocol):
    def observe(self, frame: Record) -> tuple[ArrayLike, ArrayLike]:
        """Each feature's natural value, and whether each action is legal."""

    def command(self, action: int, frame: Record) -> Iterable[Order]:
        """The orders that carry out a legal action."""


def seat_spec(
    name: str,
    version: int,
    actions: Iterable[str],
    features: dict[str, float],
    commander: Callable[[GameMap, int], SeatCommander],
) -> Spec:
    """A Spec for which `commander(game_map, seat)` is made as each game starts."""
    return Spec(name, version, tuple(actions), features, _Factory(commander, features))


class _Factory:
    def __init__(
        self, commander: Callable[[GameMap, int], SeatCommander], features: dict[str, float]
    ) -> None:
        self.commander, self.features = commander, features
        self.__qualname__ = f"{commander.__module__}.{getattr(commander, '__qualname__', '')}"

    def __call__(self, arrays: SeatArrays) -> "_Commanders":
        return _Commanders(self, arrays)


class _Commanders:
    def __init__(self, factory: _Factory, arrays: SeatArrays) -> None:
        self._make, self._arrays = factory.commander, arrays
        self._units = np.array(list(factory.features.values()), np.float32)
        self._frames = arrays.frames.view()
        self._frames.flags.writeable = False
        self._seats: dict[tuple[int, int], SeatCommander] = {}

    def start(self, slot: int, seat: int, game_map: GameMap) -> None:
        self._seats[slot, seat] = self._make(game_map, seat)

    def observe(self, first: int, last: int) -> None:
        arrays = self._arrays
        for seat, commander in self._held(first, last):
            features, mask = map(np.asarray, commander.observe(self._frames[seat]))
            if (features.shape, mask.shape) != (self._units.shape, arrays.action_mask.shape[2:]):
                raise InputError(
                    f"{type(commander).__name__}.observe must return {len(self._units)} features and a mask "
                    f"of {arrays.action_mask.shape[2]} actions, not shapes {features.shape} and {mask.shape}"
                )
            if np.isnan(features).any():
                raise InputError(f"{type(commander).__name__}.observe returned a feature that is NaN")
            arrays.observation[seat] = np.clip(features / self._units, -FEATURE_LIMIT, FEATURE_LIMIT)
            arrays.action_mask[seat] = mask
            arrays.action_mask[seat][NOOP] = True

    def give_orders(self, first: int, last: int) -> None:
        arrays = self._arrays
        for seat, commander in self._held(first, last):
            name, action = type(commander).__name__, int(arrays.actions[seat])
            orders = list(islice(commander.command(action, self._frames[seat]), MAX_ORDERS + 1))
            if len(orders) > MAX_ORDERS:
                raise InputError(f"{name}.command gave more than the {MAX_ORDERS} orders that a step takes")
            try:
                items = np.array([tuple(map(int, order)) for order in orders], ORDER)
            except (OverflowError, TypeError, ValueError) as error:
                raise InputError(f"{name}.command gave something that is no Order: {error}") from None
            arrays.orders["items"][seat][: len(items)], arrays.orders["length"][seat] = items, len(items)

    def _held(self, first: int, last: int) -> list[tuple[tuple[int, int], SeatCommander]]:
        seats = [(first + slot, seat) for slot, seat in np.argwhere(self._arrays.held[first:last]).tolist()]
        return [(seat, self._seats[seat]) for seat in seats]
