"""What every Spec follows from Frame to Frame: income, recent fighting, and the enemy's faction."""

import math

from ...bridge.arrays import Record
from ...bridge.engine import TICKS_PER_SECOND
from ...bridge.kernels import helper
from ...bridge.units import BUILDS, Faction
from .geography import along
from .survey import BANDS

INCOME_TICKS, FIGHT_TICKS = 1000, 10 * TICKS_PER_SECOND
"""The ticks in which the running averages of income and of fighting fade to 1/e."""
_ONLY_ALLIES, _ONLY_SOVIET = BUILDS[0] & ~BUILDS[1], BUILDS[1] & ~BUILDS[0]

TRENDS = (
    ("tick", "i4"),  # this and the next three: as in the previous Frame
    ("earned", "i4"),
    ("killed", "i4"),
    ("lost", "i4"),
    ("income", "f4"),
    ("killed_lately", "f4"),
    ("lost_lately", "f4"),
    ("enemy_army_tick", "i4"),
    ("enemy_allies", "?"),
    ("enemy_soviet", "?"),
)
"""The fields that each shipped Spec's memory record begins with."""


@helper
def faded(value: float, factor: float) -> float:
    """Multiply by `factor`, but flush tiny values to zero, since denormal floats are very slow."""
    return value * factor if value > 1e-3 else 0.0


@helper
def follow_trends(memory: Record, frame: Record, survey: Record, kinds: int) -> None:
    """Update the running averages. Seeing any Kind below `kinds` reveals the enemy's faction."""
    ticks, totals = frame.tick - memory.tick, frame.totals
    fade = math.exp(-ticks / INCOME_TICKS)
    rate = (totals.earned - memory.earned) * 60 * TICKS_PER_SECOND / max(ticks, 1)
    memory.income = faded(memory.income, fade) + (1 - fade) * rate
    fade, kills = math.exp(-ticks / FIGHT_TICKS), totals.killed - memory.killed
    memory.killed_lately = faded(memory.killed_lately, fade) + kills
    memory.lost_lately = faded(memory.lost_lately, fade) + totals.lost - memory.lost
    if not (memory.enemy_allies or memory.enemy_soviet):
        for kind in range(kinds):
            memory.enemy_allies |= survey.enemies[kind] > 0 and _ONLY_ALLIES[kind]
            memory.enemy_soviet |= survey.enemies[kind] > 0 and _ONLY_SOVIET[kind]
    if survey.enemy_troops:
        memory.enemy_army_tick = frame.tick
    memory.tick, memory.earned = frame.tick, totals.earned
    memory.killed, memory.lost = totals.killed, totals.lost


@helper
def write_common(out: Record, memory: Record, frame: Record, book: Record, geography: Record) -> None:
    """The features that the shipped Specs share."""
    survey = book.survey
    out.tick, out.soviet = frame.tick, frame.faction == Faction.SOVIET
    out.enemy_allies, out.enemy_soviet = memory.enemy_allies, memory.enemy_soviet
    out.map_length, out.explored = geography.length, frame.explored_count / geography.block_count
    out.cash, out.income, out.unpaid = frame.cash, memory.income, survey.unpaid
    out.power_surplus, out.damaged_buildings = frame.power_supply - frame.power_drain, survey.damaged
    out.army_value, out.threat, out.enemy_defences = survey.army_value, survey.threat, survey.enemy_defences
    out.enemy_army_visible, out.enemy_army_estimate = survey.enemy_army, memory.enemy_army
    out.enemy_army_position = along(geography, survey.enemy_centre) if memory.enemy_army_tick else 1.0
    out.enemy_army_age = frame.tick - memory.enemy_army_tick
    out.killed, out.lost = frame.totals.killed, frame.totals.lost
    out.killed_lately, out.lost_lately = memory.killed_lately, memory.lost_lately
    for queue in range(len(out.queue_progress)):
        out.queue_progress[queue] = frame.queues[queue].progress
    for band in range(BANDS):
        out.band_army[band], out.band_buildings[band] = survey.band_army[band], survey.band_buildings[band]
        out.band_enemy_army[band] = survey.band_enemy_army[band]
        out.band_enemy_buildings[band] = survey.band_enemy_buildings[band]
    for part in range(len(book.goal)):
        out.goal[part] = book.goal[part]
    out.goal_completion = book.completion
