"""Checking a player's orders and carrying them out. Each function returns whether its order was valid."""

from ..arrays import Record
from ..kernels import helper
from ..orders import MAX_ORDERS, Verb
from ..units import ROSTER, Kind, Role
from .actors import add_building, assign, find_actor
from .combat import is_seen
from .construction import find_site
from .figures import UNITS
from .grid import on_map
from .production import cancel, dequeue, enqueue, is_ready
from .routing import set_goal
from .schedule import wake
from .state import NOBODY, QUEUE_ITEMS, SIDE_ACTORS, Task


@helper
def _order_item(world: Record, side: Record, order: Record) -> bool:
    kind, queue = order.kind, side.queues[UNITS[order.kind].role]
    if order.verb == Verb.PRODUCE:
        if not side.buildable[kind] or order.count == 0 or queue.length + order.count > QUEUE_ITEMS:
            return False
        for _ in range(order.count):
            enqueue(side, kind)
    elif order.verb == Verb.CANCEL:
        if side.queued[kind] == 0:
            return False
        cancel(side, kind)
    else:
        ready = UNITS[kind].role <= Role.DEFENCE and is_ready(queue) and queue.items[0] == kind
        if not ready or not on_map(world, order.x, order.y) or side.count == SIDE_ACTORS:
            return False
        left, top = find_site(world, side, kind, order.x, order.y, NOBODY)
        if left == NOBODY:
            return False
        add_building(world, side, kind, left, top)
        dequeue(side, queue, 0)
        side.totals.placed += 1
        side.totals.produced += UNITS[kind].cost
    return True


@helper
def _order_attack(world: Record, actor: Record, target_id: int) -> bool:
    slot = find_actor(world, world.sides[1 - actor.seat], target_id)
    target = world.actors[slot]
    if slot == NOBODY or not UNITS[actor.kind].scan or not (target.health_seen or is_seen(world, target)):
        return False
    actor.target, actor.target_id = slot, target_id
    assign(world, actor, Task.ATTACK.value)
    wake(world, actor)
    return True


@helper
def _order_trip(world: Record, side: Record, unit: Record, order: Record) -> bool:
    x, y, verb = int(order.x), int(order.y), order.verb
    if UNITS[unit.kind].role <= Role.DEFENCE or not on_map(world, x, y):
        return False
    if verb == Verb.HARVEST:
        if unit.kind != Kind.HARVESTER:
            return False
        assign(world, unit, Task.PROSPECT.value)
        unit.ore_column, unit.ore_row = x, y
    elif verb == Verb.DEPLOY:
        if unit.kind != Kind.MCV:
            return False
        left, top = find_site(world, side, Kind.YARD.value, x, y, unit.slot)
        if left == NOBODY:
            return False
        assign(world, unit, Task.DEPLOY.value)
        x, y = left + 1, top + 1
    else:
        assign(world, unit, Task.MOVE.value if verb == Verb.MOVE else Task.ATTACK_MOVE.value)
    unit.target_id = 0
    set_goal(world, unit, x, y)
    wake(world, unit)
    return True


@helper
def _obey(world: Record, side: Record, order: Record) -> bool:
    if order.verb <= Verb.PLACE:
        return bool(order.kind < ROSTER) and _order_item(world, side, order)
    slot = find_actor(world, side, order.actor)
    actor = world.actors[slot]
    if slot == NOBODY or actor.hp <= 0 or order.verb > Verb.REPAIR:
        return False
    if order.verb == Verb.ATTACK:
        return _order_attack(world, actor, order.target)
    if order.verb != Verb.REPAIR:
        return _order_trip(world, side, actor, order)
    if UNITS[actor.kind].role > Role.DEFENCE or actor.hp == UNITS[actor.kind].hp or actor.repairing:
        return False
    actor.repairing = True
    return True


@helper
def take_orders(world: Record, side: Record, orders: Record) -> None:
    for index in range(min(orders.length, MAX_ORDERS)):
        if _obey(world, side, orders.items[index]):
            side.totals.accepted += 1
            side.totals.executed += 1
        else:
            side.totals.rejected += 1
    orders.length = 0
