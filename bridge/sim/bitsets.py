"""Sets of cells as bits. `state.py` describes planes and tiles."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from ..arrays import Array, Record
from ..kernels import helper
from ..maps import MAX_SIDE
from .state import TILE_MARGIN

MAX_RADIUS = 13
FAR = 1 << 20


def pack_plane(cells: Array) -> Array:
    """The plane for a boolean grid."""
    padded = np.zeros((MAX_SIDE + 2, MAX_SIDE), np.bool_)
    padded[1 : len(cells) + 1, : cells.shape[1]] = cells
    return np.packbits(padded, axis=1, bitorder="little").view("<i8")


def pack_tiles(cells: Array) -> Array:
    """The tiles for boolean grids whose sides are multiples of 8."""
    *grids, height, width = cells.shape
    squares = cells.reshape(*grids, height // 8, 8, width // 8, 8).swapaxes(-2, -3)
    packed = np.packbits(squares.reshape(*squares.shape[:-2], 64), axis=-1, bitorder="little")
    return np.ascontiguousarray(packed).view("<i8")[..., 0]


def _discs() -> Array:
    offsets = np.arange(8 * (2 * TILE_MARGIN + 1)) - 8 * TILE_MARGIN - np.arange(8)[:, None]
    squared = offsets[:, None, :, None] ** 2 + offsets[None, :, None, :] ** 2
    return np.array([pack_tiles(squared <= radius**2) for radius in range(MAX_RADIUS + 1)])


DISCS = _discs()
"""[radius, y % 8, x % 8]: the 5 × 5 tiles around a cell's own, with the cells within that radius of it."""


@helper
def plane_has(plane: Array, x: int, y: int) -> int:
    return int(plane[y + 1, x >> 6] >> (x & 63) & 1)


@helper
def plane_put(plane: Array, x: int, y: int, member: bool) -> None:
    plane[y + 1, x >> 6] = plane[y + 1, x >> 6] & ~(1 << (x & 63)) | int(member) << (x & 63)


@helper
def tiles_have(tiles: Array, x: int, y: int) -> bool:
    return bool(tiles[(y >> 3) + TILE_MARGIN, (x >> 3) + TILE_MARGIN] >> ((y & 7) * 8 + (x & 7)) & 1)


@helper
def tiles_put(tiles: Array, x: int, y: int, member: bool) -> None:
    row, column, bit = (y >> 3) + TILE_MARGIN, (x >> 3) + TILE_MARGIN, (y & 7) * 8 + (x & 7)
    tiles[row, column] = tiles[row, column] & ~(1 << bit) | int(member) << bit


@helper
def add_disc(tiles: Array, x: int, y: int, radius: int) -> None:
    disc, top, left = DISCS[radius, y & 7, x & 7], y >> 3, x >> 3
    if radius <= 8:
        for row in range(1, 4):
            for column in range(1, 4):
                tiles[top + row, left + column] |= disc[row, column]
    else:
        for row in range(5):
            for column in range(5):
                tiles[top + row, left + column] |= disc[row, column]


@helper
def tiles_met(tiles: Array, x: int, y: int, radius: int) -> int:
    """Bit `8 * row + column` is set for each of a disc's tiles that shares a cell with `tiles`."""
    disc, top, left, met = DISCS[radius, y & 7, x & 7], y >> 3, x >> 3, 0
    if radius <= 8:
        for row in range(1, 4):
            for column in range(1, 4):
                met |= int(tiles[top + row, left + column] & disc[row, column] != 0) << 8 * row + column
    else:
        for row in range(5):
            for column in range(5):
                met |= int(tiles[top + row, left + column] & disc[row, column] != 0) << 8 * row + column
    return met


@helper
def disc_meets(tiles: Array, x: int, y: int, radius: int) -> bool:
    disc, top, left, shared = DISCS[radius, y & 7, x & 7], y >> 3, x >> 3, 0
    for row in range(5):
        for column in range(5):
            shared |= tiles[top + row, left + column] & disc[row, column]
    return shared != 0


@helper
def words_across(world: Record) -> int:
    """How many words of a plane's row the map covers."""
    return int(world.width + 63 >> 6)


@helper
def tiles_end(cells: int) -> int:
    """The index just past the last row or column of tiles, on a map that is so many cells high or wide."""
    return (cells + 7 >> 3) + TILE_MARGIN


@helper
def _nearest_in_row(row: Array, other: Array, words: int, x: int) -> int:
    """The column that is nearest to x among the set bits of two planes' rows, or FAR."""
    best = FAR
    for word in range(words):
        bits, here = row[word] | other[word], x - 64 * word
        east_mask = -1 if here <= 0 else 0 if here >= 64 else -1 << here
        if bits & east_mask and abs(trailing_zeros(bits & east_mask) - here) < abs(best - x):
            best = 64 * word + trailing_zeros(bits & east_mask)
        if bits & ~east_mask and abs(63 - leading_zeros(bits & ~east_mask) - here) < abs(best - x):
            best = 64 * word + 63 - leading_zeros(bits & ~east_mask)
    return best


@helper
def nearest_member(world: Record, plane: Array, other: Array, x: int, y: int) -> tuple[int, int]:
    """The cell of either plane that is nearest to (x, y); or that cell itself if both are empty."""
    best, lowest = (x, y), FAR
    for turn in range(2 * MAX_SIDE):
        row = y + ((turn + 1) >> 1) * (1 if turn & 1 else -1)
        if (row - y) ** 2 >= lowest:
            break
        if 0 <= row < world.height:
            column = _nearest_in_row(plane[row + 1], other[row + 1], words_across(world), x)
            if (column - x) ** 2 + (row - y) ** 2 < lowest:
                best, lowest = (column, row), (column - x) ** 2 + (row - y) ** 2
    return best
