"""The main army and the home guard: each step a stance is turned into a goal, and units are sent there."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import RANGE
from ..commander.geography import UNREACHABLE, distance
from ..commander.survey import BODY_RADIUS, NOBODY, gap_squared
from ..commander.targets import pursue
from .actions import Action
from .marching import REACHED, march
from .scouting import hunt
from .squads import SHELLS
from .state import LONG_AGO, Squad
from .targets import choose_target
from .unit_orders import go, room_for, steer, tell

PARDON_TICKS = 6000
"""Targets that the army gave up on are tried again after this many ticks."""
SIEGE_RADIUS, STAND_OFF, SORTIE_RADIUS = 18.0, 4.0, 7.0
"""Three distances of a siege, in cells.

The army lays a siege within SIEGE_RADIUS of a defence. The units that screen its guns stand STAND_OFF beyond
the defence's range, and fight the troops that come within SORTIE_RADIUS of them.
"""
FLIGHT_TICKS, SHELLING_TICKS = 200, 900
"""The ticks for guns to come into range and land their shells, and for one gun to destroy a defence."""
LEASH = 14.0
"""Cells from its post within which a defending army fights troops that threaten nothing yet."""
IN_THE_WAY = 9.0
"""Cells. A defence this near to the army is attacked before whatever the army came for."""


@helper
def lead_army(orders: Record, commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    army = commander.squads[Squad.ARMY]
    if survey.raider != NOBODY:
        steer(commander.alarm, frame.enemies[survey.raider].x, frame.enemies[survey.raider].y)
    if commander.squads[Squad.GUARD].count or commander.squads[Squad.RESERVE].count:
        _lead_guard(orders, commander, frame, survey, geography)
    if frame.tick >= commander.pardon_tick:
        commander.pardon_tick, army.shun_count = frame.tick + PARDON_TICKS, 0
    if army.count == 0:
        return
    if not survey.enemy_troops and distance(army.centre, survey.enemy_centre) < REACHED:
        commander.trail = False
    stance, target, resting = army.stance, NOBODY, False
    # A stray soldier is shot in passing, and does not turn the army.
    met = army.enemy_army_near * 20 > army.body_value
    if stance == Action.SIEGE and _can_besiege(commander, army):
        _besiege(orders, commander, frame, geography)
        return
    if stance == Action.RETREAT:
        x, y, resting = geography.guard.x, geography.guard.y, True
    elif met and (stance != Action.DEFEND or survey.threat or distance(army.centre, geography.guard) < LEASH):
        x, y = frame.enemies[army.nearest_troop].x, frame.enemies[army.nearest_troop].y
    elif stance >= Action.DEFEND and survey.raider != NOBODY:
        x, y = commander.alarm.x, commander.alarm.y
    elif stance == Action.DEFEND:
        x, y, resting = geography.guard.x, geography.guard.y, True
    elif stance == Action.ATTACK_ARMY and army.nearest_troop != NOBODY:
        x, y = frame.enemies[army.nearest_troop].x, frame.enemies[army.nearest_troop].y
    elif stance == Action.RALLY:
        x, y, resting = geography.rally.x, geography.rally.y, True
    elif stance == Action.ATTACK_ARMY and commander.trail:
        x, y = survey.enemy_centre.x, survey.enemy_centre.y
    else:
        near_defence = army.defence_gap < IN_THE_WAY**2
        target = army.nearest_defence if near_defence else choose_target(army, frame, np.inf, False)
        if target != NOBODY:
            pursue(army, frame, army, frame.enemies[target])
            x, y = frame.enemies[target].x, frame.enemies[target].y
        elif commander.base_seen == LONG_AGO and geography.length < UNREACHABLE:
            x, y = geography.enemy.x, geography.enemy.y
        else:
            hunt(orders, commander, frame, geography, Squad.ARMY.value)
            return
    steer(army.goal, x, y)
    march(orders, commander, frame, geography, Squad.ARMY.value, target, resting)


@helper
def _lead_guard(orders: Record, commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    alarmed = survey.raider != NOBODY
    goal = commander.alarm if alarmed else geography.guard
    room = 0.0 if alarmed else room_for(survey.army_count)
    for index in range(frame.own_count):
        member = commander.members[index]
        if member.squad in (Squad.GUARD.value, Squad.RESERVE.value):
            go(orders, member, frame.own[index], Verb.ATTACK_MOVE, goal, room, geography)


@helper
def _can_besiege(commander: Record, army: Record) -> bool:
    return bool(
        commander.artillery and army.defence_gap < SIEGE_RADIUS**2 and army.troop_gap > SORTIE_RADIUS**2
    )


@helper
def _spotter(commander: Record, frame: Record, defence: Record) -> int:
    """The index of a near and cheap unit to send as a spotter. A gun goes only if nothing else is near."""
    best, lowest = NOBODY, np.inf
    for index in range(frame.own_count):
        actor = frame.own[index]
        cost = distance(actor, defence) + actor.value / 200 + SIEGE_RADIUS * SHELLS[actor.kind]
        if commander.members[index].squad == Squad.ARMY and cost < lowest:
            best, lowest = index, cost
    return best


@helper
def _besiege(orders: Record, commander: Record, frame: Record, geography: Record) -> None:
    """Artillery shells the nearest defence, and the rest stand just outside its range.

    Under fog a defence is remembered after it has fallen, so in time one unit goes to look.
    """
    army = commander.squads[Squad.ARMY]
    defence = frame.enemies[army.nearest_defence]
    reach = RANGE[defence.kind] + STAND_OFF
    share = reach / max(distance(army.centre, defence), 0.1)
    x, y = defence.x + (army.centre.x - defence.x) * share, defence.y + (army.centre.y - defence.y) * share
    steer(army.goal, x, y)
    if distance(army.goal, defence) < reach - 1:
        army.goal.x, army.goal.y = x, y
    if defence.id != commander.shelled or not defence.remembered:
        commander.shelled = defence.id
        commander.spotter_tick = frame.tick + FLIGHT_TICKS + SHELLING_TICKS // commander.artillery
    room, spotter = room_for(army.count), NOBODY
    if frame.tick >= commander.spotter_tick:
        spotter = _spotter(commander, frame, defence)
    for index in range(frame.own_count):
        actor, member = frame.own[index], commander.members[index]
        if member.squad != Squad.ARMY:
            continue
        gap = distance(actor, defence)
        if index == spotter:
            go(orders, member, actor, Verb.MOVE, defence, 0.0, geography)
        elif SHELLS[actor.kind] and gap < SIEGE_RADIUS:
            troop = army.nearest_troop
            in_range = troop != NOBODY and distance(actor, frame.enemies[troop]) < RANGE[actor.kind]
            tell(orders, member, actor, Verb.ATTACK, frame.enemies[troop].id if in_range else defence.id)
        elif gap < reach - 2.5:
            go(orders, member, actor, Verb.MOVE, army.goal, 0.0, geography)
        elif gap < reach + 2 and gap_squared(actor, army.goal) < BODY_RADIUS**2:
            if not actor.idle and member.verb != Verb.MOVE:
                tell(orders, member, actor, Verb.STOP, 0)
        else:
            go(orders, member, actor, Verb.ATTACK_MOVE, army.goal, room, geography)
