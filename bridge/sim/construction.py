"""Where buildings may stand."""

import numpy as np

from ..arrays import Record
from ..kernels import helper
from ..maps import Terrain
from ..units import Kind
from .bitsets import tiles_have
from .figures import ADJACENT, BUILD_RADIUS, UNITS
from .grid import SPIRAL, on_map
from .state import NOBODY, SOLID

# The bits of `zoning`: a building's footprint; and, shifted by a seat's number, the cells near its base, and
# the footprints and bounding boxes of the buildings that it knows of.
PLOT, NEAR, KNOWN_PLOT, KNOWN_BOX = 1, 2, 8, 32
TOUCHING = 10_000.0
"""This is added to the squared distance of a site that touches another building, so that it comes last."""


@helper
def _zone(world: Record, building: Record) -> None:
    figures = UNITS[building.kind]
    standing = int(building.hp > 0)
    near = NEAR << building.seat if figures.anchor and standing else 0
    seats = standing << building.seat | int(building.health_seen > 0) << 1 - building.seat
    for y in range(building.top, building.top + figures.height):
        for x in range(building.left, building.left + figures.width):
            world.zoning[y, x] |= KNOWN_BOX * seats
            if figures.plot[y - building.top] >> x - building.left & 1:
                world.zoning[y, x] |= PLOT * standing | KNOWN_PLOT * seats
                for row in range(max(y - ADJACENT, 0), min(y + ADJACENT + 1, world.height)):
                    for column in range(max(x - ADJACENT, 0), min(x + ADJACENT + 1, world.width)):
                        world.zoning[row, column] |= near


@helper
def update_zoning(world: Record) -> None:
    if world.zoned:
        return
    world.zoned = True
    for y in range(world.height):
        for x in range(world.width):
            world.zoning[y, x] = 0
    for seat in range(2):
        side = world.sides[seat]
        for index in range(side.count):
            actor = world.actors[side.roster[index]]
            if UNITS[actor.kind].building:
                _zone(world, actor)


@helper
def fits(world: Record, kind: int, left: int, top: int, builder: int, seat: int) -> bool:
    """Whether the ground is free of all but the unit in slot `builder`: in truth, or as a seat knows it.

    A seat without a builder must also build near its base.
    """
    figures, zones, taken = UNITS[kind], 0, PLOT if seat == NOBODY else KNOWN_PLOT << seat
    near = NEAR << seat if seat != NOBODY and builder == NOBODY else 0
    if not (on_map(world, left, top) and on_map(world, left + figures.width - 1, top + figures.height - 1)):
        return False
    for y in range(figures.height):
        for x in range(figures.width):
            if figures.plot[y] >> x & 1:
                cell = world.cells[top + y, left + x]
                zones |= world.zoning[top + y, left + x]
                if (
                    zones & taken
                    or cell.bales
                    or not Terrain.CLEAR.value <= cell.terrain <= Terrain.ROAD.value
                ):
                    return False
                alone = builder != NOBODY and cell.occupant == builder
                if cell.crowd and not (alone and world.actors[builder].neighbour == NOBODY):
                    if seat == NOBODY or tiles_have(world.sides[seat].visible, left + x, top + y):
                        return False
                    if cell.crowd != SOLID and world.actors[cell.occupant].seat == seat:
                        return False
    return zones & near == near


@helper
def _touches(world: Record, seat: int, kind: int, left: int, top: int) -> bool:
    zones = 0
    for y in range(max(top - 1, 0), min(top + UNITS[kind].height + 1, world.height)):
        for x in range(max(left - 1, 0), min(left + UNITS[kind].width + 1, world.width)):
            zones |= world.zoning[y, x]
    return bool(zones & KNOWN_BOX << seat)


@helper
def _near_yard(world: Record, side: Record, x: float, y: float) -> bool:
    for index in range(side.count):
        yard = world.actors[side.roster[index]]
        if (
            yard.kind == Kind.YARD
            and yard.hp > 0
            and (yard.x - x) ** 2 + (yard.y - y) ** 2 <= BUILD_RADIUS**2
        ):
            return True
    return False


@helper
def find_site(world: Record, side: Record, kind: int, x: int, y: int, builder: int) -> tuple[int, int]:
    """The top left corner of the best site for a centre at (x, y); left is NOBODY if there is none.

    With an MCV for a `builder`, the site need not be near the base. What is under fog may be in the way.
    """
    update_zoning(world)
    figures, near = UNITS[kind], builder == NOBODY
    best, lowest = (NOBODY, NOBODY), np.inf
    for index in range(len(SPIRAL)):
        dx, dy = int(SPIRAL[index, 0]), int(SPIRAL[index, 1])
        if (dx * dx + dy * dy) ** 0.5 - 0.75 > lowest**0.5:
            break
        left, top = x + dx - int(figures.half_width), y + dy - int(figures.half_height)
        centre_x, centre_y = left + figures.half_width, top + figures.half_height
        cost = (centre_x - x - 0.5) ** 2 + (centre_y - y - 0.5) ** 2
        if cost < lowest and fits(world, kind, left, top, builder, side.seat):
            cost += TOUCHING if near and _touches(world, side.seat, kind, left, top) else 0.0
            if cost < lowest and (not near or _near_yard(world, side, centre_x, centre_y)):
                best, lowest = (left, top), cost
    return best
