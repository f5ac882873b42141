"""The water, cliffs, trees and roads of a varied map, and the ways between them."""

import numpy as np

from ...arrays import Array
from ...maps import Terrain
from ..canvas import Canvas, clear_way, gap, towards
from .layout import Layout, between, choose
from .resources import neighbours, oval


def add_obstacles(layout: Layout, ore: Array) -> None:
    canvas, rng = layout.canvas, layout.canvas.rng
    grain = canvas.noise(2) - 0.5
    canvas.paint(canvas.noise(3) > rng.uniform(0.88, 1), Terrain.ROUGH)
    _add_outcrops(layout, grain)
    if rng.random() < 0.15:
        _add_divide(layout, grain)
    _add_rim(layout, grain)
    woods = between(rng, 0.005, 0.015, 0.035, 0.08, 0.14) * canvas.noise(10) ** 3 + 0.003
    canvas.paint((rng.random(ore.shape) < woods) & (canvas.terrain != Terrain.WATER), Terrain.BLOCKED)
    base = layout.to_spawn + 4 * grain < between(rng, 5, 6, 8, 11, 14)
    canvas.paint(
        (base & (layout.inland > 0)) | (layout.to_spawn < 5) | (neighbours(ore > 0) > 0), Terrain.CLEAR
    )


def _flood(canvas: Canvas, depth: Array, shore: Terrain) -> None:
    """Water wherever `depth` is above 1, within a shore that is a cell wide."""
    canvas.paint((depth > 0) & (canvas.terrain != Terrain.WATER), shore)
    canvas.paint(depth > 1, Terrain.WATER)


def _add_rim(layout: Layout, grain: Array) -> None:
    canvas, rng = layout.canvas, layout.canvas.rng
    if rng.random() < (0.8 if np.mean(layout.inland < 0) > 0.15 else 0.3):
        _flood(canvas, -layout.inland, Terrain.BEACH if rng.random() < 0.4 else Terrain.BLOCKED)
    else:
        canvas.paint(layout.inland < rng.uniform(0, 4) * (grain - 0.4), Terrain.BLOCKED)


def _add_outcrops(layout: Layout, grain: Array) -> None:
    """Scatter rocks, ponds and cliffs, until they cover a share of the land. Many back onto an ore field."""
    canvas, rng = layout.canvas, layout.canvas.rng
    share, size = between(rng, 0.025, 0.045, 0.075, 0.125, 0.19), rng.uniform(0.7, 1.4)
    ponds, cliffs = rng.choice((0, 0.15, 0.5), p=(0.5, 0.35, 0.15)), rng.uniform(0.1, 0.7)
    backed = [field.centre for field in layout.fields[::-1] if rng.random() < (0.5 if field.home else 0.6)]
    allowed = (layout.to_spawn > 10) & (layout.inland > 0)
    while np.mean(canvas.terrain < Terrain.CLEAR) < share and (centre := choose(canvas, allowed)):
        angle = rng.uniform(0, 2 * np.pi)
        start = towards(backed.pop(), angle + np.pi / 2, 5) if backed else centre
        if rng.random() < cliffs:
            for _ in range(rng.integers(1, 4)):
                end = towards(start, angle, rng.uniform(4, 9))
                canvas.paint(canvas.distance(start, end) + grain < 1.1, Terrain.BLOCKED)
                start, angle = end, angle + rng.uniform(-0.9, 0.9)
            continue
        width = size * between(rng, 1.2, 1.5, 2.4, 4, 6)
        depth = width * (1 - oval(canvas, start, angle, width * rng.uniform(1, 2), width)) + 2 * grain
        if rng.random() < ponds:
            _flood(canvas, depth + 0.5, Terrain.BEACH if rng.random() < 0.5 else Terrain.BLOCKED)
        else:
            canvas.paint(depth > 0, Terrain.BLOCKED)


def _add_divide(layout: Layout, grain: Array) -> None:
    """Part the two halves with a river or a line of cliffs, which has a few gaps."""
    canvas, rng, enemy = layout.canvas, layout.canvas.rng, layout.canvas.twin(layout.spawn)
    offset = (canvas.distance(layout.spawn) ** 2 - canvas.distance(enemy) ** 2) / (
        2 * gap(layout.spawn, enemy)
    )
    depth = rng.uniform(1, 3) + grain - np.abs(offset + 6 * (canvas.noise(14) - 0.5))
    for _ in range(rng.integers(1, 4)):
        if ford := choose(canvas, (np.abs(offset) < 1) & (layout.inland > 4)):
            depth = np.minimum(depth, -canvas.both(rng.uniform(4, 9) - canvas.distance(ford)))
    if rng.random() < 0.5:
        _flood(canvas, depth + 1, Terrain.BEACH)
    else:
        canvas.paint(depth > 0, Terrain.BLOCKED)


def connect(layout: Layout) -> None:
    """Lay roads, and clear a way to whatever is cut off. Afterwards `ways` holds all that can be reached."""
    canvas, rng, spawn = layout.canvas, layout.canvas.rng, layout.spawn
    for _ in range(int(between(rng, 0, 1, 4, 7, 10))):
        start, angle = canvas.point(4), rng.integers(8) * np.pi / 4
        for _ in range(3):
            end = towards(start, angle, rng.uniform(8, 24))
            paved = (canvas.distance(start, end) < 0.75) & (canvas.terrain == Terrain.CLEAR)
            canvas.paint(paved, Terrain.ROAD)
            start, angle = end, angle + rng.choice((-1, 1)) * np.pi / 4
    goals = [canvas.twin(spawn), *(field.centre for field in layout.fields)]
    # An army needs a way that is three cells wide.
    wide = _reached(neighbours(canvas.terrain >= Terrain.CLEAR) == 9, spawn)
    for x, y in goals:
        if not wide[y, x]:
            cells = np.argwhere(wide)[:, ::-1]
            clear_way(
                canvas, (x, y), tuple(cells[np.argmin(np.sum((cells - (x, y)) ** 2, axis=1))].tolist()), False
            )
            wide = _reached(
                (neighbours(canvas.terrain >= Terrain.CLEAR) == 9) | canvas.both(canvas.ways), spawn
            )
    canvas.ways = _reached(canvas.terrain >= Terrain.CLEAR, spawn)


def _reached(passable: Array, start: tuple[int, int]) -> Array:
    """The cells that can be walked to. The flood keeps the map in one integer, with a bit for a cell."""
    padded = np.pad(passable, ((0, 0), (0, 1)))
    row, ground = padded.shape[1], int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")
    before, cells = 0, 1 << start[1] * row + start[0]
    while cells != before:
        before, cells = cells, cells | (cells << 1 | cells >> 1 | cells << row | cells >> row) & ground
    bits = np.frombuffer(cells.to_bytes(padded.size // 8 + 1, "little"), np.uint8)
    return np.unpackbits(bits, count=padded.size, bitorder="little").reshape(padded.shape)[:, :-1] > 0
