"""Looking for the enemy: what was seen when, one scout at a time, and the hunt for the last building."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.frame import BLOCK
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import Kind
from ..commander.geography import distance, walk_left
from ..commander.orders import NONE, copy_point
from ..commander.scouting import HUNTERS_A_STEP, claim_block, least_searched
from .actions import Action
from .state import Squad
from .unit_orders import go

FRESH_TICKS = 1500
"""A place that was seen within this many ticks needs no scout."""
LOOKOUT = 0.45
"""The share of the way to the enemy spawn that is left at the lookout's post."""


@helper
def _in_view(frame: Record, x: float, y: float) -> bool:
    return bool(frame.visible[int(y) // BLOCK] >> int(x) // BLOCK & 1)


@helper
def note_sightings(commander: Record, frame: Record, geography: Record) -> None:
    if _in_view(frame, geography.enemy.x, geography.enemy.y):
        commander.base_seen = frame.tick
    for index in range(geography.field_count):
        if _in_view(frame, geography.fields[index].x, geography.fields[index].y):
            commander.field_seen[index] = frame.tick


@helper
def is_expansion(field: Record) -> bool:
    """Whether the enemy might expand to a field, because it lies away from both spawns."""
    return bool(field.enemy_walk > 16 and field.walk > 0.5 * field.enemy_walk)


@helper
def stale_field(commander: Record, frame: Record, geography: Record, start: Record) -> int:
    """The index of the nearest possible expansion that has not been seen of late, or NONE."""
    best, lowest = NONE, np.inf
    for index in range(geography.field_count):
        field = geography.fields[index]
        stale = frame.tick - commander.field_seen[index] > 2 * FRESH_TICKS
        if stale and is_expansion(field) and distance(field, start) < lowest:
            best, lowest = index, distance(field, start)
    return best


@helper
def send_scout(commander: Record, frame: Record, geography: Record, action: int) -> None:
    """The scout that is out, or else a ranger or the army's cheapest unit, is given the errand."""
    scout, best, lowest = commander.squads[Squad.SCOUT], NONE, np.inf
    for index in range(0 if scout.count else frame.own_count):
        actor = frame.own[index]
        cost = (0 if actor.kind == Kind.RANGER else actor.value) + distance(actor, geography.enemy) / 10
        if commander.members[index].squad == Squad.ARMY and cost < lowest:
            best, lowest = index, cost
    if best != NONE:
        commander.members[best].squad, commander.members[best].verb = Squad.SCOUT.value, 0
        scout.count = 1
    scout.raid_field = NONE
    copy_point(scout.goal, geography.enemy)
    if action == Action.SCOUT_MIDDLE:
        _find_lookout(scout.goal, commander.spot, geography)


@helper
def _find_lookout(post: Record, step: Record, geography: Record) -> None:
    """Walk from the rally point towards the enemy, the way that its army would come."""
    copy_point(post, geography.rally)
    while walk_left(geography, post) > LOOKOUT * geography.length:
        x, y, before = post.x, post.y, walk_left(geography, post)
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                step.x, step.y = x + dx, y + dy
                if walk_left(geography, step) < walk_left(geography, post):
                    copy_point(post, step)
        if walk_left(geography, post) == before:
            break


@helper
def lead_scout(orders: Record, commander: Record, frame: Record, geography: Record) -> None:
    """A lookout stays at its post. Any other scout rejoins the army once it has seen what it came for."""
    scout = commander.squads[Squad.SCOUT]
    for index in range(frame.own_count):
        actor, member = frame.own[index], commander.members[index]
        if member.squad != Squad.SCOUT:
            continue
        stopped = actor.idle and member.verb == Verb.MOVE and member.x == scout.goal.x
        done = stopped and scout.stance == Action.SCOUT_BASE
        if scout.stance == Action.SCOUT_EXPANSIONS:
            if stopped and scout.raid_field != NONE:  # as near as it can get
                commander.field_seen[scout.raid_field] = frame.tick
            if scout.raid_field == NONE or commander.field_seen[scout.raid_field] > scout.progress_tick:
                scout.raid_field = stale_field(commander, frame, geography, scout.centre)
                scout.progress_tick, done = frame.tick - 1, scout.raid_field == NONE
                if not done:
                    copy_point(scout.goal, geography.fields[scout.raid_field])
        if done:
            member.squad = Squad.ARMY.value
        else:
            room = 3.0 if scout.stance == Action.SCOUT_MIDDLE else 0.0
            go(orders, member, actor, Verb.MOVE, scout.goal, room, geography)


@helper
def hunt(orders: Record, commander: Record, frame: Record, geography: Record, squad: int) -> None:
    """Spread a squad's idle units over the map. GPS, if there is any, shows where to look."""
    hunters, spot = 0, commander.spot
    for index in range(frame.own_count):
        actor, member = frame.own[index], commander.members[index]
        if member.squad == squad and actor.idle and hunters < HUNTERS_A_STEP:
            hunters += 1
            row, column = _unsearched_dot(commander, frame, geography)
            if row == NONE:
                row, column = least_searched(actor, commander, frame, geography)
            claim_block(commander, frame.tick, row, column)
            spot.x, spot.y = (column + 0.5) * BLOCK, (row + 0.5) * BLOCK
            go(orders, member, actor, Verb.ATTACK_MOVE, spot, 0.0, geography)


@helper
def _unsearched_dot(commander: Record, frame: Record, geography: Record) -> tuple[int, int]:
    for row in range((geography.height + BLOCK - 1) // BLOCK):
        for column in range((geography.width + BLOCK - 1) // BLOCK):
            if frame.dots[1, row, column] and frame.tick - commander.searched[row, column] > FRESH_TICKS:
                return row, column
    return NONE, NONE
