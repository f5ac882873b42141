"""Choosing the ore field that an expansion takes."""

import math

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.units import Kind
from ..commander.economy import PROSPECT_TICKS, can_expand_to, count_near
from ..commander.geography import UNREACHABLE, ore_around
from ..commander.orders import NONE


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
        if appeal > best and can_expand_to(commander, frame, survey, field, index, ore):
            best, commander.free_field, commander.ore_free = appeal, index, ore
