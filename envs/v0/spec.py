"""`v0` as a Spec. Its recorded games must never change."""

import numpy as np

from ...bridge.arrays import raw
from ...bridge.maps import GameMap
from ..spec import SeatArrays, Spec
from . import turn
from .actions import ACTION_NAMES
from .features import FEATURE_NAMES, FEATURE_RECORD, UNITS


class _Commander:
    def __init__(self, arrays: SeatArrays) -> None:
        self._arrays, self.players = arrays, np.zeros(arrays.held.shape, turn.PLAYER)
        self._inputs = (arrays.held, self.players, arrays.books, arrays.geographies, arrays.frames)
        self._outputs = (
            arrays.observation.view(FEATURE_RECORD)[..., 0],
            arrays.observation,
            arrays.action_mask,
        )

    def start(self, slot: int, seat: int, game_map: GameMap) -> None:
        raw(self.players[slot, seat : seat + 1])[:] = raw(turn.NEW_PLAYER)

    def observe(self, first: int, last: int) -> None:
        turn.observe(first, last, *self._inputs, self._arrays.max_ticks, *self._outputs)

    def give_orders(self, first: int, last: int) -> None:
        turn.give_orders(first, last, *self._inputs, self._arrays.actions, self._arrays.orders)


SPEC = Spec("v0", 2, ACTION_NAMES, dict(zip(FEATURE_NAMES, UNITS.tolist(), strict=True)), _Commander)
