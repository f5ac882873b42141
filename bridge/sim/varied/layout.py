"""The plan of a varied map: its size, symmetry and rim, and the places of its spawns and ore fields."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ..canvas import Canvas, Symmetry

SYMMETRIES: dict[Symmetry, float] = {
    "turned": 0.74,
    "mirrored": 0.08,
    "flipped": 0.06,
    "diagonal": 0.06,
    "antidiagonal": 0.06,
}
HOME_MINES = {(1, 2): 0.4, (2, 1): 0.23, (2,): 0.07, (3,): 0.08, (1, 1): 0.07, (2, 2): 0.13, (3, 3): 0.02}
"""The mines in each field beside a spawn, nearest field first, and how often that occurs."""
LEAST_APART = 45
"""Cells between the spawns, as the crow flies."""
Cell = tuple[int, int]


@dataclass(frozen=True)
class Field:
    centre: Cell
    mines: int
    home: bool


@dataclass(frozen=True)
class Layout:
    """Each spawn and field has a twin, which is not listed."""

    canvas: Canvas
    inland: Array
    """[y, x]: the cells from the map's edge, or from its rim of sea or cliffs. It is negative in the rim."""
    spawn: Cell
    to_spawn: Array
    """[y, x]: the cells to the nearer spawn."""
    fields: list[Field]


def between(rng: np.random.Generator, *quantiles: float) -> float:
    """A random number, given its least value, its 10th, 50th and 90th percentiles, and its greatest value."""
    return float(np.interp(rng.random(), (0, 0.1, 0.5, 0.9, 1), quantiles))


def choose(canvas: Canvas, allowed: Array) -> Cell | None:
    cells = np.flatnonzero(allowed)
    return divmod(int(canvas.rng.choice(cells)), canvas.width)[::-1] if len(cells) else None


def to_twin(canvas: Canvas) -> Array:
    """The distance from each cell to its own twin."""
    x, y = canvas.twin((canvas.x, canvas.y))
    distance: Array = np.sqrt((x - canvas.x) ** 2 + (y - canvas.y) ** 2)
    return distance


def to_either(canvas: Canvas, cell: Cell) -> Array:
    """The distance from each cell to `cell` or to its twin, whichever is nearer."""
    return -canvas.both(-canvas.distance(cell))


def lay_out(rng: np.random.Generator) -> Layout:
    canvas, inland = _land(rng)
    side = np.sqrt(np.sum(inland > 0))
    apart, wanted = to_twin(canvas), max(between(rng, 0.55, 0.64, 0.8, 0.98, 1.1) * side, LEAST_APART + 2)
    margin = min(between(rng, 6, 7, 10, 14, 16), inland[apart >= LEAST_APART].max())
    misfit = np.where((inland >= margin) & (apart >= LEAST_APART), np.abs(apart - wanted), np.inf)
    spawn = choose(canvas, misfit <= misfit.min() + 2)
    assert spawn
    to_spawn = to_either(canvas, spawn)
    return Layout(canvas, inland, spawn, to_spawn, _choose_fields(canvas, inland, to_spawn, side))


def _land(rng: np.random.Generator) -> tuple[Canvas, Array]:
    symmetry = list(SYMMETRIES)[rng.choice(len(SYMMETRIES), p=list(SYMMETRIES.values()))]
    side, rim = between(rng, 58, 78, 92, 100, 120), between(rng, -3, -2, 0, 5, 13)
    square = "diagonal" in symmetry or rng.random() < 0.6
    stretch = 1 if square else np.sqrt(between(rng, 1, 1.03, 1.15, 1.6, 2.2))
    sides = sorted(round(min(side * each + 2 * max(rim, 0), 136)) for each in (stretch, 1 / stretch))
    # A reflection puts the spawns at the two ends of the longer side.
    tall = symmetry == "flipped" or (symmetry != "mirrored" and rng.random() < 0.5)
    width, height = sides if tall else sides[::-1]
    canvas = Canvas(rng, width, height, symmetry)
    corner = between(rng, 0, 0.05, 0.3, 0.7, 1) * sides[0] / 2
    dx, dy = (
        np.abs(at - (cells - 1) / 2) - cells / 2 + corner
        for at, cells in ((canvas.x, width), (canvas.y, height))
    )
    outside = (
        np.sqrt(np.maximum(dx, 0) ** 2 + np.maximum(dy, 0) ** 2) + np.minimum(np.maximum(dx, dy), 0) - corner
    )
    outside += rim + rng.uniform(2, 8) * (canvas.noise(9) - 0.6)
    return canvas, -canvas.both(np.maximum(outside, np.maximum(dx, dy) - corner))


def _choose_fields(canvas: Canvas, inland: Array, to_spawn: Array, side: float) -> list[Field]:
    rng, fields = canvas.rng, list[Field]()
    room = np.minimum(to_twin(canvas), np.where(inland >= 3, np.inf, 0))
    """The distance to the nearest field, if one were put here."""

    def place(allowed: Array, mines: int, home: bool) -> None:
        if centre := choose(canvas, allowed):
            fields.append(Field(centre, mines, home))
            np.minimum(room, to_either(canvas, centre), out=room)

    for index, mines in enumerate(list(HOME_MINES)[rng.choice(len(HOME_MINES), p=list(HOME_MINES.values()))]):
        cells = between(rng, 9, 11, 13, 16, 18) if index else between(rng, 8, 9, 11.5, 13, 15)
        place((np.abs(to_spawn - cells) < 1) & (room > 13), mines, True)
    if rng.random() < 0.15:
        place((to_twin(canvas) < 1.5) & (to_spawn > 20) & (inland > 3), int(rng.integers(1, 3)), False)
    extra_mines = int(rng.random() < 0.04)
    for _ in range(max(round(side**2 / 8500 * between(rng, 1.5, 2.5, 3.2, 4.2, 6.5)), 1)):
        nearest = 14 if rng.random() < 0.12 else between(rng, 20, 24, 28, 31, 34) * min(side / 90, 1)
        mines = int(rng.choice((1, 2, 3), p=(0.45, 0.52, 0.03)))
        place((to_spawn > nearest) & (room > 15), mines + extra_mines, False)
    return fields
