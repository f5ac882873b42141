"""Where finished buildings go."""

import math

import numpy as np

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import ROLE, Kind, Role
from .economy import count_near
from .geography import distance, ore_around
from .orders import aim, order_item
from .survey import NOBODY

YARD_REACH = 24.0
"""Cells. Refineries are built for fields this near to a yard."""
PLACE_TRIES = 3
"""A building that found no site in this many steps is cancelled, so that its queue is free again."""


@helper
def _nearest_yard(frame: Record, survey: Record, point: Record) -> Record:
    """The yard nearest to a point. There is always one while a building is ready."""
    best, nearest = 0, np.inf
    for index in range(survey.base_count):
        actor = frame.own[survey.base[index]]
        if actor.kind == Kind.YARD and distance(actor, point) < nearest:
            best, nearest = int(survey.base[index]), distance(actor, point)
    return frame.own[best]


@helper
def _towards(yard: Record, point: Record, cells: float, aside: float) -> tuple[float, float]:
    """The point `cells` from a yard towards `point` (but not past it), and `aside` cells to the right."""
    gap = max(distance(yard, point), 0.1)
    dx, dy, cells = (point.x - yard.x) / gap, (point.y - yard.y) / gap, min(cells, gap)
    return yard.x + dx * cells - dy * aside, yard.y + dy * cells + dx * aside


@helper
def _towards_ore(frame: Record, survey: Record, geography: Record, cells: float) -> tuple[float, float]:
    """Towards the field that most wants another refinery: rich, near a yard, and not yet served."""
    best, x, y = -1.0, float(geography.home.x), float(geography.home.y)
    for index in range(geography.field_count):
        field = geography.fields[index]
        yard = _nearest_yard(frame, survey, field)
        gap = distance(yard, field)
        appeal = math.sqrt(ore_around(frame, field) + 100) / (gap + 6)
        appeal /= (1 + count_near(frame, survey, Kind.REFINERY, field)) * (1 if gap <= YARD_REACH else 4)
        if appeal > best:
            best = appeal
            x, y = _towards(yard, field, cells, 0.0)
    return x, y


@helper
def _site(kind: int, frame: Record, survey: Record, geography: Record) -> tuple[float, float]:
    yard = _nearest_yard(frame, survey, geography.home)
    if kind == Kind.REFINERY:
        return _towards_ore(frame, survey, geography, 14.0)
    if (
        kind == Kind.POWER and survey.own[Kind.REFINERY] < 3
    ):  # a new building must adjoin another, so these extend the base to the ore
        return _towards_ore(frame, survey, geography, 4.0)
    if ROLE[kind] == Role.DEFENCE and survey.raider != NOBODY:
        raider = frame.enemies[survey.raider]
        yard = _nearest_yard(frame, survey, raider)
        return _towards(yard, raider, min(max(distance(yard, raider) - 5, 2.0), 12.0), 0.0)
    if ROLE[kind] == Role.DEFENCE:
        return _towards(yard, geography.rally, 9.0, 3.0 * ((survey.own_roles[Role.DEFENCE] + 1) % 3 - 1))
    if kind in (Kind.ALLIED_BARRACKS.value, Kind.SOVIET_BARRACKS.value, Kind.WAR_FACTORY.value):
        return _towards(yard, geography.rally, 5.0, 0.0)
    return _towards(yard, geography.rally, -3.0, 0.0)


@helper
def place_buildings(
    orders: Record, commander: Record, frame: Record, survey: Record, geography: Record
) -> None:
    for queue in range(len(commander.place_tries)):
        kind, tries = int(frame.queues[queue].kind), commander.place_tries[queue]
        if not frame.queues[queue].ready or survey.own[Kind.YARD] == 0:
            commander.place_tries[queue] = 0
            continue
        commander.place_tries[queue] += 1
        if tries >= PLACE_TRIES:
            order_item(orders, Verb.CANCEL, kind, 1)
            continue
        x, y = _site(kind, frame, survey, geography)
        if tries:  # no room there: try the yard nearest to the front, then the one nearest to home
            yard = _nearest_yard(frame, survey, geography.enemy if tries == 1 else geography.home)
            x, y = float(yard.x), float(yard.y)
        aim(order_item(orders, Verb.PLACE, kind, 1), geography, x, y)
