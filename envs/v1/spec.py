"""`v1` as a Spec."""

import numpy as np

from ...bridge.arrays import raw
from ...bridge.maps import GameMap
from ..spec import SeatArrays, Spec
from .actions import ACTION_NAMES
from .command import give_orders
from .features import FEATURE_NAMES, FEATURE_RECORD, UNITS
from .intelligence import MEMORY
from .observation import observe
from .state import COMMANDER, NEW_COMMANDER

LATENCY = 10
"""Ticks, as for a player on a network."""


class _Commander:
    def __init__(self, arrays: SeatArrays) -> None:
        self._commanders = np.zeros(arrays.held.shape, COMMANDER)
        self._memories = np.zeros(arrays.held.shape, MEMORY)
        shared = (arrays.held, self._commanders, arrays.books, arrays.geographies, arrays.frames)
        features = arrays.observation.view(FEATURE_RECORD)[..., 0]
        outputs = (features, arrays.observation, arrays.action_mask)
        self._observing = (*shared, self._memories, arrays.max_ticks, *outputs)
        self._ordering = (*shared, arrays.actions, arrays.orders)

    def start(self, slot: int, seat: int, game_map: GameMap) -> None:
        raw(self._commanders[slot, seat : seat + 1])[:] = raw(NEW_COMMANDER[None])
        raw(self._memories[slot, seat : seat + 1])[:] = 0

    def observe(self, first: int, last: int) -> None:
        observe(first, last, *self._observing)

    def give_orders(self, first: int, last: int) -> None:
        give_orders(first, last, *self._ordering)


SPEC = Spec("v1", 1, ACTION_NAMES, dict(zip(FEATURE_NAMES, UNITS.tolist(), strict=True)), _Commander, LATENCY)
