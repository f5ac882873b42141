"""Looking for the enemy: one scout at a time, and the whole army's hunt for the last building."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.frame import BLOCK
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import FIGHTS, Kind
from ..commander.geography import distance
from ..commander.orders import aim, order_actor, send
from ..commander.scouting import HUNTERS_A_STEP, claim_block, least_searched


@helper
def start_scouting(orders: Record, commander: Record, frame: Record, geography: Record) -> None:
    """Send a ranger, or else the cheapest unit, to the enemy spawn."""
    best, lowest = 0, np.inf
    for index in range(frame.own_count):
        actor = frame.own[index]
        cost = (0 if actor.kind == Kind.RANGER else actor.value) + distance(actor, geography.enemy) / 10
        if FIGHTS[actor.kind] and cost < lowest:
            best, lowest = index, cost
    commander.scout, commander.scout_leg = frame.own[best].id, 0
    send(orders, Verb.MOVE, frame.own[best], geography, geography.enemy)


@helper
def track_scout(commander: Record, frame: Record, geography: Record) -> int:
    """The scout's index in the Frame. One that has died or finished its tour is released."""
    if commander.scout:
        for index in range(frame.own_count):
            if frame.own[index].id == commander.scout:
                if not frame.own[index].idle or commander.scout_leg < geography.field_count // 2:
                    return index
                break
    commander.scout = 0
    return -1


@helper
def continue_scouting(orders: Record, commander: Record, frame: Record, geography: Record) -> None:
    """After the enemy spawn, the scout tours the ore fields of the far half of the map."""
    index = track_scout(commander, frame, geography)
    if index >= 0 and frame.own[index].idle:
        commander.scout_leg += 1
        field = geography.fields[geography.field_count - commander.scout_leg]
        send(orders, Verb.MOVE, frame.own[index], geography, field)


@helper
def hunt(orders: Record, commander: Record, frame: Record, geography: Record) -> None:
    """Spread idle troops over the map, each to a block that nobody has been sent to for long."""
    hunters = 0
    for index in range(frame.own_count):
        actor = frame.own[index]
        if FIGHTS[actor.kind] and actor.idle and actor.id != commander.scout and hunters < HUNTERS_A_STEP:
            hunters += 1
            row, column = least_searched(actor, commander, frame, geography)
            claim_block(commander, frame.tick, row, column)
            order = order_actor(orders, Verb.ATTACK_MOVE, actor)
            aim(order, geography, (column + 0.5) * BLOCK, (row + 0.5) * BLOCK)
