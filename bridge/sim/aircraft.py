"""What an aircraft does when its turn comes: attack runs, and the way back to rearm."""

import math

from ..arrays import Record
from ..kernels import helper
from .actors import is_free, nearest_host, reserve
from .calibration import APPROACH, CLIMB_TICKS
from .codes import Exposure, Task
from .combat import bearing, can_hit, fire, has_target, is_alert, scan, weapon_against
from .figures import UNITS
from .flight import COMBAT_TICKS, CRUISE_TICKS, fly_on, fly_towards, glide, is_over, speed_of, swerve, turn
from .grid import is_seen, position
from .schedule import ASLEEP
from .state import NOBODY
from .weapons import UNARMED, WEAPONS

FIRING_ARC = 20
"""How far to either side of its heading an aircraft can fire, in 256ths of a circle."""
WAITING_DISTANCE = 4.0
"""An aircraft waits this many cells from a pad that is in use."""
EAST = 0


@helper
def _loiter(world: Record, craft: Record) -> int:
    return fly_on(world, craft, -64, CRUISE_TICKS) if not UNITS[craft.kind].hovers else CRUISE_TICKS


@helper
def _shoot(world: Record, craft: Record, target: Record, angle: int) -> None:
    if world.tick >= craft.reloaded and abs(angle) <= FIRING_ARC and can_hit(world, craft, target):
        fire(world, craft, target)
        craft.ammo = max(craft.ammo - WEAPONS[weapon_against(craft, target)].rounds, 0)


@helper
def _engage(world: Record, craft: Record, target: Record) -> int:
    """A helicopter hovers in range. A plane flies over its target, leaves its range, and turns back."""
    weapon, (x, y) = WEAPONS[weapon_against(craft, target)], position(world, target)
    dx, dy = x - craft.x, y - craft.y
    gap, angle = math.sqrt(dx * dx + dy * dy), swerve(craft, bearing(dx, dy))
    _shoot(world, craft, target, angle)
    wait = craft.reloaded - world.tick
    ticks = CRUISE_TICKS if gap > weapon.range + 3 else wait if 0 < wait < COMBAT_TICKS else COMBAT_TICKS
    if UNITS[craft.kind].hovers:
        if can_hit(world, craft, target):
            turn(craft, angle, ticks)
            return int(ticks)
        if gap < weapon.min_range + 1:
            x, y = craft.x - dx + 0.01, craft.y - dy
        return fly_towards(world, craft, x, y, ticks)
    craft.passed = gap < weapon.range and (craft.passed or is_over(world, craft, x, y, COMBAT_TICKS))
    if craft.passed:
        return fly_on(world, craft, swerve(craft, bearing(-dx, -dy)) if gap > 1 else 0, ticks)
    return fly_towards(world, craft, x, y, ticks)


@helper
def _attack(world: Record, craft: Record) -> int:
    """Go for the target. Returns 0 if there is none in view, and leaves the goal where it was last seen."""
    target = world.actors[craft.target]
    known = target.id == craft.target_id and target.health_seen > 0 and not target.in_view
    if not (known or has_target(world, craft)) or weapon_against(craft, target) == UNARMED:
        craft.target_id = 0
    elif known or is_seen(world, target):
        if craft.task == Task.ATTACK:
            craft.goal_column, craft.goal_row = target.column, target.row
        return _engage(world, craft, target)
    return 0


@helper
def _return(world: Record, craft: Record) -> int:
    """Fly to the nearest free pad and land on it; or wait near one that is in use."""
    figures, pad = UNITS[craft.kind], world.actors[craft.target]
    if not (has_target(world, craft) and is_free(world, pad, craft)):
        slot = nearest_host(world, craft, figures.needs[0], True)
        slot = nearest_host(world, craft, figures.needs[0], False) if slot == NOBODY else slot
        if slot == NOBODY:
            craft.task, craft.target_id = Task.IDLE.value, 0
            return CRUISE_TICKS
        pad = world.actors[slot]
        craft.target, craft.target_id = slot, pad.id
    if not is_free(world, pad, craft):
        near = (pad.x - craft.x) ** 2 + (pad.y - craft.y) ** 2 < WAITING_DISTANCE**2
        return _loiter(world, craft) if near else fly_towards(world, craft, pad.x, pad.y, CRUISE_TICKS)
    x = pad.x if figures.hovers else max(pad.x - APPROACH, 0.0)
    if not is_over(world, craft, x, pad.y, CRUISE_TICKS):
        ticks = fly_towards(world, craft, x, pad.y, CRUISE_TICKS)
    else:
        descent = CLIMB_TICKS if figures.hovers else APPROACH / speed_of(world, craft)
        ticks = int(descent + abs(swerve(craft, EAST)) / 32 * figures.turn)
        glide(world, craft, pad.x - craft.x, pad.y - craft.y, ticks)
        craft.task, craft.aim = Task.REARM.value, EAST
    reserve(world, pad, craft, ticks)
    return ticks


@helper
def _rearm(world: Record, craft: Record) -> int:
    figures = UNITS[craft.kind]
    if has_target(world, craft):
        craft.ammo = min(craft.ammo + (craft.exposure != Exposure.AIR), figures.ammo)
        craft.exposure = Exposure.ARMOUR.value
        if craft.ammo < figures.ammo:
            reserve(world, world.actors[craft.target], craft, figures.rearm_ticks)
            return int(figures.rearm_ticks)
    craft.task, craft.target_id = Task.IDLE.value, 0
    return 1


@helper
def fly(world: Record, craft: Record) -> int:
    """Returns the ticks until the aircraft's next turn, or ASLEEP."""
    figures = UNITS[craft.kind]
    if craft.task == Task.REARM:
        return _rearm(world, craft)
    if craft.exposure != Exposure.AIR:
        if craft.task == Task.IDLE and not figures.hovers:
            return ASLEEP
        craft.exposure = Exposure.AIR.value
        if figures.hovers:
            return glide(world, craft, 0.0, 0.0, CLIMB_TICKS)
        return fly_on(world, craft, 0, CLIMB_TICKS)
    if craft.task == Task.ATTACK and craft.ammo == 0:
        craft.task, craft.target_id = Task.RETURN.value, 0
    if craft.task == Task.RETURN:
        return _return(world, craft)
    prowling = craft.task == Task.ATTACK_MOVE and craft.ammo > 0 and is_alert(world.sides[craft.seat], craft)
    if prowling and not has_target(world, craft):
        slot = scan(world, craft)
        if slot != NOBODY:
            craft.target, craft.target_id, craft.passed = slot, world.actors[slot].id, False
    if craft.target_id and craft.ammo:
        ticks = _attack(world, craft)
        if ticks:
            return ticks
    if craft.task != Task.ATTACK:
        craft.target_id = 0
    x, y = craft.goal_column + 0.5, craft.goal_row + 0.5
    if (craft.task == Task.ATTACK and craft.target_id == 0) or is_over(world, craft, x, y, CRUISE_TICKS):
        craft.task, craft.target_id = Task.IDLE.value, 0
    if craft.task != Task.IDLE:
        return fly_towards(world, craft, x, y, COMBAT_TICKS if prowling else CRUISE_TICKS)
    return ASLEEP if figures.hovers else _loiter(world, craft)
