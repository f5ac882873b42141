"""Choosing targets and firing at them."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..arrays import Record
from ..kernels import helper
from ..units import Kind, Role
from .bitsets import DISCS, MAX_RADIUS, disc_meets, tiles_met
from .calibration import HALT_TICKS, OVERRUN_TICKS, REVIEW_TICKS, SCAN_TICKS
from .codes import Exposure, Task
from .damage import launch
from .dice import roll
from .figures import RANKS, UNITS
from .grid import is_seen, position
from .state import NOBODY, TILE_MARGIN
from .weapons import UNARMED, WEAPONS

DOZING_MARGIN, DOZING_TICKS = 3, 20
"""A distance in cells, and the ticks in which the fastest vehicle covers it."""


@helper
def is_alert(side: Record, actor: Record) -> bool:
    """Whether an enemy is near enough to come into range before the fog is next redrawn."""
    return bool(side.alert[(actor.row >> 3) + TILE_MARGIN] >> (actor.column >> 3) + TILE_MARGIN & 1)


@helper
def is_watchful(world: Record, side: Record, actor: Record) -> bool:
    """Whether there may be something about for an actor to shoot at."""
    figures = UNITS[actor.kind]
    armed = figures.scan > 0 or (figures.air_scan > 0 and world.sides[1 - side.seat].flyers > 0)
    return bool(armed) and is_alert(side, actor)


@helper
def weapon_against(actor: Record, target: Record) -> int:
    return int(UNITS[actor.kind].weapons[target.exposure])


@helper
def can_hit(world: Record, actor: Record, target: Record) -> bool:
    """A building is in range when the middle of its nearest cell is. Siege weapons fire from memory too."""
    if weapon_against(actor, target) == UNARMED:
        return False
    weapon, figures = WEAPONS[weapon_against(actor, target)], UNITS[target.kind]
    (x, y), (target_x, target_y) = position(world, actor), position(world, target)
    dx = max(abs(target_x - x) - max(figures.half_width - 0.5, 0.0), 0.0)
    dy = max(abs(target_y - y) - max(figures.half_height - 0.5, 0.0), 0.0)
    return bool(weapon.min_range**2 <= dx * dx + dy * dy <= weapon.range**2) and (
        is_seen(world, target) or bool(UNITS[actor.kind].siege and target.health_seen)
    )


@helper
def scan(world: Record, actor: Record) -> int:
    """The slot of the nearest enemy that an actor would open fire on by itself, or NOBODY."""
    enemy, radius = world.sides[1 - actor.seat], UNITS[actor.kind].scan
    disc, top, left = DISCS[radius, actor.row & 7, actor.column & 7], actor.row >> 3, actor.column >> 3
    best, lowest, tiles = NOBODY, np.inf, tiles_met(enemy.present, actor.column, actor.row, radius)
    overrun = OVERRUN_TICKS / UNITS[actor.kind].pace[0] if tiles and actor.arrival == world.tick else 0.0
    while tiles:
        row, column = trailing_zeros(tiles) >> 3, trailing_zeros(tiles) & 7
        tiles, bits = tiles & tiles - 1, enemy.present[top + row, left + column] & disc[row, column]
        while bits:
            bit, bits = trailing_zeros(bits), bits & bits - 1
            x, y = (left + column - TILE_MARGIN) * 8 + (bit & 7), (top + row - TILE_MARGIN) * 8 + (bit >> 3)
            slot = world.cells[y, x].occupant
            while slot != NOBODY:
                other = world.actors[slot]
                gap = _appeal(world, actor, other, overrun)
                if gap < lowest and can_hit(world, actor, other):
                    best, lowest = slot, gap
                slot = other.neighbour
    for index in range(enemy.flyers):
        other = world.actors[enemy.flock[index]]
        x, y = position(world, other)
        gap = (x - actor.x) ** 2 + (y - actor.y) ** 2
        reach = UNITS[actor.kind].air_scan if other.exposure == Exposure.AIR else radius
        if gap < min(lowest, reach**2) and can_hit(world, actor, other):
            best, lowest = other.slot, gap
    return best


@helper
def _appeal(world: Record, actor: Record, other: Record, overrun: float) -> float:
    """The squared distance to a possible target, or infinity if the actor would not attack it."""
    x, y = position(world, other)
    gap = (x - actor.x) ** 2 + (y - actor.y) ** 2
    spared = (UNITS[other.kind].role == Role.BUILDING) & (actor.task != Task.ATTACK_MOVE)
    beyond = gap > (WEAPONS[max(weapon_against(actor, other), 0)].range - overrun) ** 2
    return np.inf if (other.seat == actor.seat) | spared | beyond else float(gap)


@helper
def next_look(world: Record, actor: Record) -> int:
    """The ticks after which a standing actor that found no target looks again."""
    enemy, radius = world.sides[1 - actor.seat], UNITS[actor.kind].scan + DOZING_MARGIN
    near = enemy.flyers or radius > MAX_RADIUS or disc_meets(enemy.present, actor.column, actor.row, radius)
    return SCAN_TICKS if near else DOZING_TICKS


@helper
def bearing(dx: float, dy: float) -> int:
    """A direction as an angle, in 256ths of a circle clockwise from east."""
    return int(math.atan2(dy, dx) * (128 / math.pi) + 256.5) & 255


@helper
def _take_aim(world: Record, actor: Record, target: Record) -> None:
    """Turning to a new target, and charging up for it, hold back the next shot."""
    figures = UNITS[actor.kind]
    aim = bearing(target.x - actor.x, target.y - actor.y)
    ticks = abs((aim - actor.aim + 128 & 255) - 128) / 32 * figures.traverse
    ticks += HALT_TICKS * (target.exposure == Exposure.AIR and actor.arrival == world.tick)
    actor.reloaded = max(
        actor.reloaded, world.tick + int(ticks) + WEAPONS[weapon_against(actor, target)].wind_up
    )
    actor.aim = aim
    if not figures.turret:
        actor.facing = aim + 16 >> 5 & 7


@helper
def _pursuit(world: Record, actor: Record, target: Record, flight: float) -> float:
    """The cells that a missile flies until it meets an aircraft that keeps its course."""
    x, y = position(world, target)
    dx, dy, moving = x - actor.x, y - actor.y, flight * (target.arrival >= world.tick)
    vx, vy = target.vx * moving, target.vy * moving  # in cells for each cell that the missile flies
    away, lead = dx * vx + dy * vy, max(1 - vx * vx - vy * vy, 0.01)
    return float((away + math.sqrt(away * away + lead * (dx * dx + dy * dy))) / lead)


@helper
def fire(world: Record, actor: Record, target: Record) -> None:
    index, figures = weapon_against(actor, target), UNITS[target.kind]
    weapon, (x, y) = WEAPONS[index], position(world, target)
    if actor.kind != Kind.ARTILLERY:  # all others aim at a building's nearest cell
        inner_x, inner_y = max(figures.half_width - 0.5, 0.0), max(figures.half_height - 0.5, 0.0)
        x, y = min(max(actor.x, x - inner_x), x + inner_x), min(max(actor.y, y - inner_y), y + inner_y)
    gap = math.sqrt((x - actor.x) ** 2 + (y - actor.y) ** 2)
    if weapon.homing:
        x = y = 0.0
        if target.exposure == Exposure.AIR:
            gap = _pursuit(world, actor, target, weapon.flight)
    if weapon.inaccuracy:
        bits, scatter = roll(world.sides[actor.seat]), weapon.inaccuracy * gap / weapon.range / 255
        x += scatter * ((bits & 255) - (bits >> 8 & 255))
        y += scatter * ((bits >> 16 & 255) - (bits >> 24))
    if target.exposure != Exposure.AIR or not weapon.homing or gap <= weapon.range_limit:
        launch(world, actor, index, x, y, weapon.fire_delay + int(gap * weapon.flight))
    actor.fired = actor.fired + 1 if actor.fired + 1 < weapon.burst else 0
    actor.reloaded = world.tick + (
        weapon.burst_delay if actor.fired else int(weapon.reload * RANKS[actor.rank].relief)
    )


@helper
def has_target(world: Record, actor: Record) -> bool:
    target = world.actors[actor.target]
    return bool(actor.target_id != 0 and target.id == actor.target_id and target.hp > 0)


@helper
def _believes_in_target(world: Record, actor: Record) -> bool:
    """A siege weapon goes on firing at a building that fell unseen."""
    target = world.actors[actor.target]
    remembered = target.id == actor.target_id and target.health_seen > 0
    return bool(has_target(world, actor) or (UNITS[actor.kind].siege and remembered))


@helper
def fight(world: Record, actor: Record) -> int:
    """Keep or find a target in range, and fire if ready. Returns the ticks until the next look, 0 if none."""
    side = world.sides[actor.seat]
    if UNITS[actor.kind].powered and side.power_drain > side.power_supply:
        return 0
    if not (_believes_in_target(world, actor) and can_hit(world, actor, world.actors[actor.target])):
        if actor.task == Task.ATTACK:
            return 0
        slot = scan(world, actor)
        if slot == NOBODY:
            actor.target_id = 0
            return 0
        actor.target, actor.target_id = slot, world.actors[slot].id
        _take_aim(world, actor, world.actors[slot])
    if world.tick >= actor.reloaded:
        fire(world, actor, world.actors[actor.target])
    return int(min(actor.reloaded - world.tick, REVIEW_TICKS))
