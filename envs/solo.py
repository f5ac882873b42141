"""Playing one slot's game for many steps in a row, players included, without returning to Python.

The game then stays in the CPU's cache, and the thread needs neither the GIL nor any other thread.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..bridge.arrays import Array
from ..bridge.calls import CLOCK, Call, make, make_with, nanoseconds, table
from ..bridge.kernels import kernel
from .interface import Spec

MOST_STEPS = 1200
"""The most steps in one call, so that a thread soon notices a request to stop. A default game fits."""


def is_compiled(spec: Spec) -> bool:
    """Whether a Spec's commander only calls kernels in a step. That is known only of the shipped Specs."""
    return getattr(spec.commander, "__module__", None) == f"{__package__}.{spec.name}.spec"


class Stretch(NamedTuple):
    """Steps in a row of one game. Each array is [step, seat]."""

    actions: Array
    """As they were chosen, masked or not."""
    rewards: Array
    seconds: Array
    """The time that each choice took."""
    potential: Array
    """Φ after the last step, as [seat]."""


class Solo:
    """One slot of a BatchEnv: the calls that step it, and its own part of the env's arrays."""

    def __init__(
        self, slot: int, stepping: Sequence[Call], actions: Array, frames: Array, potentials: Array
    ) -> None:
        self._slot, self._calls = slot, stepping
        self._arguments = table(stepping), actions[slot], frames[slot], potentials[slot]

    def play(self, turns: Sequence[Call], steps: range, last_tick: int) -> tuple[Array, Array, Array]:
        """Returns the actions, the seconds, and the potentials, which begin with those before `steps`."""
        count = min(len(steps), MOST_STEPS)
        chosen, times = np.empty((2, count, 2), np.int64)
        trail = np.empty((count + 1, *self._arguments[-1].shape), np.float32)
        played = _play(
            self._slot, steps.start, table(turns), *self._arguments, last_tick, CLOCK, chosen, times, trail
        )
        return chosen[:played], times[:played] / 1e9, trail[: played + 1]


@kernel
def _play(
    slot: int,
    first_step: int,
    turns: Array,
    stepping: Array,
    actions: Array,
    frames: Array,
    potentials: Array,
    last_tick: int,
    clock: int,
    chosen: Array,
    times: Array,
    trail: Array,
) -> int:
    for step in range(len(trail)):
        for seat in range(2):
            for part in range(potentials.shape[1]):
                trail[step, seat, part] = potentials[seat, part]
        if step == len(chosen) or (step and (frames[0].lost or frames[1].lost or frames[0].tick > last_tick)):
            break
        for seat in range(2):
            began = nanoseconds(clock)
            chosen[step, seat] = actions[seat] = make_with(turns[seat], 2 * slot + seat, first_step + step)
            times[step, seat] = nanoseconds(clock) - began
        for index in range(len(stepping)):
            make(stepping[index])
    return step
