"""What a player has learned of the enemy's forces, and has kept in mind since they left its view."""

import math

import numpy as np

from ...bridge.arrays import Record
from ...bridge.frame import BLOCKS
from ...bridge.kernels import helper
from ...bridge.units import BUILDING, FIGHTS, FLIES, KINDS, Kind, SupportPower
from ..commander.trends import TRENDS, faded, follow_trends

FORGET_TICKS = 12_000
"""The memory of an enemy unit fades to 1/e in this many ticks, since some die unseen."""
_IDS = 2**15
"""Ids this far apart are taken for the same unit."""

MEMORY = np.dtype(
    [
        *TRENDS,
        ("enemy_army", "f4"),
        ("enemy_flies", "?"),  # it was seen to have aircraft, or where to build them
        ("dots", "i4"),
        ("enemies", "f4", (KINDS,)),
        ("met", "u1", (_IDS // 8,)),  # a bit for each unit that was ever in view
    ],
    align=True,
)


@helper
def remember(memory: Record, frame: Record, survey: Record) -> None:
    """Each enemy unit is counted when it is first seen. Kills are taken off all kinds alike."""
    kills = frame.totals.killed - memory.killed
    kept = math.exp((memory.tick - frame.tick) / FORGET_TICKS)
    troops_kept = kept * max(1 - kills / max(memory.enemy_army, 1.0), 0.0)
    follow_trends(memory, frame, survey, KINDS)
    memory.enemy_army = faded(memory.enemy_army, troops_kept)
    for kind in range(KINDS):
        memory.enemies[kind] = faded(memory.enemies[kind], troops_kept if FIGHTS[kind] else kept)
    for index in range(frame.enemy_count):
        enemy = frame.enemies[index]
        byte, bit = enemy.id % _IDS >> 3, 1 << (enemy.id & 7)
        if not memory.met[byte] & bit:
            memory.met[byte] |= bit
            memory.enemies[enemy.kind] += 1
            memory.enemy_army += enemy.value * FIGHTS[enemy.kind]
            memory.enemy_flies |= FLIES[enemy.kind] or enemy.kind in (Kind.HELIPAD.value, Kind.AIRFIELD.value)
    memory.enemy_army = max(memory.enemy_army, survey.enemy_army)
    for kind in range(KINDS):
        memory.enemies[kind] = max(0.0 if BUILDING[kind] else memory.enemies[kind], survey.enemies[kind])
    memory.dots = 0
    for row in range(BLOCKS if frame.powers[SupportPower.GPS].ready else 0):
        for column in range(BLOCKS):
            memory.dots += frame.dots[0, row, column]
