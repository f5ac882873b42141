"""A harvester's round: find ore, load it, drive to a refinery and unload."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..arrays import Record
from ..kernels import helper
from ..maps import GEM_VALUE, ORE_VALUE
from ..units import Kind
from .actors import DOOR_X, DOOR_Y, NO_CELL, assign
from .bitsets import plane_put
from .calibration import BALE_TICKS, DOCK_TICKS, PATIENCE
from .codes import Task
from .figures import CARGO, STORAGE
from .movement import ARRIVED, advance
from .ore import set_bales
from .routing import moves_between, set_goal
from .state import NOBODY

FIELD_SEARCH, DOCK_SEARCH = 8, 15
"""A harvester looks for ore within FIELD_SEARCH cells of its last, and then within DOCK_SEARCH of itself."""
RETRY_TICKS = 60
HOMEWARD = 0.4
"""How much a cell's distance from the refinery counts, against its distance from the harvester."""
WEST = 4


@helper
def _nearest_refinery(world: Record, side: Record, harvester: Record) -> int:
    best, lowest = NOBODY, np.inf
    for index in range(side.count):
        actor = world.actors[side.roster[index]]
        if actor.kind == Kind.REFINERY and actor.hp > 0:
            gap = (actor.left + DOOR_X + 0.5 - harvester.x) ** 2 + (
                actor.top + DOOR_Y + 0.5 - harvester.y
            ) ** 2
            if gap < lowest:
                best, lowest = actor.slot, gap
    return best


@helper
def _search(world: Record, harvester: Record, x: int, y: int, radius: int) -> bool:
    """Note in the harvester the best free ore within `radius` of (x, y). Returns whether there is any."""
    lowest, dock = np.inf, world.actors[harvester.target]
    homeward = HOMEWARD if harvester.target_id == dock.id else 0.0
    for row in range(max(y - radius, 0), min(y + radius + 1, world.height)):
        for word in range(max(x - radius, 0) >> 6, (min(x + radius, world.width - 1) >> 6) + 1):
            first, last = max(x - radius - 64 * word, 0), min(x + radius - 64 * word, 63)
            bits = world.free_ore[row + 1, word] & -1 << first & ~(-2 << last)
            while bits:
                column = trailing_zeros(bits) + 64 * word
                bits ^= 1 << (column & 63)
                cost = math.sqrt((column + 0.5 - harvester.x) ** 2 + (row + 0.5 - harvester.y) ** 2)
                cost += homeward * math.sqrt((column + 0.5 - dock.x) ** 2 + (row + 0.5 - dock.y) ** 2)
                if cost < lowest and (column - x) ** 2 + (row - y) ** 2 <= radius**2 + 1:
                    cell = world.cells[row, column]
                    if cell.crowd == 0 or cell.occupant == harvester.slot:
                        lowest, harvester.ore_column, harvester.ore_row = cost, column, row
    return lowest < np.inf


@helper
def _prospect(world: Record, harvester: Record) -> bool:
    """Claim the next cell of ore and set out for it. Returns whether there is one."""
    for attempt in range(3):
        x, y, radius = harvester.ore_column, harvester.ore_row, FIELD_SEARCH
        if attempt == 2:
            x, y, radius = harvester.column, harvester.row, DOCK_SEARCH
        elif x == NO_CELL or (attempt == 0 and (x != harvester.column or y != harvester.row)):
            continue
        if _search(world, harvester, x, y, radius if attempt else 1):
            assign(world, harvester, Task.GATHER.value)
            plane_put(world.free_ore, harvester.ore_column, harvester.ore_row, False)
            set_goal(world, harvester, harvester.ore_column, harvester.ore_row)
            return True
    harvester.ore_column = NO_CELL
    return False


@helper
def _plan_round(world: Record, side: Record, harvester: Record) -> bool:
    """Set out for ore, or for a refinery when there is no room or no ore. Returns whether there is work."""
    if harvester.bales < CARGO and _prospect(world, harvester):
        return True
    slot = _nearest_refinery(world, side, harvester) if harvester.bales else NOBODY
    if slot == NOBODY:
        harvester.task = Task.BARREN.value
        return False
    refinery = world.actors[slot]
    harvester.target, harvester.target_id = slot, refinery.id
    assign(world, harvester, Task.DELIVER.value)
    set_goal(world, harvester, refinery.left + DOOR_X, refinery.top + DOOR_Y)
    return True


@helper
def _load(world: Record, harvester: Record) -> int:
    cell = world.cells[harvester.row, harvester.column]
    bales = min(int(cell.bales), CARGO - harvester.bales)
    harvester.bales += bales
    harvester.cargo += bales * (GEM_VALUE if cell.gems else ORE_VALUE)
    set_bales(world, harvester.column, harvester.row, cell.bales - bales)
    if (
        bales == 0
        and moves_between(harvester.column, harvester.row, harvester.ore_column, harvester.ore_row) > 1
    ):
        assign(world, harvester, Task.BARREN.value)  # there is no way to that ore
        harvester.ore_column = NO_CELL
        return RETRY_TICKS
    assign(world, harvester, Task.PROSPECT.value)
    return int(bales * BALE_TICKS * world.harvest_time) + 1


@helper
def _unload(side: Record, harvester: Record) -> None:
    """Hand over as much as the refineries can store."""
    credits = min(int(harvester.cargo), STORAGE * side.owned[Kind.REFINERY.value] - side.stored)
    harvester.cargo -= credits
    side.stored, side.cash = side.stored + credits, side.cash + credits
    side.totals.earned += credits
    if harvester.cargo == 0:
        harvester.bales, harvester.task = 0, Task.PROSPECT.value


@helper
def harvest(world: Record, harvester: Record) -> int:
    """Carry on with the round. Returns the ticks until the harvester acts again."""
    side, refinery = world.sides[harvester.seat], world.actors[harvester.target]
    if harvester.task >= Task.DELIVER and (refinery.id != harvester.target_id or refinery.hp <= 0):
        harvester.task = Task.PROSPECT.value
    if harvester.task == Task.UNLOAD:
        _unload(side, harvester)
        if harvester.cargo:
            return RETRY_TICKS // 3
    if harvester.task <= Task.BARREN and not _plan_round(world, side, harvester):
        return RETRY_TICKS
    delay = advance(world, harvester, int(harvester.task == Task.GATHER and harvester.waits >= PATIENCE))
    if delay != ARRIVED:
        return delay
    if harvester.task == Task.GATHER:
        return _load(world, harvester)
    refinery = world.actors[harvester.target]
    if moves_between(harvester.column, harvester.row, refinery.left + DOOR_X, refinery.top + DOOR_Y) > 1:
        harvester.task = Task.BARREN.value
        return RETRY_TICKS
    refinery.reloaded = max(refinery.reloaded, world.tick) + int(DOCK_TICKS * world.harvest_time)
    harvester.task, harvester.facing = Task.UNLOAD.value, WEST
    return int(refinery.reloaded - world.tick)
