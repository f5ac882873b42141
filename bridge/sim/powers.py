"""Support powers: charging, the planes' missions, the nuclear missile and GPS."""

import numpy as np

from ..arrays import Record
from ..frame import BLOCK, BLOCKS
from ..kernels import helper
from ..units import CHARGE_TICKS, POWER_SOURCE, SUPPORT_POWERS, Kind, SupportPower
from .actors import add_aircraft, remove
from .bitsets import add_disc
from .codes import Task
from .combat import bearing
from .damage import parachute, release
from .figures import UNITS
from .flight import COS, SIN, fly_on, speed_of
from .grid import is_seen, on_map
from .ore import set_bales
from .schedule import ASLEEP
from .state import NEVER, SOLID, WHEEL
from .weapons import FIRST_BLAST, NUKE_BLASTS

SPY_PLANE, PARATROOPERS, GPS, NUKE = (power.value for power in SupportPower)
CAMERA_RADIUS = np.array([10, 6, 0, 10])
"""The cells around its target that each SupportPower reveals."""
SPY_TICKS, DROP_TICKS, FLASH_TICKS = 150, 85, 25
"""How long the target stays in view: after the plane has passed, and on either side of the blast."""
CORDON = 5
"""Cells beyond the map's edge at which a plane sets out."""
DROP_RANGE, DROP_INTERVAL = 4.0, 6
TROOPERS, ROCKET_TROOPERS = 5, 2
ORBIT_TICKS, MISSILE_TICKS = 375, 405
BLAST_INTERVAL, CRATER = 5, 5
"""The ticks between a missile's blasts, and the cells around its target in which the ore is lost."""
_BLASTS = len(NUKE_BLASTS)


@helper
def is_held(side: Record, power: int) -> bool:
    return bool(side.owned[POWER_SOURCE[power]] > 0)


@helper
def _is_working(side: Record, power: int) -> bool:
    return is_held(side, power) and bool(power <= PARATROOPERS or side.power_drain <= side.power_supply)


@helper
def is_charged(world: Record, side: Record, power: int) -> bool:
    """Whether the Frame shows the power as `ready`."""
    if power == GPS:
        radar = side.owned[Kind.RADAR.value] > 0
        return bool(side.powers[GPS].due <= world.tick and radar) and _is_working(side, GPS)
    return bool(side.powers[power].charge == CHARGE_TICKS[power]) and _is_working(side, power)


@helper
def charge(world: Record, side: Record, ticks: int) -> None:
    for power in range(SUPPORT_POWERS):
        state, launched = side.powers[power], power == GPS and side.powers[GPS].due != NEVER
        if not (is_held(side, power) or launched):
            state.charge = 0
        elif _is_working(side, power) and not launched:
            early = state.charge + ticks - CHARGE_TICKS[power]
            state.charge += ticks - max(early, 0)
            if power == GPS and early >= 0:
                state.due = world.tick - early + ORBIT_TICKS
    missile = side.powers[NUKE]
    if missile.due - world.tick < WHEEL - _BLASTS * BLAST_INTERVAL and world.free_shot_count >= _BLASTS:
        for blast in range(_BLASTS):
            delay = max(missile.due - world.tick, 1) + blast * BLAST_INTERVAL
            release(world, side.seat, FIRST_BLAST + blast, missile.column + 0.5, missile.row + 0.5, delay)
        missile.due = NEVER
    if world.tick - ticks < missile.closes <= world.tick:
        _burn_ore(world, missile.column, missile.row)


@helper
def _burn_ore(world: Record, column: int, row: int) -> None:
    for y in range(row - CRATER, row + CRATER + 1):
        for x in range(column - CRATER, column + CRATER + 1):
            if (
                on_map(world, x, y)
                and (x - column) ** 2 + (y - row) ** 2 <= CRATER**2
                and world.cells[y, x].bales
            ):
                set_bales(world, x, y, 0)


