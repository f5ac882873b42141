"""Writing a player's observation, from its Frames alone."""

import math

import numpy as np

from ...bridge.arrays import Array, Record
from ...bridge.engine import TICKS_PER_SECOND
from ...bridge.kernels import helper
from ...bridge.units import BUILDS, KINDS, ROLE, Faction, Role
from ..commander.geography import along
from ..commander.survey import BANDS
from ..entities import ENTITY_KINDS, FOLDED, MAX_ENTITIES
from ..spec import FEATURE_LIMIT
from .actions import FIRST_STANCE, STANCES
from .features import FEATURES, QUEUES, ROSTER, UNITS

# Ticks in which a memory fades to 1/e.
INCOME_TICKS, FIGHT_TICKS, ENEMY_TICKS = 1000, 10 * TICKS_PER_SECOND, 6000
_SCALES = 1 / UNITS
_ONLY_ALLIES, _ONLY_SOVIET = BUILDS[0] & ~BUILDS[1], BUILDS[1] & ~BUILDS[0]

MEMORY = np.dtype(
    [
        ("tick", "i4"),  # this and the next three: as in the previous Frame
        ("earned", "i4"),
        ("killed", "i4"),
        ("lost", "i4"),
        ("income", "f4"),
        ("killed_lately", "f4"),
        ("lost_lately", "f4"),
        ("enemy_army", "f4"),
        ("enemy_army_tick", "i4"),
        ("enemy_allies", "?"),
        ("enemy_soviet", "?"),
        ("enemies", "f4", (ENTITY_KINDS,)),
        ("seen", "i2", (ENTITY_KINDS,)),  # enemies in the present Frame
    ],
    align=True,
)


@helper
def _faded(value: float, factor: float) -> float:
    """Ends at zero, since arithmetic on denormal floats is a hundred times slower."""
    return value * factor if value > 1e-3 else 0.0


@helper
def remember(memory: Record, frame: Record, survey: Record) -> None:
    ticks, totals = frame.tick - memory.tick, frame.totals
    fade = math.exp(-ticks / INCOME_TICKS)
    rate = (totals.earned - memory.earned) * 60 * TICKS_PER_SECOND / max(ticks, 1)
    memory.income = _faded(memory.income, fade) + (1 - fade) * rate
    fade, kills = math.exp(-ticks / FIGHT_TICKS), totals.killed - memory.killed
    memory.killed_lately = _faded(memory.killed_lately, fade) + kills
    memory.lost_lately = _faded(memory.lost_lately, fade) + totals.lost - memory.lost
    fade = math.exp(-ticks / ENEMY_TICKS)
    memory.enemy_army = max(_faded(memory.enemy_army, fade) - kills, survey.enemy_army)
    for kind in range(ENTITY_KINDS):
        memory.seen[kind] = survey.enemies[kind]
    for kind in range(ENTITY_KINDS, KINDS):
        memory.seen[FOLDED[kind]] += survey.enemies[kind]
    for kind in range(ENTITY_KINDS):
        kept = 0.0 if ROLE[kind] <= Role.DEFENCE else _faded(memory.enemies[kind], fade)
        memory.enemies[kind] = max(kept, memory.seen[kind])
    if not (memory.enemy_allies or memory.enemy_soviet):
        for kind in range(ROSTER):
            memory.enemy_allies |= survey.enemies[kind] > 0 and _ONLY_ALLIES[kind]
            memory.enemy_soviet |= survey.enemies[kind] > 0 and _ONLY_SOVIET[kind]
    if survey.enemy_troops:
        memory.enemy_army_tick = frame.tick
    memory.tick, memory.earned, memory.killed, memory.lost = (
        frame.tick,
        totals.earned,
        totals.killed,
        totals.lost,
    )


@helper
def write_economy(out: Record, frame: Record, survey: Record, memory: Record, commander: Record) -> None:
    out.soviet = frame.faction == Faction.SOVIET
    out.cash, out.income, out.unpaid = frame.cash, memory.income, survey.unpaid
    out.power_surplus = frame.power_supply - frame.power_drain
    out.low_power = frame.power_supply < frame.power_drain
    out.ore_home, out.ore_free, out.damaged_buildings = commander.ore_home, commander.ore_free, survey.damaged
    for kind in range(ROSTER):
        out.own[kind], out.queued[kind] = survey.own[kind], frame.queued[kind]
    for queue in range(QUEUES):
        out.queue_progress[queue] = frame.queues[queue].progress


@helper
def write_army(out: Record, frame: Record, survey: Record, memory: Record, commander: Record) -> None:
    for stance in range(STANCES):
        out.stance[stance] = commander.stance == FIRST_STANCE + stance
    out.stance_age, out.scouting = frame.tick - commander.stance_tick, commander.scout != 0
    out.army_value = survey.army_value
    out.army_health = survey.army_strength / max(survey.army_value, 1)
    out.army_gathered = survey.body_value / max(survey.army_value, 1)
    out.killed, out.lost = frame.totals.killed, frame.totals.lost
    out.killed_lately, out.lost_lately = memory.killed_lately, memory.lost_lately


@helper
def write_enemy(out: Record, frame: Record, survey: Record, memory: Record) -> None:
    out.enemy_allies, out.enemy_soviet = memory.enemy_allies, memory.enemy_soviet
    for kind in range(ENTITY_KINDS):
        out.enemy[kind] = memory.enemies[kind]
    out.threat, out.enemy_army_visible, out.enemy_army_near = (
        survey.threat,
        survey.enemy_army,
        survey.enemy_army_near,
    )
    out.enemy_army_estimate, out.enemy_army_age = memory.enemy_army, frame.tick - memory.enemy_army_tick
    out.enemy_defences, out.enemy_defences_near = survey.enemy_defences, survey.enemy_defences_near


@helper
def write_map(out: Record, frame: Record, survey: Record, memory: Record, geography: Record) -> None:
    out.map_length, out.explored = geography.length, frame.explored_count / geography.block_count
    out.army_position = along(geography, survey.centre)
    out.enemy_army_position = along(geography, survey.enemy_centre) if memory.enemy_army_tick else 1.0
    out.unlisted_actors = frame.overflow + max(frame.own_count + frame.enemy_count - MAX_ENTITIES, 0)
    for band in range(BANDS):
        out.band_army[band], out.band_buildings[band] = survey.band_army[band], survey.band_buildings[band]
        out.band_enemy_army[band] = survey.band_enemy_army[band]
        out.band_enemy_buildings[band] = survey.band_enemy_buildings[band]


@helper
def scale(row: Array) -> None:
    """From natural values to features, in place."""
    limit = np.float32(FEATURE_LIMIT)
    for column in range(FEATURES):
        row[column] = min(max(row[column] * _SCALES[column], -limit), limit)
