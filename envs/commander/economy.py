"""Ore: which fields to use, keeping harvesters at work, and sending MCVs to expand."""

import math

import numpy as np

from ...bridge.arrays import Record
from ...bridge.frame import BLOCK
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import ROLE, Kind, Role
from .geography import FIELD_RADIUS, GUESSED_ORE, UNREACHABLE, along_to, distance, ore_around
from .orders import NONE, aim, order_actor, send
from .survey import gap_squared

REFINERY_REACH = 14.0
"""Cells. A refinery or a yard this near to a field has claimed it."""
ENEMY_REACH = 14.0
"""Cells. Ore this near to a known enemy building is avoided."""
WORTH_EXPANDING = 2500
"""A field must hold this many credits to be worth expanding to."""
LOAD = 500
"""Credits of ore in a full harvester."""
FED_BY_MINES = 1
"""Harvesters that stay on a spent field."""
LONGEST_TRIP = 60.0
"""Cells. Ore on the enemy's side counts as this much further away."""
DOCK_DISTANCE = 4.0
"""Cells. A harvester this near to a refinery may be unloading, and is left to it."""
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
def near_enemy_building(frame: Record, x: float, y: float) -> bool:
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        if ROLE[enemy.kind] <= Role.DEFENCE and (enemy.x - x) ** 2 + (enemy.y - y) ** 2 <= ENEMY_REACH**2:
            return True
    return False


@helper
def can_expand_to(
    commander: Record, frame: Record, survey: Record, field: Record, index: int, ore: int
) -> bool:
    """Whether field number `index` is rich enough, away from the enemy, and not yet claimed."""
    return bool(
        ore >= WORTH_EXPANDING
        and field.enemy_walk > 2 * ENEMY_REACH
        and frame.tick >= commander.field_tick[index]
        and not count_near(frame, survey, Kind.YARD, field)
        and not near_enemy_building(frame, float(field.x), float(field.y))
    )


@helper
def deploy(
    orders: Record,
    mcv: Record,
    commander: Record,
    frame: Record,
    survey: Record,
    geography: Record,
    index: int,
) -> None:
    """Unpack an idle MCV beside field number `index`. With no field or no yard, it stays where it is."""
    if survey.own[Kind.YARD] == 0 or index == NONE:
        send(orders, Verb.DEPLOY, mcv, geography, mcv)
        return
    field = geography.fields[index]
    commander.field_tick[index] = frame.tick + RETRY_TICKS
    commander.prospect_tick = 0
    back = 6 / max(distance(field, geography.home), 6)  # on the home side, clear of the ore
    x, y = field.x + (geography.home.x - field.x) * back, field.y + (geography.home.y - field.y) * back
    aim(order_actor(orders, Verb.DEPLOY, mcv), geography, x, y)


@helper
def relieve_spent_field(
    orders: Record, commander: Record, frame: Record, survey: Record, geography: Record
) -> None:
    """Now and then, send a harvester on from a field that cannot feed those on it.

    Left alone they would never leave, since a mine always gives a little more.
    """
    if frame.tick < commander.relief_tick:
        return
    commander.relief_tick = frame.tick + PROSPECT_TICKS
    for number in range(geography.field_count):
        field, crowd, furthest, leaver = geography.fields[number], 0, DOCK_DISTANCE**2, NONE
        for index in range(survey.base_count):
            actor = frame.own[survey.base[index]]
            if actor.kind == Kind.HARVESTER and not actor.idle and distance(actor, field) < FIELD_RADIUS:
                crowd += 1
                gap = _gap_to_refinery(actor, frame, survey)
                if gap > furthest:
                    furthest, leaver = gap, survey.base[index]
        if leaver != NONE and crowd > FED_BY_MINES and ore_around(frame, field) < LOAD * crowd / 2:
            find_ore(orders, frame.own[leaver], frame, geography, LOAD)
            return


@helper
def _gap_to_refinery(harvester: Record, frame: Record, survey: Record) -> float:
    """The squared distance from a harvester to its nearest refinery."""
    nearest = np.inf
    for index in range(survey.base_count):
        actor = frame.own[survey.base[index]]
        if actor.kind == Kind.REFINERY:
            nearest = min(nearest, gap_squared(actor, harvester))
    return nearest


@helper
def find_ore(orders: Record, harvester: Record, frame: Record, geography: Record, least: int) -> None:
    """Send a harvester to the nearest block that holds `least` credits, or to look at an unexplored field.

    Only an idle one takes risks.
    """
    limit = np.inf if harvester.idle else LONGEST_TRIP
    best, best_row, best_column, verb = limit, 0, 0, Verb.HARVEST
    for row in range((geography.height + BLOCK - 1) // BLOCK):
        for column in range((geography.width + BLOCK - 1) // BLOCK):
            if frame.ore[row, column] >= least:
                cost = _trip(harvester, frame, geography, row, column, frame.ore[row, column], best)
                if cost < best:
                    best, best_row, best_column = cost, row, column
    for index in range(geography.field_count):
        row, column = int(geography.fields[index].y) // BLOCK, int(geography.fields[index].x) // BLOCK
        if not frame.explored[row, column]:
            cost = _trip(harvester, frame, geography, row, column, GUESSED_ORE, best)
            if cost < best:
                best, best_row, best_column, verb = cost, row, column, Verb.MOVE
    if best < limit:
        order = order_actor(orders, verb, harvester)
        aim(order, geography, (best_column + 0.5) * BLOCK, (best_row + 0.5) * BLOCK)


@helper
def _trip(
    harvester: Record, frame: Record, geography: Record, row: int, column: int, ore: int, best: float
) -> float:
    """The cost of a trip in cells, raised for a poor or risky block; infinite if it cannot beat `best`."""
    x, y = (column + 0.5) * BLOCK, (row + 0.5) * BLOCK
    cost = math.hypot(x - harvester.x, y - harvester.y) + 4000 / (ore + 50)
    if cost >= best or not reachable(geography, row, column):
        return np.inf
    return cost + LONGEST_TRIP * (along_to(geography, x, y) > 0.7 or near_enemy_building(frame, x, y))


@helper
def reachable(geography: Record, row: int, column: int) -> bool:
    """Whether the middle of a block can be walked to."""
    y, x = row * BLOCK + BLOCK // 2, column * BLOCK + BLOCK // 2
    walk = geography.enemy_walk
    return bool(min(walk[y, x], walk[y - 1, x], walk[y, x - 1], walk[y - 1, x - 1]) < UNREACHABLE)
