"""Who belongs to which squad, where each squad is, and what it faces."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import (
    AMMO,
    BUILDING,
    FIGHTS,
    FLIES,
    HITS_AIR,
    HITS_GROUND,
    KINDS,
    MIN_RANGE,
    ROLE,
    SPEED,
    Kind,
    Role,
)
from ..commander.geography import along
from ..commander.orders import copy_point
from ..commander.survey import BODY_RADIUS, NOBODY, gap_squared
from .actions import Action
from .state import SQUADS, Squad

WOUNDED = 50
"""A vehicle counts as wounded below this percent of its health."""
AWAY = 0.4
"""The army counts as away from home beyond this share of the way to the enemy spawn."""
SMALLEST_WAVE, WAVE_SHARE = 2000, 0.25
"""The reserve sets out once it is worth enough: SMALLEST_WAVE credits, and WAVE_SHARE of the army."""

TROOP = FIGHTS & (ROLE <= Role.VEHICLE)
"""Whether a Kind fights on the ground, where it can be chased."""
SHELLS = TROOP & (MIN_RANGE > 1)
"""Whether a Kind outranges every defence."""
GROUND_DEFENCE = BUILDING & HITS_GROUND
ANTI_AIR = (HITS_AIR & ~FLIES) | (np.arange(KINDS) == Kind.SHIP)

_SQUAD_OF = np.where(FIGHTS, np.where(FLIES, Squad.AIR, Squad.RESERVE), Squad.NONE)
_SQUAD_OF[[Kind.PARATROOPER, Kind.ROCKET_PARATROOPER]] = Squad.RAIDERS
QUICK = TROOP & ~SHELLS & np.greater(SPEED, SPEED[Kind.RIFLE])
"""Whether a Kind is fast enough to raid."""
_FASTEST_FIRST = np.array(sorted(np.flatnonzero(TROOP & ~SHELLS), key=lambda kind: -SPEED[kind]))


@helper
def muster(commander: Record, frame: Record, geography: Record) -> None:
    _enrol(commander, frame)
    if not _holds_reserve(commander, geography):
        disband(commander, Squad.RESERVE.value)
    for number in range(SQUADS):
        squad = commander.squads[number]
        squad.count = squad.value = squad.strength = squad.body_value = squad.body_x = squad.body_y = 0
    commander.quick = commander.artillery = commander.wounded = commander.unarmed = commander.ammo = 0
    for index in range(frame.own_count):
        if commander.members[index].squad != Squad.NONE:
            _count(commander, commander.members[index], frame.own[index])
    for number in range(SQUADS):
        squad = commander.squads[number]
        if squad.count == 0:
            copy_point(squad.centre, geography.guard)
        elif squad.body_value * 3 > squad.value:
            squad.centre.x, squad.centre.y = squad.body_x / squad.body_value, squad.body_y / squad.body_value
        else:
            _find_body(commander, frame, number)
        if number <= Squad.AIR:
            _look_around(squad, frame, number == Squad.AIR)


@helper
def _holds_reserve(commander: Record, geography: Record) -> bool:
    """Whether new units gather at home, since one by one they would be picked off on their way."""
    army, reserve = commander.squads[Squad.ARMY], commander.squads[Squad.RESERVE]
    away = army.count > 0 and army.stance <= Action.SIEGE and along(geography, army.centre) > AWAY
    return bool(away and reserve.value < max(SMALLEST_WAVE, WAVE_SHARE * army.value))


@helper
def _enrol(commander: Record, frame: Record) -> None:
    """Put the members in the order of the Frame's actors, which changes little between steps."""
    known, first = commander.member_count, 0
    while first < min(known, frame.own_count) and commander.members[first].id == frame.own[first].id:
        first += 1
    left, cursor = known - first, 0
    for index in range(left):
        commander.former[index] = commander.members[first + index]
    for index in range(first, frame.own_count):
        actor, member = frame.own[index], commander.members[index]
        member.id, member.squad, member.verb = actor.id, _SQUAD_OF[actor.kind], 0
        for _ in range(left):
            former = commander.former[cursor]
            cursor = cursor + 1 if cursor + 1 < left else 0
            if former.id == actor.id:
                commander.members[index] = former
                break
    commander.member_count = frame.own_count


