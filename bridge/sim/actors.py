"""Actors coming into the game and leaving it."""

import numpy as np

from ..arrays import Record
from ..kernels import helper
from ..units import Kind
from .bitsets import plane_put
from .calibration import BUILD_UP_TICKS
from .codes import Task
from .figures import STORAGE, UNITS
from .grid import enlist, enter, leave, room_near
from .schedule import schedule, unschedule
from .state import NOBODY, SIDE_ACTORS, SOLID

LONG_AGO = -10_000
NO_CELL = -100
DOOR_X, DOOR_Y = 1, 2
"""The offset from a building's top left corner to where units come out and harvesters unload."""
NORTH = 6


@helper
def _create(world: Record, side: Record, kind: int) -> Record:
    actor = world.actors[side.roster[side.count]]
    actor.id, actor.seat, actor.kind = 2 * side.created + side.seat + 1, side.seat, kind
    actor.hp, actor.task, actor.hurt = UNITS[kind].hp, Task.IDLE.value, LONG_AGO
    actor.facing, actor.aim, actor.goal_column, actor.ore_column = NORTH, 32 * NORTH, NO_CELL, NO_CELL
    actor.arrival = actor.reloaded = actor.target_id = actor.experience = actor.rank = actor.fired = 0
    actor.spots = actor.waits = actor.lag = actor.bales = actor.cargo = actor.health_seen = 0
    actor.repairing = actor.in_view = actor.passed = False
    actor.exposure, actor.ammo = UNITS[kind].exposure, UNITS[kind].ammo
    side.count += 1
    side.created += 1
    side.owned[kind] += 1
    side.vital += _is_vital(world, kind)
    return actor


@helper
def _is_vital(world: Record, kind: int) -> bool:
    return bool(UNITS[kind].vital or not (world.short_game or kind == Kind.OIL_DERRICK))


@helper
def newest(world: Record, side: Record) -> Record:
    return world.actors[side.roster[side.count - 1]]


@helper
def add_aircraft(world: Record, side: Record, kind: int, x: float, y: float, delay: int) -> Record:
    """Put a new aircraft in the air, where it waits for `delay` ticks. The side must have room for it."""
    craft = _create(world, side, kind)
    craft.x, craft.y, craft.vx, craft.vy, craft.column, craft.row = x, y, 0, 0, int(x), int(y)
    craft.arrival, side.flock[side.flyers] = world.tick + delay, craft.slot
    side.flyers += 1
    schedule(world, craft.slot, delay)
    return craft


@helper
def add_unit(world: Record, side: Record, kind: int, x: int, y: int) -> bool:
    """Put a new unit on the free cell nearest to (x, y). Returns whether there was room for it."""
    column, row = room_near(world, kind, side.seat, x, y)
    if column == NOBODY or side.count == SIDE_ACTORS:
        return False
    unit = _create(world, side, kind)
    enter(world, unit, column, row)
    if kind == Kind.HARVESTER:
        unit.task = Task.PROSPECT.value
    schedule(world, unit.slot, 1)
    return True


@helper
def add_building(world: Record, side: Record, kind: int, left: int, top: int) -> None:
    """The site must be free, and the side must have room for an actor."""
    building, figures = _create(world, side, kind), UNITS[kind]
    building.left, building.top, building.reloaded = left, top, world.tick + BUILD_UP_TICKS
    building.x, building.y = left + figures.half_width, top + figures.half_height
    enlist(world, building, int(building.x), int(building.y))
    _set_footprint(world, building, True)
    if kind == Kind.REFINERY:
        add_unit(world, side, Kind.HARVESTER.value, left + DOOR_X, top + DOOR_Y)


@helper
def _set_footprint(world: Record, building: Record, solid: bool) -> None:
    figures = UNITS[building.kind]
    for y in range(figures.height):
        for x in range(figures.width):
            if figures.solid[y] >> x & 1:
                world.cells[building.top + y, building.left + x].crowd = SOLID if solid else 0
                plane_put(world.open, building.left + x, building.top + y, not solid)
    world.layout += 1
    world.zoned, world.sides[building.seat].base_changed = False, True


@helper
def assign(world: Record, unit: Record, task: int) -> None:
    """Change a unit's task. A harvester gives up its claim on the cell that it was making for."""
    if unit.task == Task.GATHER:
        x, y = unit.ore_column, unit.ore_row
        plane_put(world.free_ore, x, y, world.cells[y, x].bales > 0)
    unit.task, unit.waits = task, 0


@helper
def remove(world: Record, actor: Record) -> None:
    """Take an actor off the map. It keeps its slot until the enemy no longer believes that it is there."""
    side = world.sides[actor.seat]
    actor.hp = 0
    assign(world, actor, Task.IDLE.value)
    unschedule(world, actor.slot)
    if UNITS[actor.kind].flies:
        side.flyers -= 1
        for index in range(side.flyers):
            if side.flock[index] == actor.slot:
                side.flock[index] = side.flock[side.flyers]
    else:
        leave(world, actor)
    side.owned[actor.kind] -= 1
    side.vital -= _is_vital(world, actor.kind)
    if UNITS[actor.kind].building:
        _set_footprint(world, actor, False)
        spilled = max(side.stored - STORAGE * side.owned[Kind.REFINERY.value], 0)
        side.stored, side.cash, side.spilled = (
            side.stored - spilled,
            side.cash - spilled,
            side.spilled + spilled,
        )


@helper
def is_free(world: Record, host: Record, unit: Record) -> bool:
    """Whether a depot or a pad can take a unit."""
    return bool(host.reloaded < world.tick or host.target == unit.slot)


@helper
def reserve(world: Record, host: Record, unit: Record, ticks: int) -> None:
    """Reserve a depot or a pad for a short while. A unit that dies or leaves need not give it back."""
    host.target, host.reloaded = unit.slot, world.tick + ticks


@helper
def nearest_host(world: Record, unit: Record, kinds: int, free: bool) -> int:
    """The slot of the nearest own building of some Kinds, or NOBODY.

    The Kinds are given as a bit set. With `free`, only buildings that can take a unit count.
    """
    side, best, lowest = world.sides[unit.seat], NOBODY, np.inf
    for index in range(side.count):
        host = world.actors[side.roster[index]]
        if kinds >> host.kind & 1 and host.hp > 0 and (not free or is_free(world, host, unit)):
            gap = (host.x - unit.x) ** 2 + (host.y - unit.y) ** 2
            if gap < lowest:
                best, lowest = host.slot, gap
    return best


@helper
def find_actor(world: Record, side: Record, actor_id: int) -> int:
    """The slot of the side's actor with that id, or NOBODY. The roster is in order of id."""
    low, high = 0, int(side.count)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if world.actors[side.roster[middle]].id <= actor_id else (low, middle)
    return int(side.roster[low]) if high and world.actors[side.roster[low]].id == actor_id else NOBODY
