"""What each player sees, and what it remembers."""

from numba.cpython.unsafe.numbers import trailing_zeros

from ..arrays import Record
from ..frame import BLOCK
from ..kernels import helper
from ..maps import GEM_VALUE, ORE_VALUE
from ..units import SUPPORT_POWERS, Kind
from .bitsets import add_disc, tiles_end, tiles_have
from .figures import RADAR_UNPOWERED_SIGHT, UNITS
from .powers import draw_cameras, is_filming
from .state import TILE_MARGIN, TILES_ACROSS


@helper
def health(actor: Record) -> int:
    """An actor's health in percent, rounded up."""
    full = UNITS[actor.kind].hp
    return 100 if actor.hp == full else int((100 * actor.hp + full - 1) // full)


@helper
def draw_base_sight(world: Record, side: Record) -> None:
    for row in range(tiles_end(world.height)):
        for column in range(TILES_ACROSS):
            side.base_sight[row, column] = 0 if world.fog else -1
    for index in range(side.count):
        actor = world.actors[side.roster[index]]
        if actor.hp > 0 and UNITS[actor.kind].building:
            dark = actor.kind == Kind.RADAR and side.power_drain > side.power_supply
            sight = RADAR_UNPOWERED_SIGHT if dark else UNITS[actor.kind].sight
            # The centre of a building with an even side lies between cells.
            add_disc(side.base_sight, int(actor.x), int(actor.y), sight)
            add_disc(side.base_sight, int(actor.x - 0.25), int(actor.y - 0.25), sight)


@helper
def draw_sight(world: Record, side: Record) -> None:
    """Redraw the fog from where everything is now. Until the next time, moving units only push it back."""
    for row in range(TILE_MARGIN, tiles_end(world.height)):
        for column in range(TILE_MARGIN, tiles_end(world.width)):
            side.visible[row, column] = side.base_sight[row, column]
    for index in range(side.count):
        actor = world.actors[side.roster[index]]
        if actor.hp > 0 and not UNITS[actor.kind].building and UNITS[actor.kind].sight:
            add_disc(side.visible, actor.column, actor.row, UNITS[actor.kind].sight)
    if side.empowered:
        draw_cameras(world, side)


@helper
def raise_alert(world: Record, side: Record) -> None:
    """Mark the tiles near the enemy. Units elsewhere look for no targets, and the idle among them sleep."""
    enemy = world.sides[1 - side.seat]
    for row in range(TILES_ACROSS):
        side.alert[row] = 0
    for row in range(TILE_MARGIN, tiles_end(world.height)):
        bits = 0
        for column in range(TILE_MARGIN, tiles_end(world.width)):
            bits |= int(enemy.present[row, column] != 0) << column
        _alert_near(side, row, bits)
    for index in range(enemy.flyers):
        _alert_around(side, world.actors[enemy.flock[index]].column, world.actors[enemy.flock[index]].row)
    for power in range(SUPPORT_POWERS * enemy.empowered):
        if is_filming(world, enemy.powers[power]):
            _alert_around(side, enemy.powers[power].column, enemy.powers[power].row)


@helper
def _alert_around(side: Record, x: int, y: int) -> None:
    _alert_near(side, (y >> 3) + TILE_MARGIN, 1 << (x >> 3) + TILE_MARGIN)


@helper
def _alert_near(side: Record, row: int, bits: int) -> None:
    for near in range(row - 2, row + 3):
        side.alert[near] |= bits | bits << 1 | bits << 2 | bits >> 1 | bits >> 2


@helper
def watch_building(world: Record, side: Record, building: Record) -> None:
    """Update what a side knows of an enemy building, which it sees if it sees any cell of it."""
    figures, building.in_view = UNITS[building.kind], False
    for y in range(int(2 * figures.half_height)):
        for x in range(figures.width):
            if tiles_have(side.visible, building.left + x, building.top + y):
                world.zoned &= (building.health_seen > 0) == (building.hp > 0)
                building.in_view, building.health_seen = True, health(building)
                return


@helper
def read_ground(world: Record, side: Record, frame: Record) -> None:
    """Note in the Frame the blocks in view and newly explored, and the changes in the ore that is in view."""
    across = (1 << (world.width + BLOCK - 1) // BLOCK) - 1
    for row in range(TILE_MARGIN, tiles_end(world.height)):
        upper = lower = fresh = 0  # A tile holds 2 × 2 blocks, whose middles are its bits 18, 22, 50 and 54.
        for column in range(TILE_MARGIN, tiles_end(world.width)):
            tile = side.visible[row, column]
            upper |= (tile >> 18 & 1 | tile >> 21 & 2) << 2 * (column - TILE_MARGIN)
            lower |= (tile >> 50 & 1 | tile >> 53 & 2) << 2 * (column - TILE_MARGIN)
            fresh |= int(side.news[row, column] & tile != 0) << column
        while fresh:
            _read_tile(world, side, frame, row, trailing_zeros(fresh))
            fresh &= fresh - 1
        first = 2 * (row - TILE_MARGIN)
        frame.visible[first] = upper & across
        frame.visible[first + 1] = lower & across if (first + 1) * BLOCK < world.height else 0


@helper
def _read_tile(world: Record, side: Record, frame: Record, row: int, column: int) -> None:
    bits = side.news[row, column] & side.visible[row, column]
    side.news[row, column] ^= bits
    while bits:
        bit, bits = trailing_zeros(bits), bits & bits - 1
        x, y = (column - TILE_MARGIN) * 8 + (bit & 7), (row - TILE_MARGIN) * 8 + (bit >> 3)
        _read_cell(world, side, frame, x, y)


@helper
def _read_cell(world: Record, side: Record, frame: Record, x: int, y: int) -> None:
    cell, row, column = world.cells[y, x], y // BLOCK, x // BLOCK
    worth = cell.bales * (GEM_VALUE // ORE_VALUE if cell.gems else 1)
    frame.ore[row, column] += ORE_VALUE * (worth - max(cell.ore_seen[side.seat], 0))
    cell.ore_seen[side.seat] = worth
    middle_x, middle_y = column * BLOCK + BLOCK // 2, row * BLOCK + BLOCK // 2
    if x == min(middle_x, world.width - 1) and y == min(middle_y, world.height - 1):
        frame.explored_count += 1 - frame.explored[row, column]
        frame.explored[row, column] = 1


@helper
def explore_all(world: Record, side: Record, frame: Record) -> None:
    """Explore the whole map, as GPS does. Cells that were never seen show the ore that they started with."""
    side.surveyed, frame.explored_count = True, 0
    for y in range(world.height):
        for x in range(world.width):
            cell = world.cells[y, x]
            frame.ore[y // BLOCK, x // BLOCK] += ORE_VALUE * max(-cell.ore_seen[side.seat], 0)
            cell.ore_seen[side.seat] = abs(cell.ore_seen[side.seat])
            frame.explored[y // BLOCK, x // BLOCK] = 1
            frame.explored_count += x % BLOCK == 0 and y % BLOCK == 0
