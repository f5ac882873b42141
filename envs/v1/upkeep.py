"""The base's chores, mending vehicles, and selling."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import BUILDING, COST, KINDS, Kind, has_trait
from ..commander.construction import place_buildings
from ..commander.economy import deploy, find_ore, relieve_spent_field
from ..commander.geography import distance
from ..commander.orders import NONE, order_actor
from .actions import Action
from .expansion import capture, chosen_field
from .squads import is_wounded
from .state import Squad

REPAIR_BELOW, REPAIR_CASH = 80, 50
"""A building is repaired below REPAIR_BELOW percent of its health, if the player has REPAIR_CASH credits."""
DOOMED = 30
"""A building below this percent of its health counts as about to fall."""
MENDING_TICKS = 3000
"""A vehicle that is not mended by then rejoins the army as it is."""
DEPOT_REACH, DEPOT_QUEUE = 25.0, 2
"""Resting vehicles within DEPOT_REACH cells of home go to the depot by themselves, DEPOT_QUEUE at a time."""

_OWNED = BUILDING & (np.arange(KINDS) != Kind.OIL_DERRICK)
_VITAL = has_trait("vital")
_SPARE = _OWNED & ~np.isin(np.arange(KINDS), (Kind.YARD, Kind.REFINERY, Kind.POWER, Kind.WAR_FACTORY))


@helper
def keep_base(orders: Record, commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    place_buildings(orders, commander, frame, survey, geography)
    for number in range(survey.base_count):
        actor, member = frame.own[survey.base[number]], commander.members[survey.base[number]]
        if _OWNED[actor.kind]:
            damaged = actor.health < REPAIR_BELOW and not actor.repairing and member.verb != Verb.SELL
            if damaged and frame.cash >= REPAIR_CASH:
                order_actor(orders, Verb.REPAIR, actor)
        elif not actor.idle:
            continue
        elif actor.kind == Kind.MCV:
            deploy(orders, actor, commander, frame, survey, geography, chosen_field(commander))
        elif actor.kind == Kind.ENGINEER:
            capture(orders, actor, commander, frame, geography)
        elif actor.kind == Kind.HARVESTER and survey.own[Kind.REFINERY]:
            find_ore(orders, actor, frame, geography, 1)
    relieve_spent_field(orders, commander, frame, survey, geography)


@helper
def mend_vehicles(
    orders: Record, commander: Record, frame: Record, survey: Record, geography: Record
) -> None:
    asked, commander.repair_wanted = commander.repair_wanted, False
    mending, has_depot = commander.squads[Squad.MENDING].count, survey.own[Kind.REPAIR_DEPOT] > 0
    at_rest = commander.squads[Squad.ARMY].stance >= Action.DEFEND and not survey.threat
    for index in range(frame.own_count if mending or (has_depot and commander.wounded) else 0):
        actor, member = frame.own[index], commander.members[index]
        if member.squad == Squad.MENDING:
            if actor.idle or frame.tick > member.target:
                member.squad = Squad.ARMY.value
        elif member.squad <= Squad.GUARD and has_depot and is_wounded(actor):
            near = at_rest and mending < DEPOT_QUEUE and distance(actor, geography.home) < DEPOT_REACH
            if asked or near:
                order_actor(orders, Verb.REPAIR_AT_DEPOT, actor)
                member.squad, member.verb = Squad.MENDING.value, Verb.REPAIR_AT_DEPOT.value
                member.target, mending = frame.tick + MENDING_TICKS, mending + 1


@helper
def for_sale(action: int, commander: Record, frame: Record, survey: Record) -> int:
    """The index of the building that the action would sell, or NONE. The last few are never sold.

    SELL_DAMAGED takes one that is about to fall. SELL_SPARE takes the dearest that earns nothing, when the
    player has no harvester and cannot pay for one.
    """
    spare = action == Action.SELL_SPARE
    broke = survey.own[Kind.HARVESTER] == 0 and frame.cash < max(survey.unpaid, COST[Kind.REFINERY])
    if not (broke if spare else survey.threat and survey.damaged):
        return NONE
    best, highest, standing = NONE, 0, 0
    for number in range(survey.base_count):
        actor = frame.own[survey.base[number]]
        if _OWNED[actor.kind] and commander.members[survey.base[number]].verb != Verb.SELL:
            standing += _VITAL[actor.kind]
            if (_SPARE[actor.kind] if spare else actor.health < DOOMED) and actor.value > highest:
                best, highest = int(survey.base[number]), actor.value
    return best if standing > 2 else NONE
