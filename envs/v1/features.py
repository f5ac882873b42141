"""The names, order and units of the observation's features."""

import numpy as np

from ...bridge.units import KINDS, MODELLED, NAMES, ROLE, Kind, Role, SupportPower
from ..commander.survey import BANDS
from ..feature_table import FeatureTable, lay_out
from ..goals import GOAL_PARTS
from .actions import ACTION_NAMES, AIR_STANCES, ARMY_STANCES, PRODUCT, RAIDS, SCOUTING
from .state import Squad

QUEUES = 5
"""The number of production queues that a `v1` player can use."""
BOUGHT = np.array(sorted(set(PRODUCT.flat) & set(range(KINDS))))
"""The Kinds that an action queues."""
OWNED = np.array(sorted({*BOUGHT, Kind.YARD, Kind.OIL_DERRICK}))
SEEN = np.arange(Kind.SPY_PLANE)
"""The enemy's Kinds that have a feature. Any later one counts as its Role's catch-all."""
FOLDED = np.where(np.arange(KINDS) < len(SEEN), np.arange(KINDS), np.flatnonzero(~MODELLED)[ROLE])
STANCES = ARMY_STANCES + RAIDS + AIR_STANCES + SCOUTING

_BANDS = tuple(map(str, range(BANDS)))
_SQUADS = tuple(squad.name.lower() for squad in Squad)[: Squad.AIR + 1]
_POWERS = tuple(power.name.lower() for power in SupportPower)


def _named(names: tuple[str, ...], numbers: tuple[int, ...] | np.ndarray) -> tuple[str, ...]:
    return tuple(names[number] for number in numbers)


TABLE: FeatureTable = (
    ("tick", 16384, (), "ticks played"),
    ("time_left", 32768, (), "ticks until the limit"),
    ("soviet", 1, (), "1 for the Soviets, 0 for the Allies"),
    ("enemy_allies", 1, (), "an Allied actor was seen"),
    ("enemy_soviet", 1, (), "a Soviet actor was seen"),
    ("map_length", 128, (), "cells to walk between the spawns"),
    ("cash", 2048, (), "credits"),
    ("income", 4096, (), "credits a minute, of late"),
    ("unpaid", 2048, (), "credits that the queues have yet to draw"),
    ("power_surplus", 128, (), "supply less drain"),
    ("ore_home", 16384, (), "credits in the ore fields beside own refineries"),
    ("ore_near", 16384, (), "credits in the field that `expand_near` would take"),
    ("ore_far", 16384, (), "likewise, for `expand_far`"),
    ("derricks_free", 4, (), "oil derricks that an engineer could be sent to"),
    ("own", 4, _named(NAMES, OWNED), "actors alive"),
    ("queued", 1, _named(NAMES, BOUGHT), "items in a queue"),
    ("queue_progress", 128, tuple(role.name.lower() for role in Role)[:QUEUES], "percent, of the first item"),
    ("damaged_buildings", 4, (), "count"),
    ("charge", 1, _POWERS, "share of each support power's charging that is done"),
    ("enemy_nuke", 1, (), "likewise, of the enemy's missile, whose timer is public"),
    ("army_value", 8192, (), "credits, of all squads"),
    ("stance", 1, _named(ACTION_NAMES, STANCES), "a squad has it"),
    ("stance_age", 2048, (), "ticks since the army's stance changed"),
    ("squad_value", 8192, _SQUADS, "credits"),
    ("squad_health", 1, _SQUADS, "mean, by value"),
    ("squad_position", 1, _SQUADS, "of its main body: 0 at the own spawn, 1 at the enemy's"),
    ("squad_gathered", 1, _SQUADS, "share of its value in the main body"),
    ("squad_opposition", 8192, _SQUADS, "credits of known enemies near the main body that can hit it"),
    ("reserve", 8192, (), "credits of new units that are gathering to follow the army"),
    ("wounded", 4, (), "vehicles below half health that are not being mended"),
    ("mending", 4, (), "vehicles at the depot or on their way"),
    ("ammo", 1, (), "the aircraft's mean share"),
    ("threat", 4096, (), "credits of visible enemy troops near own buildings or harvesters"),
    ("advantage", 1, (), "(own − enemy) / (own + enemy), of `army_value` and the enemy's army and defences"),
    ("local_advantage", 1, (), "likewise, of the army's main body and its opposition; 0 without any"),
    ("enemy", 8, _named(NAMES, SEEN), "units seen, less kills, fading over minutes; buildings as last seen"),
    ("enemy_army_visible", 8192, (), "credits"),
    ("enemy_army_estimate", 8192, (), "credits of all the troops that were seen, less kills, fading"),
    ("enemy_army_position", 1, (), "where troops were last seen, as `squad_position`"),
    ("enemy_army_age", 4096, (), "ticks since then"),
    ("enemy_base_age", 8192, (), "ticks since the enemy spawn was in view"),
    ("expansions_age", 8192, (), "the same, as a mean over the fields that the enemy might expand to"),
    ("enemy_defences", 2048, (), "credits of known defences"),
    ("gps_units", 32, (), "enemy units under fog that GPS shows"),
    ("explored", 1, (), "share of the map"),
    ("band_army", 8192, _BANDS, "credits of own troops in each strip of the map, from home to the enemy"),
    ("band_buildings", 8192, _BANDS, "credits of own buildings, likewise"),
    ("band_enemy_army", 8192, _BANDS, "credits of visible enemy troops, likewise"),
    ("band_enemy_buildings", 8192, _BANDS, "credits of known enemy buildings, likewise"),
    ("killed", 32768, (), "credits, in all"),
    ("lost", 32768, (), "credits, in all"),
    ("killed_lately", 4096, (), "credits, fading over ten seconds"),
    ("lost_lately", 4096, (), "credits, fading over ten seconds"),
    ("goal", 16, GOAL_PARTS, "the goal's targets"),
    ("goal_completion", 1, (), "from 0 to 1"),
)

FEATURE_NAMES, UNITS, FEATURE_RECORD = lay_out(TABLE)
