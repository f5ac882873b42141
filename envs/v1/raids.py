"""The raiders and the air wing. Both go for what is poorly protected, and run from what is not."""

import math

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import AMMO
from ..commander.geography import distance
from ..commander.orders import copy_point
from ..commander.survey import NOBODY
from ..commander.targets import pursue, raid_field
from .actions import PRODUCT, Action
from .marching import REACHED, march
from .scouting import hunt
from .squads import ANTI_AIR, is_rearming
from .state import LONG_AGO, Squad
from .targets import choose_target, cover, knows_target
from .unit_orders import go, steer, tell

RAIDERS_DARE, AIRCRAFT_DARE = 0.7, 0.25
"""The most opposition that raiders and aircraft will face, as a share of their own value."""
FLEE_TICKS = 240
HOME_RADIUS = 20.0
"""Cells. Aircraft this near to home wait for the others to rearm."""
BERTH = 13.0
"""Aircraft keep this many cells away from known anti-air."""
TOUR_TICKS = 2500
"""A squad that has not reached an ore field in this many ticks tries the next one."""


@helper
def _plan(squad: Record, frame: Record, geography: Record, dare: float, flying: bool) -> int:
    """Set a squad's goal: home if it must flee, else a target, else the next of the enemy's fields."""
    if squad.enemy_army_near + squad.defences_near > dare:
        squad.raid_field += frame.tick >= squad.flee_until
        squad.flee_until = frame.tick + FLEE_TICKS
    if frame.tick < squad.flee_until:
        copy_point(squad.goal, geography.guard)
        return NOBODY
    target = choose_target(squad, frame, dare, flying)
    if target != NOBODY:
        steer(squad.goal, frame.enemies[target].x, frame.enemies[target].y)
        return target
    arrived = distance(squad.centre, raid_field(squad, geography)) < REACHED
    if arrived or frame.tick - squad.progress_tick > TOUR_TICKS:
        squad.raid_field, squad.progress_tick = squad.raid_field + 1, frame.tick
    copy_point(squad.goal, raid_field(squad, geography))
    return NOBODY


@helper
def _skirt_anti_air(start: Record, goal: Record, frame: Record, geography: Record, dare: float) -> bool:
    """If the way to the goal is too well covered, make the goal a point beside the first such cover."""
    length = max(distance(start, goal), 0.1)
    dx, dy = (goal.x - start.x) / length, (goal.y - start.y) / length
    first, nearest, side, total = NOBODY, length, 0.0, 0
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        x, y = enemy.x - start.x, enemy.y - start.y
        ahead, aside = x * dx + y * dy, y * dx - x * dy
        if ANTI_AIR[enemy.kind] and 2 < ahead < length and abs(aside) < BERTH - 4:
            total += enemy.value
            if ahead < nearest:
                first, nearest, side = index, ahead, aside
    if total <= dare:
        return False
    enemy, away = frame.enemies[first], math.copysign(BERTH, side)
    if not (0 <= enemy.x + dy * away < geography.width and 0 <= enemy.y - dx * away < geography.height):
        away = -away
    goal.x, goal.y = enemy.x + dy * away, enemy.y - dx * away
    return True


@helper
def lead_raiders(orders: Record, commander: Record, frame: Record, geography: Record) -> None:
    raiders = commander.squads[Squad.RAIDERS]
    target = _plan(raiders, frame, geography, RAIDERS_DARE * raiders.value, False)
    if target != NOBODY:
        pursue(raiders, frame, raiders, frame.enemies[target])
    fleeing = frame.tick < raiders.flee_until
    march(orders, commander, frame, geography, Squad.RAIDERS.value, target, fleeing)


@helper
def lead_aircraft(
    orders: Record, commander: Record, frame: Record, survey: Record, geography: Record
) -> None:
    wing, target = commander.squads[Squad.AIR], NOBODY
    dare, striking = AIRCRAFT_DARE * wing.value, wing.stance != Action.AIR_DEFEND
    if striking and commander.base_seen > LONG_AGO and not knows_target(Action.ATTACK_BASE.value, survey):
        hunt(orders, commander, frame, geography, Squad.AIR.value)
        return
    if striking:
        target = _plan(wing, frame, geography, dare, True)
    elif survey.raider != NOBODY and cover(frame, frame.enemies[survey.raider], True) <= 2 * dare:
        target = int(survey.raider)
    outbound = striking and frame.tick >= wing.flee_until
    detour = outbound and _skirt_anti_air(wing.centre, wing.goal, frame, geography, dare)
    wing.target = 0 if target == NOBODY else frame.enemies[target].id
    can_rearm = survey.own[PRODUCT[frame.faction, Action.BUILD_AIRFIELD]] > 0
    waiting = striking and can_rearm and 3 * commander.unarmed > wing.count
    for index in range(frame.own_count):
        actor, member = frame.own[index], commander.members[index]
        if member.squad != Squad.AIR or is_rearming(member, actor):
            continue
        at_home = distance(actor, geography.home) < HOME_RADIUS
        off_duty = frame.tick < wing.flee_until or (waiting and at_home) if striking else target == NOBODY
        copy_point(commander.spot, geography.home)
        if (off_duty or actor.ammo == 0) and _skirt_anti_air(actor, commander.spot, frame, geography, dare):
            go(orders, member, actor, Verb.MOVE, commander.spot, 0.0, geography)
        elif can_rearm and (actor.ammo == 0 or (off_duty and actor.ammo < AMMO[actor.kind])):
            tell(orders, member, actor, Verb.REARM, 0)
        elif off_duty or actor.ammo == 0:
            go(orders, member, actor, Verb.MOVE, geography.home, 12.0, geography)
        elif target != NOBODY and not (detour or frame.enemies[target].remembered):
            tell(orders, member, actor, Verb.ATTACK, wing.target)
        else:
            go(orders, member, actor, Verb.MOVE, wing.goal, 0.0, geography)
