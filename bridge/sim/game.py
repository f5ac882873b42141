"""The kernels that start games and play them forward."""

from ..arrays import Array, Record
from ..kernels import helper, kernel
from .actors import add_aircraft, add_building, add_unit
from .combat import is_alert, is_watchful
from .commands import deliver_orders, take_orders
from .construction import fits, update_zoning
from .damage import land
from .derricks import tend_derricks
from .figures import SEED_TICKS, UNITS
from .fog import draw_base_sight, draw_sight, explore_all, raise_alert, read_ground, watch_building
from .frames import write_frame
from .grid import on_map
from .ore import seed
from .powers import GPS, charge
from .production import mend, produce, review_base
from .schedule import ASLEEP, is_asleep, schedule, unschedule
from .state import FIRST_SHOT, FIRST_TICK, NOBODY, SIDE_ACTORS, SOLID, WHEEL
from .tasks import act

PULSE = 40
"""The economy and the fog are updated this often, in ticks, and after each step. Actors keep exact time."""


@helper
def _is_over(world: Record) -> bool:
    return bool(world.sides[0].vital == 0 or world.sides[1].vital == 0)


@helper
def _deliver(world: Record) -> int:
    """Returns the tick when orders next arrive."""
    due = deliver_orders(world, world.sides[world.first])
    return min(due, deliver_orders(world, world.sides[1 - world.first]))


@helper
def _run(world: Record, until: int) -> None:
    due = world.tick
    while world.tick < until and not _is_over(world):
        if world.tick >= due:
            due = _deliver(world)
        world.tick += 1
        head = FIRST_TICK + (world.tick & WHEEL - 1)
        while world.nodes[head].after != head:
            node = world.nodes[head].after
            unschedule(world, node)
            if node >= FIRST_SHOT:
                land(world, node - FIRST_SHOT)
                continue
            delay = act(world, world.actors[node])
            if delay != ASLEEP:
                schedule(world, node, delay)


@helper
def _review_roster(world: Record, side: Record, ticks: int) -> None:
    """Repair damaged actors, wake those near enemies, and free the slots of the forgotten dead."""
    enemy, kept = world.sides[1 - side.seat], 0
    for index in range(side.count):
        slot = side.roster[index]
        actor = world.actors[slot]
        figures, alert = UNITS[actor.kind], is_alert(side, actor)
        if 0 < actor.hp < figures.hp and ticks:
            mend(world, side, actor, ticks)
        if figures.building:
            actor.in_view = False
            if alert or not world.fog:
                watch_building(world, enemy, actor)
        if alert and actor.hp > 0 and is_asleep(world, slot) and is_watchful(world, side, actor):
            schedule(world, slot, 1)
        if actor.hp > 0 or actor.health_seen:
            side.roster[index], side.roster[kept] = side.roster[kept], slot
            kept += 1
    side.count = kept


@helper
def _catch_up(world: Record, frames: Array, ticks: int) -> None:
    for _ in range(world.tick // SEED_TICKS - (world.tick - ticks) // SEED_TICKS):
        for index in range(world.mine_count):
            seed(world, world.mines[index])
    for turn in range(2):
        side = world.sides[world.first ^ turn]
        if side.base_changed:
            side.base_changed = False
            review_base(world, side)
            draw_base_sight(world, side)
        produce(world, side)
        if side.empowered:
            charge(world, side, ticks)
            if side.powers[GPS].due <= world.tick and not side.surveyed:
                explore_all(world, side, frames[side.seat])
        draw_sight(world, side)
        read_ground(world, side, frames[side.seat])
        if world.captured:
            tend_derricks(world, side, frames[side.seat])
    for turn in range(2):
        raise_alert(world, world.sides[world.first ^ turn])
        _review_roster(world, world.sides[world.first ^ turn], ticks)
    world.first ^= 1


@kernel
def step_games(
    first: int, last: int, active: Array, worlds: Array, frames: Array, orders: Array, ticks: int
) -> None:
    """With no ticks to play, this writes the Frames of games that have just been set up."""
    for slot in range(first, last):
        world = worlds[slot]
        if not active[slot]:
            continue
        end = world.tick + ticks
        for turn in range(2):
            seat = world.first ^ turn
            orders[slot, seat].length *= not _is_over(world)
            take_orders(world, world.sides[seat], orders[slot, seat])
        while not _is_over(world):
            start = world.tick
            _run(world, min(end, start + PULSE))
            _catch_up(world, frames[slot], world.tick - start)
            if world.tick == end:
                break
        for seat in range(2):
            write_frame(frames[slot, seat], world, world.sides[seat])


@kernel
def place_actor(worlds: Array, slot: int, seat: int, kind: int, x: int, y: int) -> bool:
    """Put an actor on the map before the game begins. Returns whether there was room for it."""
    world = worlds[slot]
    side = world.sides[seat]
    if not on_map(world, x, y) or side.count == SIDE_ACTORS:
        return False
    if UNITS[kind].flies:
        add_aircraft(world, side, kind, x + 0.5, y + 0.5, 1)
        return True
    if not UNITS[kind].building:
        return bool(world.cells[y, x].crowd != SOLID) and add_unit(world, side, kind, x, y)
    update_zoning(world)
    if not fits(world, kind, x, y, NOBODY, NOBODY):
        return False
    add_building(world, side, kind, x, y)
    return True
