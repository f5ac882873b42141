"""The Commander of a shipped Spec, which keeps its state in records and does its work in two kernels."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ...bridge.arrays import Array, raw
from ...bridge.calls import Call
from ...bridge.maps import GameMap
from ..interface import SeatArrays


class CompiledCommander:
    new_state: ClassVar[Array]
    """A commander's record at the start of a game."""
    memory: ClassVar[np.dtype[Any]]
    """The record of what the observation remembers from earlier Frames."""
    features: ClassVar[np.dtype[Any]]
    """The record that shows an observation's columns by name."""
    kernels: ClassVar[tuple[Callable[..., None], Callable[..., None]]]
    """The kernel that observes, and the one that gives orders."""

    def __init__(self, arrays: SeatArrays) -> None:
        self._commanders = np.zeros(arrays.held.shape, self.new_state.dtype)
        self._memories = np.zeros(arrays.held.shape, self.memory)
        shared = (arrays.held, self._commanders, arrays.books, arrays.geographies, arrays.frames)
        outputs = (arrays.observation.view(self.features)[..., 0], arrays.observation, arrays.action_mask)
        self.observe = Call(self.kernels[0], *shared, self._memories, arrays.max_ticks, *outputs)
        self.give_orders = Call(self.kernels[1], *shared, arrays.actions, arrays.orders)

    def start(self, slot: int, seat: int, game_map: GameMap) -> None:
        raw(self._commanders[slot, seat : seat + 1])[:] = raw(self.new_state[None])
        raw(self._memories[slot, seat : seat + 1])[:] = 0
