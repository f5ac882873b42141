"""Choosing what the army attacks, and giving up on what it cannot reach."""

import numpy as np

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.units import FIGHTS
from .geography import UNREACHABLE
from .survey import gap_squared

SHUNNED = 8
"""How many unreachable targets are remembered."""
PATIENCE_TICKS = 1000
"""A target is shunned when no unit has come nearer to it, hurt it or fought on the way for this long."""


@helper
def is_shunned(commander: Record, enemy: Record) -> bool:
    for index in range(min(commander.shun_count, SHUNNED)):  # noqa: SIM110 (kernels have no generators)
        if commander.shunned[index] == enemy.id:
            return True
    return False


@helper
def pursue(commander: Record, frame: Record, survey: Record, target: Record) -> None:
    """Note how the attack on `target` is going, and shun it if it has stalled."""
    gap = np.inf
    for index in range(frame.own_count):
        if FIGHTS[frame.own[index].kind]:
            gap = min(gap, gap_squared(frame.own[index], target))
    gap = gap**0.5
    if (
        target.id != commander.target
        or gap < commander.target_gap - 1
        or target.health < commander.target_health
    ):
        commander.target, commander.target_gap, commander.progress_tick = target.id, gap, frame.tick
    elif survey.enemy_army_near or gap > commander.target_gap + 15:  # fighting, or the vanguard has died
        commander.target_gap, commander.progress_tick = gap, frame.tick
    elif frame.tick - commander.progress_tick > PATIENCE_TICKS:
        commander.shunned[commander.shun_count % SHUNNED] = target.id
        commander.shun_count += 1
        commander.target = 0
    commander.target_health = target.health


@helper
def raid_field(commander: Record, geography: Record) -> Record:
    """The enemy's ore fields take turns, starting with the one nearest to its spawn."""
    best, passed = 0, -1.0
    for _ in range(commander.raid_field % 3 + 1):
        nearest = float(UNREACHABLE)
        for index in range(geography.field_count):
            if passed < geography.fields[index].enemy_walk < nearest:
                best, nearest = index, geography.fields[index].enemy_walk
        passed = nearest
    return geography.fields[best]
