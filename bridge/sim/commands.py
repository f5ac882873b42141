"""Checking a player's orders and carrying them out.

Each function returns whether its order is valid now, and carries it out only if it is told to `act`.
"""

from ..arrays import Record
from ..kernels import helper
from ..orders import MAX_ORDERS, Verb
from ..units import KINDS, MODELLED, SUPPORT_POWERS, Kind, Role, SupportPower
from .actors import add_building, assign, find_actor, nearest_host
from .calibration import BUILD_UP_TICKS
from .codes import Task
from .combat import weapon_against
from .construction import find_site, fits
from .derricks import is_for_taking
from .figures import UNITS
from .grid import is_seen, on_map
from .ore import known_ore_near
from .powers import is_charged, use_power
from .production import cancel, dequeue, enqueue, is_ready, produce
from .routing import set_goal
from .schedule import schedule, unschedule, wake
from .state import NEVER, NOBODY, PENDING, QUEUE_ITEMS, SIDE_ACTORS
from .weapons import UNARMED

_PRODUCED = MODELLED & (UNITS["queue"] >= 0)
_DEPOTS = 1 << Kind.REPAIR_DEPOT


@helper
def _order_item(world: Record, side: Record, order: Record, act: bool) -> bool:
    kind, queue = order.kind, side.queues[UNITS[order.kind].queue]
    if order.verb == Verb.PRODUCE:
        room = 1 - side.queued[kind] if UNITS[kind].unique else QUEUE_ITEMS - queue.length
        if not side.buildable[kind] or not 0 < order.count <= min(room, QUEUE_ITEMS - queue.length):
            return False
        for _ in range(order.count * act):
            enqueue(side, kind)
    elif order.verb == Verb.CANCEL:
        if side.queued[kind] == 0:
            return False
        if act:
            cancel(side, kind)
    else:
        ready = UNITS[kind].building and is_ready(queue) and queue.items[0] == kind
        if not ready or not on_map(world, order.x, order.y) or side.count == SIDE_ACTORS:
            return False
        left, top = find_site(world, side, kind, order.x, order.y, NOBODY)
        if left == NOBODY:
            return False
        if act and not fits(world, kind, left, top, NOBODY, NOBODY):
            side.totals.executed -= 1  # the order looked valid to the player, but an unseen enemy is there
        elif act:
            add_building(world, side, kind, left, top)
            dequeue(side, queue, 0)
            side.totals.placed += 1
            side.totals.produced += UNITS[kind].cost
    return True


@helper
def _order_power(world: Record, side: Record, order: Record, act: bool) -> bool:
    if order.kind >= SUPPORT_POWERS or order.kind == SupportPower.GPS or side.count == SIDE_ACTORS:
        return False
    valid = on_map(world, order.x, order.y) and is_charged(world, side, order.kind)
    if valid and act:
        use_power(world, side, order.kind, order.x, order.y)
    return valid


@helper
def _set_to(world: Record, actor: Record, task: int, target: int, target_id: int) -> None:
    assign(world, actor, task)
    actor.target, actor.target_id = target, target_id
    wake(world, actor)


@helper
def _order_attack(world: Record, actor: Record, target_id: int, act: bool) -> bool:
    slot = find_actor(world, world.sides[1 - actor.seat], target_id)
    if slot == NOBODY or weapon_against(actor, world.actors[slot]) == UNARMED:
        return False
    target = world.actors[slot]
    valid = bool(target.health_seen) or is_seen(world, target)
    if valid and act:
        if UNITS[actor.kind].flies:
            actor.passed &= actor.target_id == target_id
            actor.goal_column, actor.goal_row = target.column, target.row
        elif not UNITS[actor.kind].building:  # where it goes if the target slips out of view at once
            set_goal(world, actor, target.column, target.row)
        _set_to(world, actor, Task.ATTACK.value, slot, target_id)
    return valid


@helper
def _order_trip(world: Record, side: Record, unit: Record, order: Record, act: bool) -> bool:
    x, y, verb = int(order.x), int(order.y), order.verb
    task = Task.MOVE.value if verb == Verb.MOVE else Task.ATTACK_MOVE.value
    if not on_map(world, x, y) or (verb == Verb.HARVEST and unit.kind != Kind.HARVESTER):
        return False
    if verb == Verb.DEPLOY:
        if unit.kind != Kind.MCV:
            return False
        left, top = find_site(world, side, Kind.YARD.value, x, y, unit.slot)
        if left == NOBODY:
            return False
        task, x, y = Task.DEPLOY.value, left + 1, top + 1
    if act:
        _set_to(world, unit, Task.PROSPECT.value if verb == Verb.HARVEST else task, unit.target, 0)
        if verb == Verb.HARVEST:
            x, y = known_ore_near(world, side.seat, x, y)
            unit.ore_column, unit.ore_row = x, y
        if UNITS[unit.kind].flies:
            unit.goal_column, unit.goal_row = x, y
        else:
            set_goal(world, unit, x, y)
    return True


