"""One pass over a Frame, whose sums the commander, the mask and the observation all share."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.frame import MAX_ACTORS
from ...bridge.kernels import helper
from ...bridge.units import COST, FIGHTS, FLIES, KINDS, QUEUES, ROLE, Kind, Role
from .geography import POINT, along

BANDS = 5
BODY_RADIUS = 12.0
"""Cells. Troops this near to the army's centre are its main body; enemies this near are `near`."""
BASE_RADIUS, HARVESTER_RADIUS = 11.0, 7.0
"""Cells. Enemy troops this near to an own building or harvester are a threat."""
NOBODY = -1
_GUARDED = np.where(FLIES, -1.0, BASE_RADIUS**2)
"""[kind]: the squared radius that is guarded. Aircraft, engineers and derricks are not guarded."""
_GUARDED[[Kind.HARVESTER, Kind.ENGINEER, Kind.OIL_DERRICK]] = HARVESTER_RADIUS**2, -1, -1

SURVEY = np.dtype(
    [
        ("centre", POINT),  # of the army's main body; carried over from step to step
        ("enemy_centre", POINT),  # of the enemy troops last seen
        ("own", "i2", (KINDS,)),
        ("enemies", "i2", (KINDS,)),
        ("own_roles", "i2", (len(Role),)),
        ("army_count", "i4"),
        ("army_value", "i4"),
        ("army_strength", "i4"),  # value times health
        ("body_value", "i4"),
        ("assets", "i4"),  # cash, actors, and what the queues have drawn
        ("unpaid", "i4"),
        ("damaged", "i4"),
        ("enemy_army", "i4"),
        ("enemy_troops", "i4"),  # the part of `enemy_army` that is on the ground
        ("enemy_army_near", "i4"),
        ("enemy_defences", "i4"),
        ("enemy_defences_near", "i4"),
        ("threat", "i4"),
        ("raider", "i4"),  # index into `enemies` of the threat nearest to the army, or NOBODY
        ("nearest_troop", "i4"),  # the same, among all visible ground troops
        ("band_army", "i4", (BANDS,)),
        ("band_buildings", "i4", (BANDS,)),
        ("band_enemy_army", "i4", (BANDS,)),
        ("band_enemy_buildings", "i4", (BANDS,)),
        ("base_count", "i4"),
        ("base", "i2", (MAX_ACTORS,)),  # indices into `own` of all that is not the army
    ],
    align=True,
)


@helper
def take_survey(survey: Record, frame: Record, geography: Record) -> None:
    _survey_own(survey, frame, geography)
    _survey_enemies(survey, frame, geography)
    unpaid, queued = 0, 0
    for queue in range(QUEUES):
        unpaid += frame.queues[queue].unpaid
    for kind in range(KINDS):
        queued += frame.queued[kind] * COST[kind]
    survey.unpaid = unpaid
    survey.assets += frame.cash + queued - unpaid


@helper
def gap_squared(a: Record, b: Record) -> float:
    dx, dy = a.x - b.x, a.y - b.y
    return dx * dx + dy * dy  # type: ignore[no-any-return]


@helper
def _band(geography: Record, actor: Record) -> int:
    return min(max(int(along(geography, actor) * (BANDS - 1) + 0.5), 0), BANDS - 1)


