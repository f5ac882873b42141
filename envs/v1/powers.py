"""Where support powers are aimed."""

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import BUILDING, SupportPower
from ..commander.orders import NONE, aim, copy_point, order_item
from ..commander.survey import gap_squared
from ..commander.targets import raid_field
from .actions import Action
from .scouting import FRESH_TICKS, stale_field
from .state import Squad

BLAST_RADIUS = 5.0
"""Cells within which a nuclear missile does most of its damage."""


@helper
def power_of(action: int) -> int:
    if action == Action.SPY_PLANE:
        return SupportPower.SPY_PLANE.value
    return SupportPower.PARATROOPERS.value if action == Action.PARATROOPERS else SupportPower.NUKE.value


@helper
def use_power(orders: Record, action: int, commander: Record, frame: Record, geography: Record) -> None:
    spot = commander.spot
    copy_point(spot, geography.enemy)
    if action == Action.NUKE:
        _ground_zero(spot, frame)
    elif action == Action.PARATROOPERS:
        copy_point(spot, raid_field(commander.squads[Squad.RAIDERS], geography))
    elif frame.tick - commander.base_seen < FRESH_TICKS:
        field = stale_field(commander, frame, geography, geography.enemy)
        if field != NONE:
            copy_point(spot, geography.fields[field])
    aim(order_item(orders, Verb.USE_POWER, power_of(action), 1), geography, float(spot.x), float(spot.y))


@helper
def _ground_zero(spot: Record, frame: Record) -> None:
    """The known building with the most of the enemy's around it, and the least of the player's own."""
    highest = -(2**31)
    for index in range(frame.enemy_count):
        centre, worth = frame.enemies[index], 0
        if not BUILDING[centre.kind]:
            continue
        for other in range(frame.enemy_count):
            enemy = frame.enemies[other]
            worth += enemy.value * (BUILDING[enemy.kind] and gap_squared(enemy, centre) < BLAST_RADIUS**2)
        for other in range(frame.own_count):
            worth -= frame.own[other].value * (
                gap_squared(frame.own[other], centre) < (2 * BLAST_RADIUS) ** 2
            )
        if worth > highest:
            highest = worth
            copy_point(spot, centre)
