"""The second half of a step: from Frames to observations and masks."""

import numpy as np

from ...bridge.arrays import Array, Record
from ...bridge.kernels import helper, kernel
from ...bridge.units import CHARGE_TICKS, KINDS, Kind, SupportPower
from ..commander.geography import along
from ..commander.trends import write_common
from ..feature_table import scale
from .actions import AIR_STANCES, ARMY_STANCES, RAIDS, SCOUTING
from .expansion import prospect
from .features import BOUGHT, FOLDED, OWNED, UNITS
from .intelligence import remember
from .mask import write_mask
from .scouting import is_expansion, note_sightings
from .squads import muster
from .state import Squad

_SCALES = 1 / UNITS
_STANCES = np.array(
    [
        (squad, stance)
        for squad, stances in (
            (Squad.ARMY, ARMY_STANCES),
            (Squad.RAIDERS, RAIDS),
            (Squad.AIR, AIR_STANCES),
            (Squad.SCOUT, SCOUTING),
        )
        for stance in stances
    ]
)
_RIFLE, _ROCKET = np.searchsorted(OWNED, (Kind.RIFLE, Kind.ROCKET)).tolist()
DOUBT = 1000
"""Credits added to an advantage's denominator, so that one soldier against none is no great lead."""


@kernel
def observe(
    first: int,
    last: int,
    held: Array,
    commanders: Array,
    books: Array,
    geographies: Array,
    frames: Array,
    memories: Array,
    max_ticks: int,
    features: Array,
    rows: Array,
    masks: Array,
) -> None:
    """`features` and `rows` are the same memory, by name and by column."""
    for slot in range(first, last):
        for seat in range(2):
            if not held[slot, seat]:
                continue
            book, frame, geography = books[slot, seat], frames[slot, seat], geographies[slot, seat]
            commander, memory, out = commanders[slot, seat], memories[slot, seat], features[slot, seat]
            muster(commander, frame, geography)
            note_sightings(commander, frame, geography)
            prospect(commander, frame, book.survey, geography)
            commander.trail |= book.survey.enemy_troops > 0
            remember(memory, frame, book.survey)
            write_mask(masks[slot, seat], commander, memory, frame, book.survey, geography, book.latency)
            out.time_left = max_ticks - frame.tick
            write_common(out, memory, frame, book, geography)
            _write_base(out, commander, frame, book.survey)
            _write_squads(out, commander, frame, geography)
            _write_enemy(out, commander, memory, frame, geography)
            scale(rows[slot, seat], _SCALES)


@helper
def _charge(power: Record, number: int) -> float:
    return float(power.held * (1.0 if power.ready else 1 - power.remaining / CHARGE_TICKS[number]))


@helper
def _write_base(out: Record, commander: Record, frame: Record, survey: Record) -> None:
    out.ore_home, out.ore_near, out.ore_far = commander.ore_home, commander.ore_near, commander.ore_far
    out.derricks_free = commander.derricks_free
    for column in range(len(OWNED)):
        out.own[column] = survey.own[OWNED[column]]
    out.own[_RIFLE] += survey.own[Kind.PARATROOPER]
    out.own[_ROCKET] += survey.own[Kind.ROCKET_PARATROOPER]
    for column in range(len(BOUGHT)):
        out.queued[column] = frame.queued[BOUGHT[column]]
    for number in range(len(out.charge)):
        out.charge[number] = _charge(frame.powers[number], number)
    out.enemy_nuke = _charge(frame.enemy_powers[SupportPower.NUKE], SupportPower.NUKE.value)


@helper
def _write_squads(out: Record, commander: Record, frame: Record, geography: Record) -> None:
    for column in range(len(_STANCES)):
        number, stance = _STANCES[column, 0], _STANCES[column, 1]
        squad = commander.squads[number]
        out.stance[column] = squad.stance == stance and (squad.count > 0 or number == Squad.ARMY)
    for number in range(len(out.squad_value)):
        squad = commander.squads[number]
        value = max(squad.value, 1)
        out.squad_value[number], out.squad_health[number] = squad.value, squad.strength / (100 * value)
        out.squad_position[number] = along(geography, squad.centre) if squad.count else 0.0
        out.squad_gathered[number] = squad.body_value / value
        out.squad_opposition[number] = squad.enemy_army_near + squad.defences_near
    army = commander.squads[Squad.ARMY]
    opposition = army.enemy_army_near + army.defences_near
    out.local_advantage = _advantage(float(army.body_value), float(opposition)) if opposition else 0.0
    out.stance_age, out.wounded = frame.tick - army.stance_tick, commander.wounded
    out.mending, out.reserve = commander.squads[Squad.MENDING].count, commander.squads[Squad.RESERVE].value
    out.ammo = commander.ammo / max(commander.squads[Squad.AIR].count, 1)


@helper
def _advantage(own: float, enemy: float) -> float:
    return (own - enemy) / (own + enemy + DOUBT)


@helper
def _write_enemy(out: Record, commander: Record, memory: Record, frame: Record, geography: Record) -> None:
    for column in range(len(out.enemy)):
        out.enemy[column] = 0
    for kind in range(KINDS):
        out.enemy[FOLDED[kind]] += memory.enemies[kind]
    out.advantage = _advantage(out.army_value, out.enemy_army_estimate + out.enemy_defences)
    out.enemy_base_age, out.gps_units = frame.tick - max(commander.base_seen, 0), memory.dots
    ages = fields = 0
    for index in range(geography.field_count):
        if is_expansion(geography.fields[index]):
            ages, fields = ages + frame.tick - max(commander.field_seen[index], 0), fields + 1
    out.expansions_age = ages / max(fields, 1)
