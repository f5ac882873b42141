"""Moving a squad on the ground to its goal, together."""

import math

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import HITS_GROUND
from ..commander.geography import UNREACHABLE, along, distance, walk_left
from ..commander.survey import BODY_RADIUS, NOBODY, gap_squared
from .actions import Action
from .fire_control import better_target
from .squads import SHELLS
from .state import Squad
from .unit_orders import go, room_for, tell

LEAD = 2.0
"""Cells that a fast unit may be ahead of the main body on the march before it waits."""
STRIKE_DISTANCE, CHOOSY_DISTANCE = 8.0, 16.0
"""An idle unit attacks a target within STRIKE_DISTANCE cells, and a choosy one within CHOOSY_DISTANCE."""
ENEMY_SIDE = 0.7
"""Units called home from beyond this share of the way do not stop to fight, or buildings would hold them."""
REACHED, FIGHT_RADIUS = 5.0, 16.0
"""Cells."""


@helper
def march(
    orders: Record,
    commander: Record,
    frame: Record,
    geography: Record,
    number: int,
    target: int,
    resting: bool,
) -> None:
    """Send a squad to its goal. `target` is the index of the enemy there, or NOBODY."""
    squad = commander.squads[number]
    goal, fleeing = squad.goal, squad.stance == Action.RETREAT or frame.tick < squad.flee_until
    verb = Verb.MOVE if fleeing else Verb.ATTACK_MOVE
    room = room_for(squad.count) if resting else 0.0
    target_id = 0 if target == NOBODY else frame.enemies[target].id
    choosy = number == Squad.RAIDERS or (
        Action.ATTACK_PRODUCTION <= squad.stance <= Action.ATTACK_POWER and not squad.enemy_army_near
    )
    body_gap, body_walk = distance(squad.centre, goal), walk_left(geography, squad.centre)
    advancing = not resting and (squad.stance <= Action.SIEGE or number == Squad.RAIDERS)
    in_step = (
        not resting
        and body_gap > STRIKE_DISTANCE
        and body_walk < UNREACHABLE
        and not (squad.enemy_army_near or squad.defences_near)
    )
    fighting = not fleeing and squad.enemy_army_near + squad.defences_near > 0
    lead = LEAD + 0.25 * math.sqrt(squad.count)
    for index in range(frame.own_count):
        actor, member = frame.own[index], commander.members[index]
        if member.squad != number:
            continue
        gap, from_body = distance(actor, goal), gap_squared(actor, squad.centre)
        allowed = 1.0 if SHELLS[actor.kind] else lead
        better = better_target(actor, frame) if fighting and from_body < FIGHT_RADIUS**2 else NOBODY
        if better != NOBODY:
            tell(orders, member, actor, Verb.ATTACK, frame.enemies[better].id)
        elif (
            in_step
            and STRIKE_DISTANCE < gap < body_gap - allowed
            and from_body < (1.5 * BODY_RADIUS) ** 2
            and walk_left(geography, actor) < body_walk - allowed
        ):
            if not actor.idle:
                tell(orders, member, actor, Verb.STOP, 0)
        elif target_id and HITS_GROUND[actor.kind] and _strikes(member, actor, target_id, gap, choosy):
            tell(orders, member, actor, Verb.ATTACK, target_id)
        elif not advancing and gap > CHOOSY_DISTANCE and along(geography, actor) > ENEMY_SIDE:
            go(orders, member, actor, Verb.MOVE, goal, room, geography)
        else:
            go(orders, member, actor, verb, goal, room, geography)


@helper
def _strikes(member: Record, actor: Record, target: int, gap: float, choosy: bool) -> bool:
    if choosy:
        return gap < CHOOSY_DISTANCE
    return gap < STRIKE_DISTANCE and bool(
        actor.idle or (member.verb == Verb.ATTACK and member.target == target)
    )
