"""The ore, gems, mines and oil derricks of a varied map."""

import numpy as np

from ...arrays import Array
from ...maps import Terrain
from ..canvas import Canvas, towards
from ..figures import FULL_CELL
from .layout import Cell, Layout, between, choose, to_either, to_twin

DERRICK_PAIRS = (0.09, 0.39, 0.38, 0.08, 0.03, 0.03)
"""How often a map has no pair of derricks, one pair, and so on."""


def neighbours(cells: Array) -> Array:
    """How many of the 3 × 3 cells around each cell are set."""
    padded = np.zeros((len(cells) + 2, cells.shape[1] + 2), np.uint8)
    padded[1:-1, 1:-1] = cells
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    counts: Array = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
    return counts


def oval(canvas: Canvas, centre: tuple[float, float], angle: float, length: float, width: float) -> Array:
    """For each cell, a number that is 0 at the centre of an ellipse and 1 on its outline."""
    dx, dy, cos, sin = canvas.x - centre[0], canvas.y - centre[1], float(np.cos(angle)), float(np.sin(angle))
    distance: Array = np.sqrt(((dx * cos + dy * sin) / length) ** 2 + ((dy * cos - dx * sin) / width) ** 2)
    return distance


def add_ore(layout: Layout) -> tuple[Array, Array, Array]:
    """Returns the bales on each cell, which cells hold gems, and where the mines are."""
    canvas, rng = layout.canvas, layout.canvas.rng
    cells_a_mine, gem_chance = between(rng, 20, 26, 30, 37, 56), rng.choice((0, 0.3), p=(0.7, 0.3))
    ragged = 0.5 * (canvas.noise(3) - 0.5) + rng.uniform(0, 0.9) * (rng.random(canvas.terrain.shape) - 0.5)
    covered, gems, mines = np.zeros((3, *canvas.terrain.shape), np.bool_)
    for field in layout.fields:
        precious = not field.home and rng.random() < gem_chance
        area = (
            cells_a_mine * (0.3 + 0.8 * field.mines) * rng.uniform(0.75, 1.25) * (1 if field.home else 0.85)
        )
        radius, stretch = np.sqrt(area / np.pi), np.sqrt(rng.uniform(1, 1.4 + 0.6 * field.mines))
        # A field lies side-on to the spawn, as map makers lay it for short harvester trips.
        x, y = field.centre
        down, across = np.gradient(layout.to_spawn[y - 1 : y + 2, x - 1 : x + 2])
        angle = np.arctan2(across[1, 1], -down[1, 1]) + rng.normal(0, 0.4 if field.home else 1)
        depth = oval(canvas, field.centre, angle, float(radius * stretch), float(radius / stretch))
        covered |= depth + ragged < 1
        gems |= precious & (depth + ragged < 1.2)
        spacing = min(radius * stretch / field.mines * 1.5, 5)
        for index in range(field.mines):
            column, row = towards(field.centre, angle, spacing * (index - (field.mines - 1) / 2))
            mines[int(np.clip(row, 1, canvas.height - 2)), int(np.clip(column, 1, canvas.width - 2))] = True
    gems, mines = canvas.both(gems), canvas.both(mines)
    covered = canvas.both(covered) & ~mines & (layout.inland > 0) & (layout.to_spawn >= 4)
    # As in OpenRA, a cell starts with the more bales the more of its neighbours have ore.
    bales = np.maximum((neighbours(covered) - covered) * FULL_CELL[gems.astype(int)] // 9, 1)
    return (bales * covered).astype(np.uint8), gems, mines


def add_derricks(layout: Layout, ore: Array, mines: Array) -> tuple[Cell, ...]:
    """Put the mines and derricks on the ground. A derrick has open ground all round, so it closes no way."""
    canvas, derricks = layout.canvas, list[Cell]()
    canvas.terrain[mines] = Terrain.BLOCKED
    roomy = neighbours(neighbours(canvas.ways & (ore == 0) & ~mines) == 9) == 9
    allowed = roomy & (layout.to_spawn > between(canvas.rng, 12, 16, 24, 28, 32)) & (to_twin(canvas) > 7)
    for _ in range(canvas.rng.choice(len(DERRICK_PAIRS), p=DERRICK_PAIRS)):
        if corner := choose(canvas, allowed):
            x, y = canvas.twin((corner[0] + 0.5, corner[1] + 0.5))
            derricks += [corner, (int(x), int(y))]
            allowed &= to_either(canvas, corner) > 7
    for x, y in derricks:
        canvas.terrain[y : y + 2, x : x + 2] = Terrain.BLOCKED
    return tuple(derricks)