@helper
def _count(commander: Record, member: Record, actor: Record) -> None:
    squad, value = commander.squads[member.squad], max(actor.value, 1)
    squad.count += 1
    squad.value += value
    squad.strength += value * actor.health
    if gap_squared(actor, squad.centre) <= BODY_RADIUS**2:
        squad.body_value += value
        squad.body_x += actor.x * value
        squad.body_y += actor.y * value
    if member.squad == Squad.AIR:
        commander.unarmed += actor.ammo == 0 or is_rearming(member, actor)
        commander.ammo += actor.ammo / max(AMMO[actor.kind], 1)
    elif member.squad <= Squad.GUARD:
        commander.artillery += SHELLS[actor.kind] and member.squad == Squad.ARMY
        commander.quick += value * (QUICK[actor.kind] and member.squad == Squad.ARMY)
        commander.wounded += is_wounded(actor)


@helper
def is_wounded(actor: Record) -> bool:
    return bool(actor.health < WOUNDED and ROLE[actor.kind] == Role.VEHICLE)


@helper
def is_rearming(member: Record, actor: Record) -> bool:
    return bool(member.verb == Verb.REARM and not actor.idle and actor.ammo < AMMO[actor.kind])


@helper
def _find_body(commander: Record, frame: Record, number: int) -> None:
    """The old body has died or scattered: start again from the unit nearest to the middle of the squad."""
    squad, middle = commander.squads[number], commander.spot
    middle.x = middle.y = 0
    for index in range(frame.own_count):
        if commander.members[index].squad == number:
            middle.x += frame.own[index].x / squad.count
            middle.y += frame.own[index].y / squad.count
    nearest = np.inf
    for index in range(frame.own_count):
        if commander.members[index].squad == number and gap_squared(frame.own[index], middle) < nearest:
            nearest = gap_squared(frame.own[index], middle)
            copy_point(squad.centre, frame.own[index])


@helper
def _look_around(squad: Record, frame: Record, flying: bool) -> None:
    squad.enemy_army_near = squad.defences_near = 0
    squad.nearest_troop = squad.nearest_defence = NOBODY
    squad.troop_gap = squad.defence_gap = np.inf
    for index in range(frame.enemy_count if squad.count else 0):
        enemy = frame.enemies[index]
        gap = gap_squared(enemy, squad.centre)
        near = enemy.value if gap <= BODY_RADIUS**2 else 0
        if flying:
            squad.enemy_army_near += near * ANTI_AIR[enemy.kind]
        elif TROOP[enemy.kind]:
            squad.enemy_army_near += near
            if gap < squad.troop_gap:
                squad.troop_gap, squad.nearest_troop = gap, index
        elif GROUND_DEFENCE[enemy.kind]:
            squad.defences_near += near
            if gap < squad.defence_gap:
                squad.defence_gap, squad.nearest_defence = gap, index


@helper
def detach(commander: Record, frame: Record, squad: int, share: float, fastest: bool) -> None:
    """Move that share of the army's value to a squad: the fastest QUICK units, or else the slowest."""
    wanted = share * commander.squads[Squad.ARMY].value
    for rank in range(len(_FASTEST_FIRST)):
        kind = _FASTEST_FIRST[rank if fastest else len(_FASTEST_FIRST) - 1 - rank]
        for index in range(frame.own_count - 1 if QUICK[kind] or not fastest else -1, -1, -1):
            if wanted > 0 and frame.own[index].kind == kind and commander.members[index].squad == Squad.ARMY:
                commander.members[index].squad = squad
                wanted -= frame.own[index].value


@helper
def disband(commander: Record, squad: int) -> None:
    for index in range(commander.member_count):
        if commander.members[index].squad == squad:
            commander.members[index].squad = Squad.ARMY.value
