"""Reaching out for income: ore fields for MCVs, and oil derricks for engineers."""

import math

import numpy as np

from ...bridge.arrays import Record
from ...bridge.frame import Holder
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import Kind
from ..commander.economy import PROSPECT_TICKS, RETRY_TICKS, can_expand_to, count_near
from ..commander.geography import UNREACHABLE, along_to, ore_around
from ..commander.orders import NONE, order_actor
from .state import LONG_AGO

UNSEEN_ORE = 8000
"""Credits that a field is taken to hold until it has been seen."""
FAR = 12.0
"""The far field must be at least this many cells further to walk than the near one."""
DERRICK_SIDE = 0.75
"""Derricks further than this along the way to the enemy spawn are left alone."""


@helper
def prospect(commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    """Every few seconds, add up the ore being worked, and choose where an MCV or an engineer would go."""
    if frame.tick < commander.prospect_tick:
        return
    commander.prospect_tick = frame.tick + PROSPECT_TICKS
    commander.near_field = commander.far_field = NONE
    commander.ore_home = commander.ore_near = commander.ore_far = 0
    best = 0.0
    for index in range(geography.field_count):  # nearest first
        field = geography.fields[index]
        ore = ore_around(frame, field)
        if count_near(frame, survey, Kind.REFINERY, field):
            commander.ore_home += ore
            continue
        ore = max(ore, UNSEEN_ORE) if commander.field_seen[index] == LONG_AGO else ore
        if not can_expand_to(commander, frame, survey, field, index, ore):
            continue
        appeal = math.sqrt(ore) * min(field.enemy_walk, UNREACHABLE)
        if commander.near_field == NONE:
            commander.near_field, commander.ore_near = index, ore
        elif appeal > best and field.walk >= geography.fields[commander.near_field].walk + FAR:
            best, commander.far_field, commander.ore_far = appeal, index, ore
    _weigh_derricks(commander, frame, geography)


@helper
def _weigh_derricks(commander: Record, frame: Record, geography: Record) -> None:
    commander.free_derrick, commander.derricks_free, nearest = NONE, 0, np.inf
    for index in range(frame.derrick_count):
        derrick = frame.derricks[index]
        gap = math.hypot(derrick.x - geography.home.x, derrick.y - geography.home.y)
        if (
            (derrick.holder == Holder.NEUTRAL or derrick.holder == Holder.ENEMY)
            and frame.tick >= commander.derrick_tick[index]
            and along_to(geography, derrick.x, derrick.y) < DERRICK_SIDE
            and _can_walk_to(geography, int(derrick.x), int(derrick.y))
        ):
            commander.derricks_free += 1
            if gap < nearest:
                nearest, commander.free_derrick = gap, index


@helper
def _can_walk_to(geography: Record, column: int, row: int) -> bool:
    """Whether any cell beside the derrick whose centre is at that corner can be walked to."""
    for y in range(max(row - 2, 0), min(row + 2, geography.height)):
        for x in range(max(column - 2, 0), min(column + 2, geography.width)):
            if geography.enemy_walk[y, x] < UNREACHABLE:
                return True
    return False


@helper
def chosen_field(commander: Record) -> int:
    """The index of the field that the next MCV goes to, or NONE."""
    far = commander.going_far and commander.far_field != NONE
    return int(commander.far_field if far else commander.near_field)


@helper
def capture(orders: Record, engineer: Record, commander: Record, frame: Record, geography: Record) -> None:
    """An idle engineer takes the nearest free derrick, or waits for one."""
    _weigh_derricks(commander, frame, geography)
    if commander.free_derrick != NONE:
        order_actor(orders, Verb.CAPTURE, engineer).target = commander.free_derrick
        commander.derrick_tick[commander.free_derrick] = frame.tick + RETRY_TICKS
        commander.prospect_tick = 0
