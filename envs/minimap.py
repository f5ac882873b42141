"""Drawing a seat's minimap, from its Frame and the static map alone. `planes.py` lists the planes."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..bridge.arrays import Array, Record, raw
from ..bridge.calls import Call
from ..bridge.frame import BLOCK, BLOCKS, FRAME, Holder
from ..bridge.kernels import helper, kernel
from ..bridge.maps import GameMap
from ..bridge.units import AIR_RANGE, BUILDING, FLIES, RANGE
from .chart import CHART, chart_map
from .entities import worth
from .planes import COUNT, CREDITS, ORE, PLANE_NAMES

_ORE, _OWN, _ENEMY = map(PLANE_NAMES.index, ("ore", "own_buildings", "enemy_buildings"))
_OWN_REACH, _REACH, _ANTI_AIR = map(PLANE_NAMES.index, ("own_reach", "enemy_reach", "enemy_anti_air"))
_REMEMBERED, _DERRICKS = map(PLANE_NAMES.index, ("remembered", "derricks"))
_PER_BYTE = ORE * BLOCK * BLOCK
"""The credits of ore in a block that one byte stands for."""
_LAYER = np.where(BUILDING, 0, 1 + FLIES)
"""By Kind: whether it is drawn on its side's plane of buildings, of ground units or of aircraft."""
_DRAWN = np.dtype([(name, FRAME[name]) for name in ("visible", "ore", "explored")], align=True)
"""The Frame's blocks as they were last drawn. Few change in a step, so only those are drawn again."""


@dataclass(frozen=True)
class Minimap:
    size: int
    dtype: ClassVar[type[np.generic]] = np.uint8

    @property
    def shape(self) -> tuple[int, ...]:
        return len(PLANE_NAMES), self.size, self.size

    def writer(self, array: Array, running: Array, frames: Array, geographies: Array) -> "_Writer":
        return _Writer(array, running, frames)


class _Writer:
    def __init__(self, array: Array, running: Array, frames: Array) -> None:
        seats, self._array, self._size = array.shape[:2], array, array.shape[-1]
        self._charts, self._drawn = np.zeros(seats, CHART), np.zeros(seats, _DRAWN)
        self._sums = np.zeros((*seats, _OWN - _ORE, self._size, self._size), np.int64)
        """The exact values behind the planes that are drawn from blocks."""
        arguments = running, frames, self._charts, self._drawn, self._sums, array, array.reshape(*seats, -1)
        self.slots, self.rows = (Call(_write, count, *arguments) for count in (2, 1))

    def start(self, slot: int, game_map: GameMap) -> None:
        self._array[slot] = self._sums[slot] = raw(self._drawn[slot])[:] = 0
        self._charts[slot], self._array[slot, :, :_ORE] = chart_map(game_map, self._size)


@kernel
def _write(
    first: int,
    last: int,
    seats: int,
    running: Array,
    frames: Array,
    charts: Array,
    drawn: Array,
    sums: Array,
    minimaps: Array,
    flat: Array,
) -> None:
    for index in range(seats * first, seats * last):
        slot, seat = index >> 1, index & 1
        if not running[slot]:
            continue
        frame, chart, planes = frames[slot, seat], charts[slot, seat], minimaps[slot, seat]
        _draw_blocks(planes, sums[slot, seat], drawn[slot, seat], frame, chart)
        flat[slot, seat, _OWN * planes[0].size :] = 0
        _draw_actors(planes, frame.own[: frame.own_count], False, chart)
        _draw_actors(planes, frame.enemies[: frame.enemy_count], True, chart)
        for derrick in range(frame.derrick_count):
            if frame.derricks[derrick].holder != Holder.DESTROYED:
                x, y = _place(frame.derricks[derrick], chart, planes.shape[1])
                _add(planes, _DERRICKS, int(x), int(y), COUNT)


