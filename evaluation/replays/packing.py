"""The battlefield of a replay, step by step, as one zlib stream. `steps.js` reads it.

A step has, for each seat: a table of its own actors; a table of the enemies that it knows of, less those that
the other seat's table marks as SEEN; and one byte per block for `explored`, then one for ore.

A table is a count (uint16), the low bytes of six columns, and then their high bytes. They are id, x, y,
kind, health and flags, in order of id. An id is stored less the one before it. The rest are stored less the
same actor's in the last step, with the sign in the lowest bit, so that most bytes are 0.
"""

import zlib

import numpy as np

from ...bridge.arrays import Array

SUBCELLS = 16
"""Positions are stored in this fraction of a cell."""
ORE_STEP = 25
"""Credits. A block's ore is stored in steps of this, up to 255 of them."""
SEEN, REMEMBERED = 1, 2
_ID, _X, _Y, _KIND, _HEALTH, _FLAGS = range(6)
_NOBODY = np.zeros((6, 0), np.uint16)


class Packer:
    def __init__(self) -> None:
        self._stream, self._packed = zlib.compressobj(), bytearray()
        self._last = [(_NOBODY, _NOBODY)] * 2

    def add(self, frames: Array) -> Array:
        """Takes both seats' Frames. Returns [x or y, actor], in cells, for those gone since the last step."""
        own = [_table(frame["own"][: frame["own_count"]]) for frame in frames]
        known = [_table(frame["enemies"][: frame["enemy_count"]]) for frame in frames]
        for seat, table in enumerate(own):
            enemies = known[1 - seat]
            visible = np.flatnonzero(enemies[_FLAGS] == 0)
            _, seen, twins = np.intersect1d(_keys(table), _keys(enemies)[visible], return_indices=True)
            table[_FLAGS, seen] = SEEN
            known[1 - seat] = np.delete(enemies, visible[twins], axis=1)
        gone = []
        for seat, frame in enumerate(frames):
            tables, last = (own[seat], known[seat]), self._last[seat]
            ore = np.minimum((frame["ore"].astype(int) + ORE_STEP - 1) // ORE_STEP, 255).astype(np.uint8)
            for part in (*map(_changes, tables, last), frame["explored"].tobytes(), ore.tobytes()):
                self._packed += self._stream.compress(part)
            gone.append(last[0][_X:_KIND, ~np.isin(last[0][_ID], own[seat][_ID])])
            self._last[seat] = tables
        return np.hstack(gone) / SUBCELLS

    def finish(self) -> bytes:
        return bytes(self._packed + self._stream.flush())


def _table(actors: Array) -> Array:
    table = np.empty((6, len(actors)), np.uint16)
    table[_ID], table[_KIND], table[_HEALTH] = actors["id"] & 0xFFFF, actors["kind"], actors["health"]
    table[_X], table[_Y] = actors["x"].clip(0) * SUBCELLS, actors["y"].clip(0) * SUBCELLS
    table[_FLAGS] = REMEMBERED * actors["remembered"]
    return table[:, table[_ID].argsort(kind="stable")]


def _keys(table: Array) -> Array:
    """One number for each actor, which holds all its columns but the flags."""
    keys: Array = np.array([1 << 48, 1 << 32, 1 << 16, 1 << 8, 1], np.uint64) @ table[:_FLAGS]
    return keys


def _changes(table: Array, last: Array) -> bytes:
    change = table.astype(np.int32)
    if last.size:
        place = np.searchsorted(last[_ID], table[_ID]).clip(max=last.shape[1] - 1)
        change -= last[:, place] * (last[_ID, place] == table[_ID])
    words = (change << 1) ^ (change >> 31)
    words[_ID] = np.diff(table[_ID], prepend=0)
    planes = np.stack((words & 0xFF, words >> 8)).astype(np.uint8)
    return int(table.shape[1]).to_bytes(2, "little") + planes.tobytes()
