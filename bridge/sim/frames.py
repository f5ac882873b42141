"""Writing a player's Frame."""

from ..arrays import Record
from ..frame import MAX_ACTORS, NO_KIND
from ..kernels import helper
from ..units import KINDS, QUEUES, Role
from .codes import Exposure, Task
from .combat import is_alert
from .figures import UNITS
from .fog import health
from .grid import is_seen, position
from .powers import write_powers
from .production import is_ready


@helper
def _show(out: Record, world: Record, actor: Record, percent: int) -> None:
    out.id, out.kind, out.value, out.health = actor.id, actor.kind, UNITS[actor.kind].cost, percent
    out.x, out.y = position(world, actor)
    out.idle = out.repairing = out.remembered = False
    out.ammo, out.landed = 0, UNITS[actor.kind].flies & (actor.exposure == Exposure.ARMOUR)


@helper
def _write_own(frame: Record, world: Record, side: Record) -> None:
    count = 0
    for index in range(side.count):
        actor = world.actors[side.roster[index]]
        if actor.hp > 0:
            if count < MAX_ACTORS:
                out, unit = frame.own[count], not UNITS[actor.kind].building
                _show(out, world, actor, health(actor))
                out.idle = unit & ((actor.task == Task.IDLE) | (actor.task == Task.BARREN))
                out.repairing, out.ammo = actor.repairing, actor.ammo * (actor.task != Task.MISSION)
            count += 1
    frame.own_count, frame.overflow = min(count, MAX_ACTORS), max(count - MAX_ACTORS, 0)


@helper
def _write_enemies(frame: Record, world: Record, enemy: Record) -> None:
    count = 0
    for index in range(enemy.count):
        actor = world.actors[enemy.roster[index]]
        if UNITS[actor.kind].building:
            percent = actor.health_seen
        else:
            near = is_alert(enemy, actor) or not world.fog
            percent = health(actor) if near and is_seen(world, actor) else 0
        if percent:
            if count < MAX_ACTORS:
                _show(frame.enemies[count], world, actor, percent)
                frame.enemies[count].remembered = actor.health_seen > 0 and not actor.in_view
            count += 1
    frame.enemy_count = min(count, MAX_ACTORS)
    frame.overflow += max(count - MAX_ACTORS, 0)


@helper
def write_frame(frame: Record, world: Record, side: Record) -> None:
    """Write a side's Frame. `visible`, `explored`, `ore` and `derricks` are updated elsewhere."""
    enemy = world.sides[1 - side.seat]
    frame.tick, frame.faction, frame.cash = world.tick, side.faction, side.cash
    frame.lost, frame.won = side.vital == 0, side.vital > 0 and enemy.vital == 0
    frame.power_supply, frame.power_drain, frame.totals = side.power_supply, side.power_drain, side.totals
    for role in range(QUEUES):
        queue, out = side.queues[role], frame.queues[role]
        out.kind = queue.items[0] if queue.length else NO_KIND
        out.progress = int(100 * queue.work / queue.duration) if queue.duration else 0
        out.length, out.unpaid, out.ready = (
            queue.length,
            queue.unpaid,
            role <= Role.DEFENCE and is_ready(queue),
        )
    for kind in range(KINDS):
        frame.queued[kind], frame.buildable[kind] = min(side.queued[kind], 255), side.buildable[kind]
    _write_own(frame, world, side)
    _write_enemies(frame, world, enemy)
    if side.empowered or enemy.empowered:
        write_powers(frame, world, side)