@helper
def _draw_blocks(planes: Array, sums: Array, drawn: Record, frame: Record, chart: Record) -> None:
    for y in range((chart.height + BLOCK - 1) // BLOCK):
        changed, visible = 0, frame.visible[y]
        for x in range(BLOCKS):
            changed |= (frame.ore[y, x] != drawn.ore[y, x]) | (frame.explored[y, x] != drawn.explored[y, x])
        if not changed and visible == drawn.visible[y]:
            continue
        for x in range((chart.width + BLOCK - 1) // BLOCK):
            ore = np.int64(frame.ore[y, x]) - np.int64(drawn.ore[y, x])
            explored = int(frame.explored[y, x] > 0) - int(drawn.explored[y, x] > 0)
            seen = (visible >> x & 1) - (drawn.visible[y] >> x & 1)
            if ore | explored | seen:
                _spread(planes, sums, chart, x, y, (ore, 255 * _PER_BYTE * explored, 255 * _PER_BYTE * seen))
                drawn.ore[y, x], drawn.explored[y, x] = frame.ore[y, x], frame.explored[y, x]
        drawn.visible[y] = visible


@helper
def _spread(planes: Array, sums: Array, chart: Record, x: int, y: int, changes: tuple[Any, ...]) -> None:
    """Add one block's changes in `ore`, `explored` and `visible` to the pixels that it covers, by area.

    Lengths are in whole units, of which a pixel has `span`, so that no rounding error builds up.
    """
    size, span = planes.shape[1], 2 * chart.side
    x0, y0 = _corner(chart, x * BLOCK, y * BLOCK)
    x1, y1 = _corner(chart, min((x + 1) * BLOCK, chart.width), min((y + 1) * BLOCK, chart.height))
    left, right, top, bottom = size * min(x0, x1), size * max(x0, x1), size * min(y0, y1), size * max(y0, y1)
    for row in range(top // span, (bottom - 1) // span + 1):
        height = min(bottom, (row + 1) * span) - max(top, row * span)
        for column in range(left // span, (right - 1) // span + 1):
            area = height * (min(right, (column + 1) * span) - max(left, column * span))
            for index, change in enumerate(changes):
                if change:
                    sums[index, row, column] += change * area
                    value = sums[index, row, column] / (_PER_BYTE * span * span)
                    planes[_ORE + index, row, column] = min(math.ceil(value), 255)


@helper
def _corner(chart: Record, x: int, y: int) -> tuple[int, int]:
    """Where a cell's top left corner lies once the map is turned, in half cells from the minimap's own."""
    x, y, turn = 2 * x - chart.width, 2 * y - chart.height, chart.turn
    return turn[0, 0] * x + turn[0, 1] * y + chart.side, turn[1, 0] * x + turn[1, 1] * y + chart.side


@helper
def _place(point: Record, chart: Record, size: int) -> tuple[float, float]:
    """Where a point lies on the minimap, in pixels. An aircraft beyond the edge is drawn at the edge."""
    x, y, turn = point.x - chart.width / 2, point.y - chart.height / 2, chart.turn
    x, y = turn[0, 0] * x + turn[0, 1] * y, turn[1, 0] * x + turn[1, 1] * y
    scale, last = size / chart.side, size - 0.001
    return min(max(x * scale + size / 2, 0.0), last), min(max(y * scale + size / 2, 0.0), last)


@helper
def _draw_actors(planes: Array, actors: Array, enemy: bool, chart: Record) -> None:
    size = planes.shape[1]
    for index in range(len(actors)):
        actor = actors[index]
        x, y = _place(actor, chart, size)
        strength = max((worth(actor) * int(np.int64(actor.health)) + 50 * CREDITS) // (100 * CREDITS), 1)
        _add(planes, (_ENEMY if enemy else _OWN) + _LAYER[actor.kind], int(x), int(y), strength)
        if enemy and actor.remembered:
            _add(planes, _REMEMBERED, int(x), int(y), strength)
        if BUILDING[actor.kind] and RANGE[actor.kind]:
            _draw_reach(planes, _REACH if enemy else _OWN_REACH, x, y, RANGE[actor.kind] * size / chart.side)
        if BUILDING[actor.kind] and AIR_RANGE[actor.kind] and enemy:
            _draw_reach(planes, _ANTI_AIR, x, y, AIR_RANGE[actor.kind] * size / chart.side)


@helper
def _draw_reach(planes: Array, plane: int, x: float, y: float, radius: float) -> None:
    """Mark the defence's own pixel, and those whose centres are within its range."""
    size = planes.shape[1]
    for row in range(max(int(y - radius), 0), min(int(y + radius) + 1, size)):
        for column in range(max(int(x - radius), 0), min(int(x + radius) + 1, size)):
            within = (column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2 <= radius**2
            _add(planes, plane, column, row, COUNT * (within | ((column == int(x)) & (row == int(y)))))


@helper
def _add(planes: Array, plane: int, column: int, row: int, amount: int) -> None:
    planes[plane, row, column] = min(planes[plane, row, column] + amount, 255)
