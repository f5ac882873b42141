"""Mending vehicles at a depot, and selling buildings."""

from ..arrays import Record
from ..kernels import helper
from ..units import Kind
from .actors import add_unit, assign, is_free, remove, reserve
from .calibration import WAIT_TICKS
from .codes import Task
from .combat import has_target
from .dice import uniform
from .figures import CREW_HEALTH, CREW_SHARE, DEPOT_POINTS, DEPOT_TICKS, REFUND, REPAIR_PRICE, UNITS
from .movement import ARRIVED, advance
from .production import pay
from .routing import moves_between, set_goal

SOLDIERS = 0.6
"""The share of a crew that are riflemen. The rest are technicians, whom the simulator leaves out."""


@helper
def service(world: Record, vehicle: Record) -> int:
    """Drive onto the depot when it is free, be mended, and drive off. Returns the ticks to the next turn."""
    side, figures, depot = world.sides[vehicle.seat], UNITS[vehicle.kind], world.actors[vehicle.target]
    if not has_target(world, vehicle):
        vehicle.task, vehicle.target_id = Task.IDLE.value, 0
        return 1
    if vehicle.hp >= figures.hp:
        assign(world, vehicle, Task.MOVE.value)
        set_goal(world, vehicle, depot.column, min(depot.row + 2, world.height - 1))
        vehicle.target_id = 0
        return 1
    gap, free = (
        moves_between(vehicle.column, vehicle.row, depot.column, depot.row),
        is_free(world, depot, vehicle),
    )
    if gap <= 2 and not free:
        return WAIT_TICKS
    delay = advance(world, vehicle, 1)
    if delay == ARRIVED and gap > 1:  # there is no way there
        vehicle.target_id = 0
        return 1
    if delay == ARRIVED:
        delay, price = DEPOT_TICKS, max(int(DEPOT_POINTS * REPAIR_PRICE * figures.cost / figures.hp), 1)
        if price <= side.cash:
            pay(side, price)
            vehicle.hp = min(vehicle.hp + DEPOT_POINTS, figures.hp)
    if gap <= 2:
        reserve(world, depot, vehicle, delay)
    return delay


@helper
def sell(world: Record, building: Record) -> None:
    side, figures = world.sides[building.seat], UNITS[building.kind]
    health, x, y = building.hp / figures.hp, building.column, building.row
    pay(side, -int(figures.worth * REFUND * health))
    remove(world, building)
    if building.kind == Kind.PILLBOX:
        return
    budget = (figures.worth * CREW_SHARE * health if health >= CREW_HEALTH else 0.0) - UNITS[
        Kind.RIFLE.value
    ].cost
    add_unit(world, side, Kind.RIFLE.value, x, y)
    if building.kind == Kind.YARD:
        add_unit(world, side, Kind.ENGINEER.value, x, y)
        budget -= UNITS[Kind.ENGINEER.value].cost
    for _ in range(figures.width * figures.height - 1):
        if budget >= UNITS[Kind.RIFLE.value].cost and uniform(side) < SOLDIERS:
            add_unit(world, side, Kind.RIFLE.value, x, y)
            budget -= UNITS[Kind.RIFLE.value].cost
