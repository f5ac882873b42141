"""Who stands where. As in OpenRA, a cell holds one vehicle or five soldiers."""

import numpy as np

from ..arrays import Record
from ..kernels import helper
from ..orders import PLACE_RADIUS
from ..units import Role
from .bitsets import tiles_have, tiles_put
from .figures import UNITS
from .state import ALL_SPOTS, NOBODY, SOLID, VEHICLE

DX, DY = np.array([1, 1, 0, -1, -1, -1, 0, 1]), np.array([0, 1, 1, 1, 0, -1, -1, -1])
"""The step to the neighbouring cell, for each facing."""
SPOT_X, SPOT_Y = np.array([0.5, 0.22, 0.78, 0.22, 0.78]), np.array([0.5, 0.25, 0.75, 0.75, 0.25])

_SPAN = range(-PLACE_RADIUS, PLACE_RADIUS + 1)
SPIRAL = np.array(
    sorted(
        ((x, y) for y in _SPAN for x in _SPAN if np.hypot(x, y) <= PLACE_RADIUS), key=lambda o: np.hypot(*o)
    ),
    np.int8,
)
"""Offsets to the cells within PLACE_RADIUS, nearest first."""


@helper
def on_map(world: Record, x: int, y: int) -> bool:
    return bool((x >= 0) & (x < world.width) & (y >= 0) & (y < world.height))


@helper
def position(world: Record, actor: Record) -> tuple[float, float]:
    early = max(actor.arrival - world.tick, 0)
    return actor.x - actor.vx * early, actor.y - actor.vy * early


@helper
def is_seen(world: Record, actor: Record) -> bool:
    """Whether the enemy sees an actor. A moving unit shows in the cell ahead too."""
    (x, y), visible = position(world, actor), world.sides[1 - actor.seat].visible
    return (
        bool(actor.in_view)
        or tiles_have(visible, int(x), int(y))
        or tiles_have(visible, actor.column, actor.row)
    )


@helper
def has_room(cell: Record, kind: int) -> bool:
    return bool(cell.crowd < (ALL_SPOTS if UNITS[kind].role == Role.INFANTRY else 1))


@helper
def enlist(world: Record, actor: Record, x: int, y: int) -> None:
    cell = world.cells[y, x]
    actor.column, actor.row, actor.neighbour, cell.occupant = x, y, cell.occupant, actor.slot
    tiles_put(world.sides[actor.seat].present, x, y, True)


@helper
def enter(world: Record, unit: Record, x: int, y: int) -> None:
    """Give a unit its place in a cell. A soldier keeps the spot that it had, if that is free."""
    cell, spot = world.cells[y, x], 0
    if UNITS[unit.kind].role == Role.INFANTRY:
        choice = unit.spots & ~cell.crowd or ALL_SPOTS & ~cell.crowd or 1
        while not choice >> spot & 1:
            spot += 1
        unit.spots = 1 << spot
    else:
        unit.spots = VEHICLE
    cell.crowd |= unit.spots
    unit.x, unit.y = x + SPOT_X[spot], y + SPOT_Y[spot]
    enlist(world, unit, x, y)


@helper
def leave(world: Record, actor: Record) -> None:
    cell = world.cells[actor.row, actor.column]
    if cell.occupant == actor.slot:
        cell.occupant = actor.neighbour
    crowd, friends, slot = 0, False, cell.occupant
    while slot != NOBODY:
        other = world.actors[slot]
        if other.neighbour == actor.slot:
            other.neighbour = actor.neighbour
        crowd, friends, slot = crowd | other.spots, friends or other.seat == actor.seat, other.neighbour
    if cell.crowd != SOLID:
        cell.crowd = crowd
    tiles_put(world.sides[actor.seat].present, actor.column, actor.row, friends)


@helper
def room_near(world: Record, kind: int, seat: int, x: int, y: int) -> tuple[int, int]:
    """The nearest cell with room for a unit; x is NOBODY if there is none."""
    for index in range(len(SPIRAL)):
        column, row = x + SPIRAL[index, 0], y + SPIRAL[index, 1]
        if on_map(world, column, row):
            cell = world.cells[row, column]
            if has_room(cell, kind) and (cell.crowd == 0 or world.actors[cell.occupant].seat == seat):
                return column, row
    return NOBODY, NOBODY
