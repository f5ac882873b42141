"""Writing a player's observation, from its Frames alone."""

import math

import numpy as np

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.units import KINDS, ROLE, Role
from ..commander.geography import along
from ..commander.trends import TRENDS, faded, follow_trends
from ..entities import ENTITY_KINDS, FOLDED, MAX_ENTITIES
from .actions import FIRST_STANCE, STANCES
from .features import ROSTER

ENEMY_TICKS = 6000
"""The memory of the enemy's units fades to 1/e in this many ticks."""

MEMORY = np.dtype(
    [
        *TRENDS,
        ("enemy_army", "f4"),
        ("enemies", "f4", (ENTITY_KINDS,)),
        ("seen", "i2", (ENTITY_KINDS,)),  # enemies in the present Frame
    ],
    align=True,
)


@helper
def remember(memory: Record, frame: Record, survey: Record) -> None:
    fade, kills = math.exp(-(frame.tick - memory.tick) / ENEMY_TICKS), frame.totals.killed - memory.killed
    follow_trends(memory, frame, survey, ROSTER)
    memory.enemy_army = max(faded(memory.enemy_army, fade) - kills, survey.enemy_army)
    for kind in range(ENTITY_KINDS):
        memory.seen[kind] = survey.enemies[kind]
    for kind in range(ENTITY_KINDS, KINDS):
        memory.seen[FOLDED[kind]] += survey.enemies[kind]
    for kind in range(ENTITY_KINDS):
        kept = 0.0 if ROLE[kind] <= Role.DEFENCE else faded(memory.enemies[kind], fade)
        memory.enemies[kind] = max(kept, memory.seen[kind])


@helper
def write_economy(out: Record, frame: Record, survey: Record, commander: Record) -> None:
    out.low_power = frame.power_supply < frame.power_drain
    out.ore_home, out.ore_free = commander.ore_home, commander.ore_free
    for kind in range(ROSTER):
        out.own[kind], out.queued[kind] = survey.own[kind], frame.queued[kind]


@helper
def write_army(out: Record, frame: Record, survey: Record, commander: Record, geography: Record) -> None:
    for stance in range(STANCES):
        out.stance[stance] = commander.stance == FIRST_STANCE + stance
    out.stance_age, out.scouting = frame.tick - commander.stance_tick, commander.scout != 0
    out.army_health = survey.army_strength / max(survey.army_value, 1)
    out.army_gathered = survey.body_value / max(survey.army_value, 1)
    out.army_position = along(geography, survey.centre)


@helper
def write_enemy(out: Record, frame: Record, survey: Record, memory: Record) -> None:
    for kind in range(ENTITY_KINDS):
        out.enemy[kind] = memory.enemies[kind]
    out.enemy_army_near, out.enemy_defences_near = survey.enemy_army_near, survey.enemy_defences_near
    out.unlisted_actors = frame.overflow + max(frame.own_count + frame.enemy_count - MAX_ENTITIES, 0)
