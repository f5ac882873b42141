"""Ore: which fields to use, keeping harvesters at work, and sending MCVs to expand."""

import math

import numpy as np

from ...bridge.frame import BLOCK
from ...bridge.kernels import Record, helper
from ...bridge.orders import Verb
from ...bridge.units import ROLE, Kind, Role
from ..geography import UNREACHABLE, distance, ore_around
from ..survey import gap_squared
from .state import NONE, aim, order_actor, send

REFINERY_REACH = 14.0
"""Cells. A refinery or a yard this near to a field has claimed it."""
ENEMY_REACH = 14.0
"""Cells. Ore this near to a known enemy building is avoided."""
WORTH_EXPANDING = 2500
"""Credits in a field."""
PROSPECT_TICKS = 200
RETRY_TICKS = 3000
"""How long a field is left alone after an MCV was sent there."""


@helper
def count_near(frame: Record, survey: Record, kind: Kind, field: Record) -> int:
    count = 0
    for index in range(survey.base_count):
        actor = frame.own[survey.base[index]]
        count += actor.kind == kind and gap_squared(actor, field) <= REFINERY_REACH**2
    return count


@helper
def _near_enemy_building(frame: Record, x: float, y: float) -> bool:
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        if ROLE[enemy.kind] <= Role.DEFENCE and (enemy.x - x) ** 2 + (enemy.y - y) ** 2 <= ENEMY_REACH**2:
            return True
    return False


@helper
def prospect(commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    """Every few seconds, add up the ore being worked and choose the field that an expansion would take."""
    if frame.tick < commander.prospect_tick:
        return
    commander.prospect_tick = frame.tick + PROSPECT_TICKS
    commander.free_field, commander.ore_home, commander.ore_free = NONE, 0, 0
    best = 0.0
    for index in range(geography.field_count):
        field = geography.fields[index]
        ore = ore_around(frame, field)
        if count_near(frame, survey, Kind.REFINERY, field):
            commander.ore_home += ore
            continue
        appeal = math.sqrt(ore) * min(field.enemy_walk, UNREACHABLE) / (field.walk + 10)
        if (
            appeal > best
            and ore >= WORTH_EXPANDING
            and field.enemy_walk > 2 * ENEMY_REACH
            and frame.tick >= commander.field_tick[index]
            and not count_near(frame, survey, Kind.YARD, field)
            and not _near_enemy_building(frame, float(field.x), float(field.y))
        ):
            best, commander.free_field, commander.ore_free = appeal, index, ore


@helper
def deploy(
    orders: Record, mcv: Record, commander: Record, frame: Record, survey: Record, geography: Record
) -> None:
    """An idle MCV unpacks beside the free field; without one, or without a yard, where it stands."""
    if survey.own[Kind.YARD] == 0 or commander.free_field == NONE:
        send(orders, Verb.DEPLOY, mcv, geography, mcv)
        return
    field = geography.fields[commander.free_field]
    commander.field_tick[commander.free_field] = frame.tick + RETRY_TICKS
    commander.prospect_tick = 0
    back = 6 / max(distance(field, geography.home), 6)  # on the home side, clear of the ore
    x, y = field.x + (geography.home.x - field.x) * back, field.y + (geography.home.y - field.y) * back
    aim(order_actor(orders, Verb.DEPLOY, mcv), geography, x, y)


@helper
def find_ore(orders: Record, harvester: Record, frame: Record, geography: Record) -> None:
    """Send a harvester that has run out of work to the nearest ore that is worth the trip."""
    best, best_x, best_y = np.inf, 0.0, 0.0
    for row in range((geography.height + BLOCK - 1) // BLOCK):
        for column in range((geography.width + BLOCK - 1) // BLOCK):
            if frame.ore[row, column] == 0:
                continue
            x, y = (column + 0.5) * BLOCK, (row + 0.5) * BLOCK
            cost = math.hypot(x - harvester.x, y - harvester.y) + 4000 / (frame.ore[row, column] + 50)
            if cost < best and reachable(geography, row, column):
                cost += 100 * _near_enemy_building(frame, x, y)
                if cost < best:
                    best, best_x, best_y = cost, x, y
    if best < np.inf:
        aim(order_actor(orders, Verb.HARVEST, harvester), geography, best_x, best_y)


@helper
def reachable(geography: Record, row: int, column: int) -> bool:
    """Whether the middle of a block can be walked to."""
    y, x = row * BLOCK + BLOCK // 2, column * BLOCK + BLOCK // 2
    walk = geography.enemy_walk
    return bool(min(walk[y, x], walk[y - 1, x], walk[y, x - 1], walk[y - 1, x - 1]) < UNREACHABLE)
