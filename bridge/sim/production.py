"""Power, prerequisites, the queues, which pay as they go, and repairs."""

from ..arrays import Record
from ..kernels import helper
from ..units import BUILDS, KINDS, POWER_SOURCE, QUEUES
from .actors import DOOR_X, DOOR_Y, add_aircraft, add_unit
from .calibration import CLIMB_TICKS
from .figures import (
    ELITE_DELAY,
    ELITE_HEALING,
    LOW_POWER_SLOWDOWN,
    MAX_NEEDS,
    RANKS,
    REPAIR_PRICE,
    REPAIR_RATE,
    SPEED_UPS,
    UNITS,
)
from .state import SIDE_ACTORS

_POWER_SOURCES = sum(1 << kind for kind in set(POWER_SOURCE.tolist()))


@helper
def pay(side: Record, credits: int) -> None:
    """Take credits from a side, stored ore first. A negative amount is a refund."""
    side.cash -= credits
    side.stored = max(side.stored - max(credits, 0), 0)
    side.totals.spent += credits


@helper
def review_base(world: Record, side: Record) -> None:
    """Work out a side's power and what it can build, and cancel the items that it can no longer build."""
    side.power_supply = side.power_drain = kinds = 0
    for index in range(side.count):
        actor = world.actors[side.roster[index]]
        figures = UNITS[actor.kind]
        if actor.hp > 0 and figures.building:
            kinds |= 1 << actor.kind
            side.power_supply += max(figures.power, 0) * (100 * actor.hp // figures.hp) // 100
            side.power_drain -= min(figures.power, 0)
    side.empowered |= kinds & _POWER_SOURCES != 0
    for kind in range(KINDS):
        side.buildable[kind] = BUILDS[side.faction, kind] and not (UNITS[kind].unique and side.owned[kind])
        for need in range(MAX_NEEDS):
            side.buildable[kind] &= kinds & UNITS[kind].needs[need] != 0
        while side.queued[kind] and not side.buildable[kind]:
            cancel(side, kind)


@helper
def enqueue(side: Record, kind: int) -> None:
    queue = side.queues[UNITS[kind].queue]
    queue.items[queue.length] = kind
    queue.length += 1
    queue.unpaid += UNITS[kind].cost
    side.queued[kind] += 1
    side.totals.started += 1


@helper
def dequeue(side: Record, queue: Record, place: int) -> None:
    side.queued[queue.items[place]] -= 1
    queue.unpaid -= UNITS[queue.items[place]].cost - (queue.paid if place == 0 else 0)
    queue.length -= 1
    for index in range(place, queue.length):
        queue.items[index] = queue.items[index + 1]
    if place == 0:
        queue.paid = queue.work = queue.duration = 0


@helper
def cancel(side: Record, kind: int) -> None:
    """Drop the last item of a kind, of which there must be one."""
    queue = side.queues[UNITS[kind].queue]
    place = queue.length - 1
    while queue.items[place] != kind:
        place -= 1
    pay(side, -queue.paid if place == 0 else 0)
    dequeue(side, queue, place)
    side.totals.cancelled += 1


@helper
def is_ready(queue: Record) -> bool:
    return bool(queue.duration > 0 and queue.work == queue.duration)


@helper
def _duration(side: Record, kind: int) -> int:
    figures, producers = UNITS[kind], 0
    for producer in range(KINDS):
        producers += side.owned[producer] * (figures.needs[0] >> producer & 1)
    speed_up = SPEED_UPS[figures.queue, min(max(producers, 1), SPEED_UPS.shape[1]) - 1]
    return int(figures.build_ticks * (100 + side.handicap) // 100 * speed_up // 100 * LOW_POWER_SLOWDOWN)


@helper
def _deliver(world: Record, side: Record, kind: int) -> bool:
    """Have a unit come out of the newest building that makes it. Returns whether there was room."""
    for index in range(side.count - 1, -1, -1):
        actor = world.actors[side.roster[index]]
        if actor.hp > 0 and UNITS[kind].needs[0] >> actor.kind & 1:
            if not UNITS[kind].flies:
                return add_unit(world, side, kind, actor.left + DOOR_X, actor.top + DOOR_Y)
            if actor.reloaded < world.tick and side.count < SIDE_ACTORS:
                add_aircraft(world, side, kind, actor.x, actor.y, CLIMB_TICKS)
                return True
    return False


@helper
def _work(world: Record, side: Record, queue: Record, work: int) -> None:
    while queue.length:
        kind = queue.items[0]
        figures, ready = UNITS[kind], is_ready(queue)
        if queue.duration == 0:
            queue.duration = _duration(side, kind)
        affordable = (queue.paid + side.cash) * queue.duration // figures.cost
        done = max(min(queue.work + work, int(queue.duration), affordable), queue.work)
        price = figures.cost * done // queue.duration - queue.paid
        pay(side, price)
        work -= done - queue.work
        queue.work, queue.paid, queue.unpaid = done, queue.paid + price, queue.unpaid - price
        if figures.building:
            side.totals.completed += is_ready(queue) and not ready
            return
        if not is_ready(queue) or work < LOW_POWER_SLOWDOWN or not _deliver(world, side, kind):
            return
        work -= LOW_POWER_SLOWDOWN  # coming out takes a tick
        side.totals.completed += 1
        side.totals.produced += figures.cost
        dequeue(side, queue, 0)


@helper
def produce(world: Record, side: Record) -> None:
    """Run the queues up to the present. When cash is short they share it, as they would tick by tick."""
    ticks, side.worked = world.tick - side.worked, world.tick
    work, wanted = ticks * (1 if side.power_drain > side.power_supply else LOW_POWER_SLOWDOWN), 0.0
    for role in range(QUEUES):
        queue = side.queues[role]
        if queue.length and queue.duration == 0:
            queue.duration = _duration(side, queue.items[0])
        if queue.length:
            wanted += min(UNITS[queue.items[0]].cost * work / queue.duration, queue.unpaid)
    if wanted > side.cash:
        work = min(int(work * side.cash / wanted) + LOW_POWER_SLOWDOWN, work)
    for role in range(QUEUES):
        _work(world, side, side.queues[role], work)


@helper
def mend(world: Record, side: Record, actor: Record, ticks: int) -> None:
    """Repair a damaged building, at a price, or let a unit that can do so patch itself up."""
    figures = UNITS[actor.kind]
    if actor.repairing:
        points = min(int(REPAIR_RATE * ticks), figures.hp - actor.hp)
        price = max(int(points * REPAIR_PRICE * figures.cost / figures.hp), 1)
        if price <= side.cash:
            pay(side, price)
            actor.hp += points
            actor.repairing = actor.hp < figures.hp
            side.base_changed |= figures.power > 0
    elif 2 * actor.hp < figures.hp and world.tick - actor.hurt > figures.healing_delay:
        actor.hp += int(figures.healing * ticks)
    if actor.rank == len(RANKS) - 1 and world.tick - actor.hurt > ELITE_DELAY:
        actor.hp = min(actor.hp + int(ELITE_HEALING * figures.hp * ticks), figures.hp)