@helper
def use_power(world: Record, side: Record, power: int, x: int, y: int) -> None:
    """The power must be ready, and the side must have room for an actor."""
    state = side.powers[power]
    state.charge, state.column, state.row = 0, x, y
    if power == NUKE:
        state.due = world.tick + MISSILE_TICKS
        state.opens, state.closes = state.due - FLASH_TICKS, state.due + FLASH_TICKS
        return
    heading, cells = bearing(float(x - side.spawn[0]), float(y - side.spawn[1])) + 16 & 224, 0
    while _is_inside(world, x + 0.5 - COS[heading] * (cells + 1), y + 0.5 - SIN[heading] * (cells + 1)):
        cells += 1
    kind = Kind.SPY_PLANE.value if power == SPY_PLANE else Kind.PARADROP_PLANE.value
    start_x, start_y = x + 0.5 - COS[heading] * cells, y + 0.5 - SIN[heading] * cells
    plane = add_aircraft(world, side, kind, start_x, start_y, int(CORDON / UNITS[kind].speed))
    plane.task, plane.aim, plane.ammo = Task.MISSION.value, heading, TROOPERS * (power == PARATROOPERS)


@helper
def _is_inside(world: Record, x: float, y: float) -> bool:
    return bool(0 <= x < world.width and 0 <= y < world.height)


@helper
def fly_mission(world: Record, plane: Record) -> int:
    """Fly straight across the map. Returns the ticks until the plane's next turn, or ASLEEP."""
    state = world.sides[plane.seat].powers[SPY_PLANE if plane.kind == Kind.SPY_PLANE else PARATROOPERS]
    cos, sin = COS[plane.aim & 255], SIN[plane.aim & 255]
    ahead = (state.column + 0.5 - plane.x) * cos + (state.row + 0.5 - plane.y) * sin
    cells = speed_of(world, plane) * DROP_INTERVAL
    if plane.kind == Kind.SPY_PLANE:
        if ahead < cells and not plane.passed:
            plane.passed, state.opens, state.closes = True, world.tick, world.tick + SPY_TICKS
    elif abs(ahead) <= DROP_RANGE:
        state.opens, state.closes = world.tick, world.tick + DROP_TICKS
        if plane.ammo and world.cells[plane.row, plane.column].crowd != SOLID:
            rocket = plane.ammo > TROOPERS - ROCKET_TROOPERS
            parachute(world, plane, Kind.ROCKET_PARATROOPER.value if rocket else Kind.PARATROOPER.value)
            plane.ammo -= 1
    if _is_inside(world, plane.x + cos * cells, plane.y + sin * cells):
        return fly_on(world, plane, 0, DROP_INTERVAL)
    remove(world, plane)
    return ASLEEP


@helper
def is_filming(world: Record, state: Record) -> bool:
    return bool(state.opens <= world.tick < state.closes)


@helper
def draw_cameras(world: Record, side: Record) -> None:
    for power in range(SUPPORT_POWERS):
        if is_filming(world, side.powers[power]):
            add_disc(side.visible, side.powers[power].column, side.powers[power].row, CAMERA_RADIUS[power])


@helper
def _show_power(out: Record, world: Record, side: Record, power: int, shown: bool) -> None:
    out.held = shown and is_held(side, power)
    out.ready = out.held and is_charged(world, side, power)
    out.remaining = (CHARGE_TICKS[power] - side.powers[power].charge) * out.held


@helper
def write_powers(frame: Record, world: Record, side: Record) -> None:
    enemy, dotted = world.sides[1 - side.seat], frame.powers[GPS].ready
    for power in range(SUPPORT_POWERS):
        public = power == NUKE or (power == GPS and enemy.powers[GPS].due == NEVER)
        _show_power(frame.powers[power], world, side, power, True)
        _show_power(frame.enemy_powers[power], world, enemy, power, public)
    for layer in range(2 * dotted):
        for row in range((world.height + BLOCK - 1) // BLOCK):
            for column in range(BLOCKS):
                frame.dots[layer, row, column] = 0
    for index in range(enemy.count * frame.powers[GPS].ready):
        actor = world.actors[enemy.roster[index]]
        if actor.hp > 0 and not is_seen(world, actor):
            frame.dots[int(UNITS[actor.kind].building), actor.row // BLOCK, actor.column // BLOCK] += 1
