"""Keeping the army's stance standing: each step it is turned into a goal, and units are sent there."""

import math

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import FIGHTS, ROLE, Kind, Role
from ..commander.geography import UNREACHABLE, distance, walk_left
from ..commander.orders import copy_point, order_actor, send
from ..commander.survey import BODY_RADIUS, NOBODY, gap_squared
from ..commander.targets import is_shunned, pursue, raid_field
from .actions import Action
from .scouting import hunt

RESEND_DISTANCE = 4.0
"""Cells that the goal may drift before the whole army is sent again."""
LEAD = 4.0
"""Cells that a fast unit may be ahead of the main body on the march before it waits."""
STRIKE_DISTANCE = 8.0
"""Cells from a target within which a unit is told to attack it, rather than to move."""
REACHED = 5.0
"""Cells."""


@helper
def lead_army(orders: Record, commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    if survey.army_count == 0:
        commander.target = 0
        return
    if distance(survey.centre, survey.enemy_centre) < REACHED and not survey.enemy_troops:
        commander.trail = False
    stance, target = commander.stance, NOBODY
    if stance == Action.ATTACK_BASE:
        target = _nearest_target(commander, frame, survey, False)
        if (
            target == NOBODY
            and _has_searched_spawn(commander, frame, geography)
            and not survey.enemy_army_near
        ):
            hunt(orders, commander, frame, geography)
            commander.resend = True
            return
    elif stance == Action.HARASS:
        target = _nearest_target(commander, frame, survey, True)
    if target != NOBODY:
        commander.resend |= stance == Action.HARASS and frame.enemies[target].id != commander.target
        pursue(commander, frame, survey, frame.enemies[target])
        copy_point(commander.goal, frame.enemies[target])
    else:
        commander.target = 0
        _choose_goal(commander, frame, survey, geography)
    if stance in (Action.ATTACK_BASE.value, Action.RALLY.value) and survey.enemy_army_near:
        target = NOBODY  # troops first: buildings can wait, and mostly don't shoot back
        copy_point(commander.goal, frame.enemies[survey.nearest_troop])
    _march(orders, commander, frame, survey, geography, target)


@helper
def _nearest_target(commander: Record, frame: Record, survey: Record, harvesters: bool) -> int:
    """The index of the enemy harvester, or else building or MCV, to attack next; or NOBODY."""
    best, lowest = NOBODY, math.inf
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        base = ROLE[enemy.kind] <= Role.DEFENCE or enemy.kind == Kind.MCV
        if enemy.kind == Kind.HARVESTER if harvesters else base:
            # Staying with the present target spares the army from swinging between two.
            gap = gap_squared(enemy, survey.centre) * (0.4 if enemy.id == commander.target else 1.0)
            if gap < lowest and not is_shunned(commander, enemy):
                best, lowest = index, gap
    return best


@helper
def _has_searched_spawn(commander: Record, frame: Record, geography: Record) -> bool:
    for index in range(frame.own_count):
        actor = frame.own[index]
        stuck = actor.idle and geography.length >= UNREACHABLE
        commander.enemy_base_razed |= stuck or gap_squared(actor, geography.enemy) < 3.0**2
    return bool(commander.enemy_base_razed or commander.shun_count)


@helper
def _choose_goal(commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    stance, goal = commander.stance, commander.goal
    if stance == Action.ATTACK_BASE:
        copy_point(goal, geography.enemy)
    elif stance == Action.HARASS:
        commander.raid_field += distance(survey.centre, raid_field(commander, geography)) < REACHED
        copy_point(goal, raid_field(commander, geography))
    elif stance == Action.ATTACK_ARMY and survey.nearest_troop != NOBODY:
        copy_point(goal, frame.enemies[survey.nearest_troop])
    elif stance == Action.ATTACK_ARMY and commander.trail:
        copy_point(goal, survey.enemy_centre)
    elif stance == Action.DEFEND and survey.raider != NOBODY:
        copy_point(goal, frame.enemies[survey.raider])
    elif stance in (Action.DEFEND.value, Action.RETREAT.value):
        copy_point(goal, geography.guard)
    else:
        copy_point(goal, geography.rally)


@helper
def _march(
    orders: Record, commander: Record, frame: Record, survey: Record, geography: Record, target: int
) -> None:
    """Order the units that need it: all of them when the goal has moved, otherwise the idle ones."""
    stance, goal = commander.stance, commander.goal
    resend = commander.resend or distance(goal, commander.sent) > RESEND_DISTANCE
    if resend:
        copy_point(commander.sent, goal)
        commander.resend = False
    verb = Verb.MOVE if stance == Action.RETREAT else Verb.ATTACK_MOVE
    fighting = survey.enemy_army_near > 0 and stance != Action.RETREAT
    # An army at rest needs room to stand; one with something to attack must close in.
    spread = 0.0 if fighting or target != NOBODY else 1.5 + 0.6 * math.sqrt(survey.army_count)
    strike = target != NOBODY and not frame.enemies[target].remembered
    body_gap, body_walk = distance(survey.centre, goal), walk_left(geography, survey.centre)
    in_step = (
        stance == Action.ATTACK_BASE
        and body_gap > BODY_RADIUS
        and not fighting
        and not survey.enemy_defences_near
    )
    for index in range(frame.own_count):
        actor = frame.own[index]
        if not FIGHTS[actor.kind] or actor.id == commander.scout or not (resend or actor.idle or in_step):
            continue
        gap = distance(actor, goal)
        if in_step and _is_ahead(actor, survey, geography, gap, body_gap, body_walk):
            if not actor.idle:
                send(orders, verb, actor, geography, actor)
        elif not (resend or actor.idle):
            continue
        elif strike and gap < STRIKE_DISTANCE and (actor.idle or stance == Action.HARASS):
            order_actor(orders, Verb.ATTACK, actor).target = frame.enemies[target].id
        elif gap > spread or not actor.idle:
            send(orders, verb, actor, geography, goal)


@helper
def _is_ahead(
    actor: Record, survey: Record, geography: Record, gap: float, body_gap: float, body_walk: int
) -> bool:
    """Whether a unit should wait for the main body. One that is far in front or already there fights on."""
    lead = LEAD + 0.25 * math.sqrt(survey.army_count)
    return bool(
        STRIKE_DISTANCE < gap < body_gap - lead
        and gap_squared(actor, survey.centre) < (1.5 * BODY_RADIUS) ** 2
        and walk_left(geography, actor) < body_walk - lead
        and body_walk < UNREACHABLE
    )
