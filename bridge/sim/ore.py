"""Ore on the ground: taken by harvesters, and seeded by mines."""

from ..arrays import Record
from ..kernels import helper
from ..maps import Terrain
from .bitsets import plane_put, tiles_put
from .dice import roll
from .figures import FULL_CELL, SEED_WALK
from .grid import DX, DY, SPIRAL, on_map
from .state import SOLID


@helper
def set_bales(world: Record, x: int, y: int, bales: int) -> None:
    cell = world.cells[y, x]
    if cell.bales == 0 or bales == 0:
        plane_put(world.free_ore, x, y, bales > 0)
    cell.bales = bales
    for seat in range(2):
        tiles_put(world.sides[seat].news, x, y, True)


@helper
def seed(world: Record, mine: Record) -> None:
    """Walk at random from a mine across full cells, and add a bale to the first cell that is not full.

    A bare cell gets two, as in OpenRA, so a bare field yields up to twice what a rich one grows.
    """
    x, y, bits = int(mine.column), int(mine.row), 0
    for step in range(SEED_WALK):
        bits = bits >> 3 if step & 7 else roll(world) >> 8
        x, y = x + DX[bits & 7], y + DY[bits & 7]
        if not on_map(world, x, y):
            return
        cell = world.cells[y, x]
        if cell.gems != mine.gems or cell.bales < FULL_CELL[mine.gems]:
            fertile = Terrain.CLEAR.value <= cell.terrain <= Terrain.ROAD.value and cell.crowd != SOLID
            if fertile and (cell.bales == 0 or cell.gems == mine.gems):
                cell.gems = mine.gems
                set_bales(world, x, y, max(cell.bales, 1) + 1)
            return


@helper
def known_ore_near(world: Record, seat: int, x: int, y: int) -> tuple[int, int]:
    """The nearest cell on which a seat last saw ore; or (x, y) itself if there is none near."""
    for index in range(len(SPIRAL)):
        column, row = x + SPIRAL[index, 0], y + SPIRAL[index, 1]
        if on_map(world, column, row) and world.cells[row, column].ore_seen[seat] > 0:
            return column, row
    return x, y