@helper
def _survey_own(survey: Record, frame: Record, geography: Record) -> None:
    for kind in range(KINDS):
        survey.own[kind] = 0
    for band in range(BANDS):
        survey.band_army[band] = survey.band_buildings[band] = 0
    value = strength = body = base_value = base_count = damaged = 0
    body_x = body_y = 0.0
    for index in range(frame.own_count):
        actor = frame.own[index]
        survey.own[actor.kind] += 1
        if FIGHTS[actor.kind]:
            value += actor.value
            strength += actor.value * actor.health
            survey.band_army[_band(geography, actor)] += actor.value
            if gap_squared(actor, survey.centre) <= BODY_RADIUS**2:
                body += actor.value
                body_x += actor.x * actor.value
                body_y += actor.y * actor.value
        else:
            base_value += actor.value
            survey.base[base_count] = index
            base_count += 1
            if ROLE[actor.kind] <= Role.DEFENCE:
                survey.band_buildings[_band(geography, actor)] += actor.value
                damaged += actor.health < 100
    for role in range(len(survey.own_roles)):
        survey.own_roles[role] = 0
    for kind in range(KINDS):
        survey.own_roles[ROLE[kind]] += survey.own[kind]
    survey.army_count, survey.base_count = frame.own_count - base_count, base_count
    survey.army_value, survey.army_strength, survey.body_value = value, strength // 100, body
    survey.assets, survey.damaged = value + base_value, damaged
    if body * 3 > value:
        survey.centre.x, survey.centre.y = body_x / body, body_y / body
    else:
        _find_main_body(survey, frame, geography)


@helper
def _find_main_body(survey: Record, frame: Record, geography: Record) -> None:
    """The old body has died or scattered: start again from the unit nearest to the middle of the army."""
    survey.centre.x, survey.centre.y = geography.guard.x, geography.guard.y
    x = y = 0.0
    for index in range(frame.own_count):
        actor = frame.own[index]
        if FIGHTS[actor.kind]:
            x += actor.x * actor.value / max(survey.army_value, 1)
            y += actor.y * actor.value / max(survey.army_value, 1)
    nearest = np.inf
    for index in range(frame.own_count):
        actor = frame.own[index]
        gap = (actor.x - x) ** 2 + (actor.y - y) ** 2
        if FIGHTS[actor.kind] and gap < nearest:
            nearest, survey.centre.x, survey.centre.y = gap, actor.x, actor.y


@helper
def _threatens(enemy: Record, survey: Record, frame: Record) -> bool:
    for index in range(survey.base_count):
        actor = frame.own[survey.base[index]]
        if gap_squared(enemy, actor) <= _GUARDED[actor.kind]:
            return True
    return False


@helper
def _survey_enemies(survey: Record, frame: Record, geography: Record) -> None:
    for kind in range(KINDS):
        survey.enemies[kind] = 0
    for band in range(BANDS):
        survey.band_enemy_army[band] = survey.band_enemy_buildings[band] = 0
    survey.enemy_army = survey.enemy_troops = survey.enemy_army_near = survey.threat = 0
    survey.enemy_defences = survey.enemy_defences_near = 0
    survey.raider = survey.nearest_troop = NOBODY
    nearest = nearest_raider = np.inf
    x = y = 0.0
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        role, gap = ROLE[enemy.kind], gap_squared(enemy, survey.centre)
        near = enemy.value if gap <= BODY_RADIUS**2 else 0
        survey.enemies[enemy.kind] += 1
        if role <= Role.DEFENCE:
            survey.band_enemy_buildings[_band(geography, enemy)] += enemy.value
        if role == Role.DEFENCE:
            survey.enemy_defences += enemy.value
            survey.enemy_defences_near += near
        if not FIGHTS[enemy.kind] and enemy.kind != Kind.ENGINEER:
            continue
        survey.enemy_army += enemy.value
        if role > Role.VEHICLE:  # the army cannot chase aircraft and ships
            continue
        survey.enemy_troops += enemy.value
        survey.enemy_army_near += near
        survey.band_enemy_army[_band(geography, enemy)] += enemy.value
        x += enemy.x * enemy.value
        y += enemy.y * enemy.value
        if gap < nearest:
            nearest, survey.nearest_troop = gap, index
        if _threatens(enemy, survey, frame):
            survey.threat += enemy.value
            if gap < nearest_raider:
                nearest_raider, survey.raider = gap, index
    if survey.enemy_troops:
        survey.enemy_centre.x, survey.enemy_centre.y = x / survey.enemy_troops, y / survey.enemy_troops
