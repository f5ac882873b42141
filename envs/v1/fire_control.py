"""Pointing each weapon at what it hurts most. Left alone, a unit fires at whatever is nearest."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.units import COST, HITS_GROUND, KINDS, MIN_RANGE, MODELLED, RANGE, ROLE, ROWS, Kind, Role
from ...bridge.weapons import WEAPON_ROWS
from ..commander.survey import NOBODY, gap_squared
from .squads import GROUND_DEFENCE, TROOP

STEP = 0.5
"""Cells beyond its range that a unit goes for a better target."""
BETTER = 1.5
"""How many times better than the nearest a target must be, to be worth an order."""
HARMLESS = 0.2
"""In a fight, a target that cannot fire back counts for this share of its worth."""


def _worth() -> np.ndarray:
    """[attacker, target]: credits destroyed by a point of the attacker's damage."""
    weapons, table = {row["name"]: row for row in WEAPON_ROWS}, np.zeros((KINDS, KINDS), np.float32)
    for attacker in np.flatnonzero(TROOP & HITS_GROUND):
        for target in np.flatnonzero(MODELLED & (ROLE <= Role.VEHICLE)):
            # The second weapon, where there is one, is for infantry.
            weapon = weapons[ROWS[attacker]["weapons"].split()[-int(ROLE[target] == Role.INFANTRY)]]
            table[attacker, target] = (
                int(weapon[ROWS[target]["armour"]]) * COST[target] / int(ROWS[target]["hp"])
            )
    table[:, [Kind.OTHER_INFANTRY, Kind.OTHER_VEHICLE]] = table[:, [Kind.RIFLE, Kind.LIGHT_TANK]]
    table[:, ~(TROOP | GROUND_DEFENCE)] *= HARMLESS
    return table


_WORTH = _worth()


@helper
def better_target(actor: Record, frame: Record) -> int:
    """The index of an enemy in range that a unit should fire at rather than the nearest, or NOBODY."""
    farthest, closest = (RANGE[actor.kind] + STEP) ** 2, MIN_RANGE[actor.kind] ** 2
    best, highest, nearest, default = NOBODY, 0.0, np.inf, 0.0
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        gap = gap_squared(actor, enemy)
        if not closest <= gap <= farthest or enemy.remembered or not _WORTH[actor.kind, enemy.kind]:
            continue
        # The wounded are finished off first, and the near before the far.
        worth = _WORTH[actor.kind, enemy.kind] * (2 - enemy.health / 100) * (1 - 0.3 * gap / farthest)
        if gap < nearest:
            nearest, default = gap, worth
        if worth > highest and (TROOP[enemy.kind] or GROUND_DEFENCE[enemy.kind]):
            best, highest = index, worth
    return best if highest > BETTER * default else NOBODY
