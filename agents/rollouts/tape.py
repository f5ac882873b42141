"""Recording some of an env's arrays at each step of each game, from inside the play loop."""

from collections.abc import Mapping

import numpy as np

from ...bridge.arrays import Array
from ...bridge.calls import Call, copy_bytes
from ...bridge.kernels import kernel

_COLUMN = np.dtype([("source", "i8"), ("stride", "i8"), ("target", "i8"), ("size", "i8")])
"""Where one array lies, its bytes from one seat to the next, where its record lies, and a seat's bytes."""


class Tape:
    def __init__(self, sources: Mapping[str, Array], length: int) -> None:
        """Each of the `sources` is [slot, seat, …], and holds a seat's values side by side."""
        self.sources = sources
        self.arrays = {
            name: np.empty((len(each), length, *each.shape[1:]), each.dtype) for name, each in sources.items()
        }
        """By name, [slot, step, seat, …]."""
        self.steps = np.zeros(len(next(iter(sources.values()))), np.int64)
        """How many steps it holds of each slot."""
        columns = [
            (source.ctypes.data, source.strides[1], target.ctypes.data, target[0, 0, :1].nbytes)
            for source, target in zip(sources.values(), self.arrays.values(), strict=True)
        ]
        self.call = Call(_record, self.steps, length, np.array(columns, _COLUMN))
        """Appends a step to some slots. It is valid only while this Tape is alive."""


@kernel
def _record(first: int, last: int, steps: Array, length: int, columns: Array) -> None:
    for slot in range(first, last):
        for index in range(len(columns) if steps[slot] < length else 0):
            column = columns[index]
            for seat in range(2):
                target = column.target + ((slot * length + steps[slot]) * 2 + seat) * column.size
                copy_bytes(target, column.source + (2 * slot + seat) * column.stride, column.size)
        steps[slot] += 1
