"""What each stance goes for."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.units import BUILDING, KINDS, MODELLED, Kind
from ..commander.geography import distance
from ..commander.survey import NOBODY, gap_squared
from ..commander.targets import is_shunned
from .actions import ACTIONS, Action
from .squads import ANTI_AIR, GROUND_DEFENCE, SHELLS, TROOP

COVER_RADIUS = 9.0
"""Enemies within this many cells of a target protect it."""
LOYALTY = 6.0
"""Cells by which the present target counts as nearer, so that a squad does not swing between two."""
LAST_RESORT = 200.0

_PRODUCTION = [
    Kind.YARD,
    Kind.MCV,
    Kind.WAR_FACTORY,
    Kind.ALLIED_BARRACKS,
    Kind.SOVIET_BARRACKS,
    Kind.HELIPAD,
    Kind.AIRFIELD,
]
_ECONOMY, _POWER = [Kind.REFINERY, Kind.HARVESTER], [Kind.POWER, Kind.ADVANCED_POWER]
_BASE = (BUILDING & (np.arange(KINDS) != Kind.OIL_DERRICK)) | (np.arange(KINDS) == Kind.MCV)

DETOUR = np.full((ACTIONS, KINDS), np.inf)
"""[stance, kind]: the cells added to a target's distance. The kinds that a stance aims at get none."""
# The catch-alls come last, since they include what stands in the sea.
DETOUR[:, _BASE] = np.where(MODELLED, LAST_RESORT, 2 * LAST_RESORT)[_BASE]
for _stances, _kinds in (
    ([Action.ATTACK_BASE, Action.ATTACK_ARMY, Action.SIEGE], _BASE & MODELLED),
    ([Action.ATTACK_PRODUCTION, Action.STRIKE_PRODUCTION], _PRODUCTION),
    ([Action.ATTACK_ECONOMY, Action.RAID_ECONOMY, Action.STRIKE_ECONOMY], _ECONOMY),
    ([Action.ATTACK_POWER, Action.RAID_POWER, Action.STRIKE_POWER], _POWER),
    ([Action.STRIKE_ARMY], TROOP),
):
    for _stance in _stances:
        DETOUR[_stance, _kinds] = 0
DETOUR[[Action.RAID_ECONOMY, Action.STRIKE_ECONOMY], Kind.REFINERY] = 20
DETOUR[Action.STRIKE_ARMY, TROOP & ~SHELLS] = 10


@helper
def knows_target(stance: int, survey: Record) -> bool:
    """Whether the player knows of anything that the stance names."""
    known = 0
    for kind in range(KINDS):
        known += survey.enemies[kind] * (DETOUR[stance, kind] < LAST_RESORT)
    return known > 0


@helper
def choose_target(squad: Record, frame: Record, dare: float, flying: bool) -> int:
    """The index of the enemy to attack next, or NOBODY. Its cover is worth at most `dare` credits."""
    best, lowest = NOBODY, np.inf
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        cost = DETOUR[squad.stance, enemy.kind] - LOYALTY * (enemy.id == squad.target)
        if cost < lowest:
            cost += distance(enemy, squad.centre)
            if (
                cost < lowest
                and not is_shunned(squad, enemy)
                and (dare == np.inf or cover(frame, enemy, flying) <= dare)
            ):
                best, lowest = index, cost
    return best


@helper
def cover(frame: Record, target: Record, flying: bool) -> int:
    """Credits of known enemies near a target that can fire on its attackers."""
    total = 0
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        armed = ANTI_AIR[enemy.kind] if flying else TROOP[enemy.kind] or GROUND_DEFENCE[enemy.kind]
        if armed and gap_squared(enemy, target) <= COVER_RADIUS**2:
            total += enemy.value
    return total