@helper
def _order_errand(world: Record, side: Record, unit: Record, order: Record, act: bool) -> bool:
    figures, verb, slot = UNITS[unit.kind], order.verb, NOBODY
    if verb == Verb.STOP:
        if act:
            _set_to(world, unit, Task.IDLE.value, unit.target, 0)
        return True
    if verb == Verb.CAPTURE and unit.kind == Kind.ENGINEER and 0 <= order.target < world.derrick_count:
        derrick = world.derricks[order.target]
        if act and is_for_taking(derrick.seen[side.seat]):
            _set_to(world, unit, Task.CAPTURE.value, order.target, 0)
            set_goal(
                world,
                unit,
                derrick.left + (unit.column > derrick.left),
                derrick.top + (unit.row > derrick.top),
            )
        return is_for_taking(derrick.seen[side.seat])
    if verb == Verb.REARM and unit.ammo < figures.ammo:
        slot = nearest_host(world, unit, figures.needs[0], False)
        if act and slot != NOBODY and unit.task != Task.REARM and unit.task != Task.RETURN:
            _set_to(world, unit, Task.RETURN.value, slot, 0)
    elif verb == Verb.REPAIR_AT_DEPOT and figures.role == Role.VEHICLE and unit.hp < figures.hp:
        slot = nearest_host(world, unit, _DEPOTS, False)
        if act and slot != NOBODY:
            _set_to(world, unit, Task.SERVICE.value, slot, world.actors[slot].id)
            set_goal(world, unit, world.actors[slot].column, world.actors[slot].row)
    return bool(slot != NOBODY)


@helper
def _order_building(world: Record, building: Record, order: Record, act: bool) -> bool:
    if building.kind == Kind.OIL_DERRICK:
        return False
    if order.verb == Verb.REPAIR and building.hp < UNITS[building.kind].hp and not building.repairing:
        building.repairing = act
        return True
    if order.verb == Verb.SELL and act:
        building.task = Task.SELL.value
        unschedule(world, building.slot)
        schedule(world, building.slot, BUILD_UP_TICKS)
    return bool(order.verb == Verb.SELL)


@helper
def _obey(world: Record, side: Record, order: Record, act: bool) -> bool:
    if order.verb <= Verb.PLACE:
        return bool(order.kind < KINDS and _PRODUCED[order.kind]) and _order_item(world, side, order, act)
    if order.verb == Verb.USE_POWER:
        return _order_power(world, side, order, act)
    slot = find_actor(world, side, order.actor)
    if slot == NOBODY:
        return False
    actor = world.actors[slot]
    if actor.hp <= 0 or actor.task == Task.MISSION or actor.task == Task.SELL:
        return False
    if order.verb == Verb.ATTACK:
        return _order_attack(world, actor, order.target, act)
    if UNITS[actor.kind].building:
        return _order_building(world, actor, order, act)
    if order.verb <= Verb.HARVEST:
        return _order_trip(world, side, actor, order, act)
    return _order_errand(world, side, actor, order, act)


@helper
def take_orders(world: Record, side: Record, orders: Record) -> None:
    """Judge the orders, and carry them out or send them on their way."""
    at_once = side.latency == 0
    for index in range(min(orders.length, MAX_ORDERS)):
        if side.sent - side.arrived == PENDING or not _obey(world, side, orders.items[index], at_once):
            side.totals.rejected += 1
            continue
        side.totals.accepted += 1
        side.totals.executed += at_once
        if not at_once:
            letter = side.pending[side.sent % PENDING]
            letter.due, letter.order = world.tick + side.latency, orders.items[index]
            side.sent += 1
    orders.length = 0


@helper
def deliver_orders(world: Record, side: Record) -> int:
    """Carry out the orders that have arrived. Returns the tick when the next will, or NEVER."""
    while side.arrived < side.sent:
        letter = side.pending[side.arrived % PENDING]
        if letter.due > world.tick:
            return int(letter.due)
        if letter.order.verb <= Verb.PLACE and side.worked < world.tick:
            produce(world, side)
        valid = _obey(world, side, letter.order, True)
        side.totals.executed += valid
        side.arrived += 1
    return NEVER
