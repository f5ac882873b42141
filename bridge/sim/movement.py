"""Moving from cell to cell, around obstacles and other units."""

import numpy as np

from ..arrays import Record
from ..kernels import helper
from ..units import Role
from .calibration import CRUSH_CHANCE, PATIENCE, WAIT_TICKS
from .codes import Task
from .damage import kill
from .dice import uniform
from .figures import CARGO, LOADED_SPEED, ORE_GROUND, PRONE_SPEED, PRONE_TICKS, RANKS, UNITS
from .grid import DX, DY, enter, has_room, leave, on_map, room_near
from .routing import DIRECT, label, moves_between, plan, restart
from .state import ALL_SPOTS, NOBODY, SOLID

ARRIVED = 0
WALLED, CROWDED = -1, -2
"""The two reasons why no move may lead nearer to the goal."""
SWERVES = np.array([0, 1, -1, 2, -2, 3, -3, 4])
"""Eighths of a circle off the bearing of the goal, in the order in which they are tried."""
_BEARINGS = np.array([[5, 6, 7], [4, 0, 0], [3, 2, 1]])


@helper
def _bearing(dx: int, dy: int) -> tuple[int, int]:
    """The facing nearest to a direction, and on which side of it (1 or -1) the direction lies."""
    east = np.sign(dx) if 12 * abs(dx) > 5 * abs(dy) else 0
    south = np.sign(dy) if 12 * abs(dy) > 5 * abs(dx) else 0
    return _BEARINGS[south + 1, east + 1], 1 if east * dy >= south * dx else -1


@helper
def _is_fighting(unit: Record) -> bool:
    return bool(unit.target_id != 0 and unit.task <= Task.ATTACK_MOVE)


@helper
def _admits(world: Record, unit: Record, cell: Record) -> bool:
    """Whether a unit can enter a cell that is not solid."""
    if cell.crowd == 0:
        return True
    other = world.actors[cell.occupant]
    if other.seat != unit.seat:
        return bool(UNITS[unit.kind].crushes and cell.crowd <= ALL_SPOTS)
    return has_room(cell, unit.kind) or bool(unit.waits >= PATIENCE and not _is_fighting(other))


@helper
def _choose(world: Record, side: Record, unit: Record, gain: int) -> int:
    """The facing of the best move that brings a unit `gain` (1 or 0) moves nearer to its goal."""
    x, y, goal_x, goal_y = unit.column, unit.row, unit.goal_column, unit.goal_row
    labels, direct = side.labels[0 if unit.route == DIRECT else unit.route], unit.route == DIRECT
    wanted = (
        moves_between(x, y, goal_x, goal_y) - gain if direct else (label(labels, x, y) + 2 - gain) % 3 + 1
    )
    bearing, hand = _bearing(int(goal_x) - int(x), int(goal_y) - int(y))
    outcome = WALLED
    for swerve in SWERVES:
        # A side-step keeps to the way that the unit faces, so that it works its way along a crowd.
        facing = (bearing if gain else unit.facing) + hand * swerve & 7
        column, row = x + DX[facing], y + DY[facing]
        if on_map(world, column, row) and world.cells[row, column].crowd != SOLID:
            level = moves_between(column, row, goal_x, goal_y) if direct else label(labels, column, row)
            if level == wanted:
                if _admits(world, unit, world.cells[row, column]):
                    return int(facing)
                outcome = CROWDED
    return outcome


@helper
def advance(world: Record, unit: Record, near_enough: int) -> int:
    """Start a unit's next move towards its goal. Returns the ticks until it acts again, or ARRIVED."""
    side, gain = world.sides[unit.seat], 1
    while True:
        if unit.route != DIRECT and (unit.column != unit.goal_column or unit.row != unit.goal_row):
            plan(world, side, unit)
        gap = moves_between(unit.column, unit.row, unit.goal_column, unit.goal_row)
        if gap == 0:
            return ARRIVED
        facing = _choose(world, side, unit, gain)
        if facing >= 0:
            unit.waits = 0 if gain else unit.waits
            return _step(world, unit, facing)
        if gain == 0:
            return WAIT_TICKS
        if facing == CROWDED:
            unit.waits, gain = min(unit.waits + 1, PATIENCE), 0
            if gap <= near_enough and (gap == 1 or unit.waits > 1):
                return ARRIVED
            if gap == 1:
                return WAIT_TICKS
        elif unit.route == DIRECT:
            unit.route = 0
        elif side.fields[unit.route].layout != world.layout:
            restart(world, side, unit.route, side.fields[unit.route].column, side.fields[unit.route].row)
        else:
            return ARRIVED  # something has been built on the goal


@helper
def _pace(world: Record, unit: Record, cell: Record) -> float:
    """Ticks per cell."""
    figures = UNITS[unit.kind]
    speed = RANKS[unit.rank].speed * (1 - (1 - LOADED_SPEED) / CARGO * unit.bales)
    if figures.role == Role.INFANTRY and world.tick - unit.hurt < PRONE_TICKS:
        speed *= PRONE_SPEED
    return float(figures.pace[ORE_GROUND if cell.bales else cell.terrain] * world.travel_time / speed)


@helper
def _step(world: Record, unit: Record, facing: int) -> int:
    x, y, from_x, from_y = unit.column + DX[facing], unit.row + DY[facing], unit.x, unit.y
    cell = world.cells[y, x]
    ticks = _pace(world, unit, cell) * (2**0.5 if facing & 1 else 1) + unit.lag / 128
    eighths = abs((facing - unit.facing + 4 & 7) - 4)
    if eighths > 2 or unit.arrival != world.tick:  # a moving vehicle takes gentle bends without stopping
        ticks += eighths * UNITS[unit.kind].turn
    trampling = cell.crowd != 0 and world.actors[cell.occupant].seat != unit.seat
    leave(world, unit)
    enter(world, unit, x, y)
    whole = int(ticks)
    unit.arrival, unit.lag, unit.facing = world.tick + whole, int((ticks - whole) * 128), facing
    unit.vx, unit.vy = (unit.x - from_x) / whole, (unit.y - from_y) / whole
    if unit.target_id == 0 or not UNITS[unit.kind].turret:
        unit.aim = 32 * facing
    if trampling:
        _crush(world, unit)
    return whole


@helper
def _crush(world: Record, vehicle: Record) -> None:
    """The enemy soldiers in the cell that a vehicle has just entered jump aside or die."""
    slot = vehicle.neighbour
    while slot != NOBODY:
        victim = world.actors[slot]
        slot = victim.neighbour
        if victim.seat == vehicle.seat or UNITS[victim.kind].role != Role.INFANTRY:
            continue
        x, y = room_near(world, victim.kind, victim.seat, victim.column, victim.row)
        if (
            moves_between(x, y, victim.column, victim.row) > 1
            or uniform(world.sides[victim.seat]) < CRUSH_CHANCE
        ):
            kill(world, victim, vehicle.seat, vehicle.slot)
        elif x != NOBODY:
            leave(world, victim)
            enter(world, victim, x, y)
            victim.arrival = 0
