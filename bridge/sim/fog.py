"""What each player sees, and what it remembers."""

from numba.cpython.unsafe.numbers import trailing_zeros

from ..arrays import Record
from ..frame import BLOCK
from ..kernels import helper
from ..maps import GEM_VALUE, ORE_VALUE
from ..units import Kind, Role
from .bitsets import add_disc, tiles_have
from .figures import RADAR_UNPOWERED_SIGHT, UNITS
from .state import TILE_MARGIN, TILES_ACROSS


@helper
def health(actor: Record) -> int:
    """Percent, rounded up."""
    full = UNITS[actor.kind].hp
    return 100 if actor.hp == full else int((100 * actor.hp + full - 1) // full)


@helper
def draw_base_sight(world: Record, side: Record) -> None:
    for row in range(TILES_ACROSS):
        for column in range(TILES_ACROSS):
            side.base_sight[row, column] = 0 if world.fog else -1
    for index in range(side.count):
        actor = world.actors[side.roster[index]]
        if actor.hp > 0 and UNITS[actor.kind].role <= Role.DEFENCE:
            dark = actor.kind == Kind.RADAR and side.power_drain > side.power_supply
            sight = RADAR_UNPOWERED_SIGHT if dark else UNITS[actor.kind].sight
            # The centre of a building with an even side lies between cells.
            add_disc(side.base_sight, int(actor.x), int(actor.y), sight)
            add_disc(side.base_sight, int(actor.x - 0.25), int(actor.y - 0.25), sight)


@helper
def draw_sight(world: Record, side: Record) -> None:
    """Redraw the fog from where everything is now. Until the next time, moving units only push it back."""
    for row in range(TILE_MARGIN, (world.height + 7 >> 3) + TILE_MARGIN):
        for column in range(TILES_ACROSS):
            side.visible[row, column] = side.base_sight[row, column]
    for index in range(side.count):
        actor = world.actors[side.roster[index]]
        if actor.hp > 0 and UNITS[actor.kind].role > Role.DEFENCE:
            add_disc(side.visible, actor.column, actor.row, UNITS[actor.kind].sight)


@helper
def raise_alert(world: Record, side: Record) -> None:
    """Mark the tiles near the enemy. Units elsewhere look for no targets, and the idle among them sleep."""
    present = world.sides[1 - side.seat].present
    for row in range(TILES_ACROSS):
        side.alert[row] = 0
    for row in range(TILE_MARGIN, (world.height + 7 >> 3) + TILE_MARGIN):
        bits = 0
        for column in range(TILE_MARGIN, TILES_ACROSS - TILE_MARGIN):
            bits |= int(present[row, column] != 0) << column
        for near in range(row - 2, row + 3):
            side.alert[near] |= bits | bits << 1 | bits << 2 | bits >> 1 | bits >> 2


@helper
def watch_building(side: Record, building: Record) -> None:
    """Update what a side knows of an enemy building, which it sees if it sees any cell of it."""
    figures, building.in_view = UNITS[building.kind], False
    for y in range(int(2 * figures.half_height)):
        for x in range(figures.width):
            if tiles_have(side.visible, building.left + x, building.top + y):
                building.in_view, building.health_seen = True, health(building)
                return


@helper
def read_ground(world: Record, side: Record, frame: Record) -> None:
    """Note in the Frame the blocks newly explored, and the changes in the ore that is in view."""
    for row in range(TILE_MARGIN, (world.height + 7 >> 3) + TILE_MARGIN):
        for column in range(TILE_MARGIN, (world.width + 7 >> 3) + TILE_MARGIN):
            bits = side.news[row, column] & side.visible[row, column]
            while bits:
                bit = trailing_zeros(bits)
                bits ^= 1 << bit
                side.news[row, column] ^= 1 << bit
                x, y = (column - TILE_MARGIN) * 8 + (bit & 7), (row - TILE_MARGIN) * 8 + (bit >> 3)
                _read_cell(world, side, frame, x, y)


@helper
def _read_cell(world: Record, side: Record, frame: Record, x: int, y: int) -> None:
    cell, row, column = world.cells[y, x], y // BLOCK, x // BLOCK
    worth = cell.bales * (GEM_VALUE // ORE_VALUE if cell.gems else 1)
    frame.ore[row, column] += ORE_VALUE * (worth - cell.ore_seen[side.seat])
    cell.ore_seen[side.seat] = worth
    middle_x, middle_y = column * BLOCK + BLOCK // 2, row * BLOCK + BLOCK // 2
    if x == min(middle_x, world.width - 1) and y == min(middle_y, world.height - 1):
        frame.explored_count += 1 - frame.explored[row, column]
        frame.explored[row, column] = 1
