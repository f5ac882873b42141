"""The battlefield of a replay, step by step, as one zlib stream. `steps.js` reads it.

A step has, for each seat: a table of its own actors; a table of the enemies that it knows of, less those that
the other seat's table marks as SEEN; and one byte per block for `explored`, then one for ore.

A table is a count (uint16), the low bytes of six columns, and then their high bytes. They are id, x, y,
kind, health and flags, in order of id. An id is stored less the one before it. The rest are stored less the
same actor's in the last step, with the sign in the lowest bit, so that most bytes are 0.
"""

import zlib

import numpy as np

from ...bridge.arrays import Array, Record
from ...bridge.frame import BLOCK, MAX_ACTORS
from ...bridge.kernels import helper, kernel

SUBCELLS = 16
"""Positions are stored in this fraction of a cell."""
ORE_STEP = 25
"""Credits. A block's ore is stored in steps of this, up to 255 of them."""
SEEN, REMEMBERED = 1, 2
_ID, _X, _Y, _KIND, _HEALTH, _FLAGS = range(6)
_OWN, _KNOWN = range(2)
_TABLE = np.dtype([("count", "i4"), ("rows", "u2", (MAX_ACTORS, 6))])


class Packer:
    def __init__(self, side: int) -> None:
        """`side` is the longer side of the map, in cells."""
        self.blocks = -(-side // BLOCK)
        """How many blocks are stored, across and down."""
        self._stream, self._packed = zlib.compressobj(), bytearray()
        self._tables, self._last = np.zeros((2, 2, 2), _TABLE)
        """[seat, own or known]."""
        self._step = np.empty(self._tables.nbytes + 4 * self.blocks**2, np.uint8)
        self._gone = np.empty((2, 2 * MAX_ACTORS), np.uint16)

    def add(self, frames: Array) -> Array:
        """Takes both seats' Frames. Returns [x or y, actor], in cells, for those gone since the last step."""
        size, gone = _pack(frames, self.blocks, self._tables, self._last, self._step, self._gone)
        self._packed += self._stream.compress(self._step[:size].data)
        self._tables, self._last = self._last, self._tables
        return self._gone[:, :gone] / SUBCELLS

    def finish(self) -> bytes:
        return bytes(self._packed + self._stream.flush())


@kernel
def _pack(
    frames: Array, blocks: int, tables: Array, last: Array, step: Array, gone: Array
) -> tuple[int, int]:
    """Returns how much of `step` and of `gone` it has filled."""
    for seat in range(2):
        _fill(tables[seat, _OWN], frames[seat].own, frames[seat].own_count)
        _fill(tables[seat, _KNOWN], frames[seat].enemies, frames[seat].enemy_count)
    for seat in range(2):
        _mark_seen(tables[seat, _OWN], tables[1 - seat, _KNOWN])
    size = lost = 0
    for seat in range(2):
        frame, own, before = frames[seat], tables[seat, _OWN], last[seat, _OWN]
        for side in range(2):
            size += _write_changes(tables[seat, side], last[seat, side], step[size:])
        for block in range(blocks**2):
            row, column = divmod(block, blocks)
            step[size + block] = frame.explored[row, column]
            step[size + blocks**2 + block] = min((frame.ore[row, column] + ORE_STEP - 1) // ORE_STEP, 255)
        size += 2 * blocks**2
        for index in range(before.count):
            if _find(own, before.rows[index, _ID]) < 0:
                gone[0, lost], gone[1, lost] = before.rows[index, _X], before.rows[index, _Y]
                lost += 1
    return size, lost


@helper
def _fill(table: Record, actors: Array, count: int) -> None:
    """Copy the actors into the table, sorted by id."""
    table.count, rows = count, table.rows
    for index in range(count):
        actor, place = actors[index], index
        while place and rows[place - 1, _ID] > actor.id & 0xFFFF:
            _move(rows, place - 1, place)
            place -= 1
        row = rows[place]
        row[_ID], row[_KIND], row[_HEALTH] = actor.id & 0xFFFF, actor.kind, actor.health
        row[_X], row[_Y] = int(max(actor.x, 0) * SUBCELLS), int(max(actor.y, 0) * SUBCELLS)
        row[_FLAGS] = REMEMBERED * actor.remembered


@helper
def _move(rows: Array, source: int, target: int) -> None:
    for column in range(6):
        rows[target, column] = rows[source, column]


@helper
def _find(table: Record, actor: int) -> int:
    """The first row with that id, or −1."""
    low, high = 0, int(table.count)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if table.rows[middle, _ID] < actor else (low, middle)
    return low if low < table.count and table.rows[low, _ID] == actor else -1


@helper
def _mark_seen(own: Record, known: Record) -> None:
    """Flag the own actors that the enemy sees exactly, and drop those duplicates from the enemy's table."""
    kept = 0
    for index in range(known.count):
        twin = _find(own, known.rows[index, _ID])
        same = twin >= 0 and known.rows[index, _FLAGS] == 0
        for column in range(_FLAGS):
            same = same and own.rows[twin, column] == known.rows[index, column]
        if same:
            own.rows[twin, _FLAGS] = SEEN
        else:
            _move(known.rows, index, kept)
            kept += 1
    known.count = kept


@helper
def _write_changes(table: Record, last: Record, target: Array) -> int:
    """Returns the number of bytes."""
    count, rows = int(table.count), table.rows
    target[0], target[1] = count & 0xFF, count >> 8
    for index in range(count):
        earlier = _find(last, rows[index, _ID])
        for column in range(6):
            word = np.int64(rows[index, column])
            if column == _ID:
                word -= np.int64(rows[index - 1, _ID] if index else 0)
            else:
                word -= np.int64(last.rows[earlier, column] if earlier >= 0 else 0)
                word = (word << 1) ^ (word >> 63)
            target[2 + column * count + index] = word & 0xFF
            target[2 + (6 + column) * count + index] = word >> 8 & 0xFF
    return 2 + 12 * count
