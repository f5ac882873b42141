"""Actors coming into the game and leaving it."""

from ..arrays import Record
from ..kernels import helper
from ..units import Kind, Role
from .bitsets import plane_put
from .calibration import BUILD_UP_TICKS
from .figures import STORAGE, UNITS
from .grid import enlist, enter, leave, room_near
from .schedule import schedule, unschedule
from .state import NOBODY, SIDE_ACTORS, SOLID, Task

LONG_AGO = -10_000
NO_CELL = -100
DOOR_X, DOOR_Y = 1, 2
"""From a building's top left corner to where units come out of it, or harvesters unload."""
NORTH = 6


@helper
def _create(world: Record, side: Record, kind: int) -> Record:
    actor = world.actors[side.roster[side.count]]
    actor.id, actor.seat, actor.kind = 2 * side.created + side.seat + 1, side.seat, kind
    actor.hp, actor.task, actor.hurt = UNITS[kind].hp, Task.IDLE.value, LONG_AGO
    actor.facing, actor.aim, actor.goal_column, actor.ore_column = NORTH, 32 * NORTH, NO_CELL, NO_CELL
    actor.arrival = actor.reloaded = actor.target_id = actor.experience = actor.rank = actor.fired = 0
    actor.spots = actor.waits = actor.lag = actor.bales = actor.cargo = actor.health_seen = 0
    actor.repairing = actor.in_view = False
    side.count += 1
    side.created += 1
    side.owned[kind] += 1
    side.vital += UNITS[kind].vital or not world.short_game
    return actor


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
    unit.task, unit.waits, unit.stalls, unit.planned = task, 0, 0, world.tick


@helper
def remove(world: Record, actor: Record) -> None:
    """Take an actor off the map. It keeps its slot until the enemy no longer believes that it is there."""
    side = world.sides[actor.seat]
    actor.hp = 0
    assign(world, actor, Task.IDLE.value)
    unschedule(world, actor.slot)
    leave(world, actor)
    side.owned[actor.kind] -= 1
    side.vital -= UNITS[actor.kind].vital or not world.short_game
    if UNITS[actor.kind].role <= Role.DEFENCE:
        _set_footprint(world, actor, False)
        spilled = max(side.stored - STORAGE * side.owned[Kind.REFINERY.value], 0)
        side.stored, side.cash, side.spilled = (
            side.stored - spilled,
            side.cash - spilled,
            side.spilled + spilled,
        )


@helper
def find_actor(world: Record, side: Record, actor_id: int) -> int:
    """The slot of the side's actor with that id, or NOBODY. The roster is in order of id."""
    low, high = 0, int(side.count)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if world.actors[side.roster[middle]].id <= actor_id else (low, middle)
    return int(side.roster[low]) if high and world.actors[side.roster[low]].id == actor_id else NOBODY
