"""The names, order and units of the observation's features."""

from ...bridge.units import NAMES, Role
from ..commander.survey import BANDS
from ..entities import KIND_NAMES
from ..feature_table import FeatureTable, lay_out
from ..goals import GOAL_PARTS
from .actions import ACTION_NAMES, FIRST_STANCE

ROSTER, QUEUES = 32, 4
"""A `v0` player can have only the first ROSTER kinds and the first QUEUES queues."""
_QUEUES = tuple(role.name.lower() for role in Role)[:QUEUES]
_STANCES = ACTION_NAMES[FIRST_STANCE:-1]
_BANDS = tuple(map(str, range(BANDS)))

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
    ("low_power", 1, (), "drain exceeds supply"),
    ("ore_home", 16384, (), "credits in the ore fields beside own refineries"),
    ("ore_free", 16384, (), "credits in the field that `expand` would take"),
    ("explored", 1, (), "share of the map"),
    ("own", 4, NAMES[:ROSTER], "actors alive"),
    ("queued", 1, NAMES[:ROSTER], "items in a queue"),
    ("queue_progress", 128, _QUEUES, "percent, of the first item"),
    ("stance", 1, _STANCES, "the army's stance"),
    ("stance_age", 2048, (), "ticks since it was set"),
    ("scouting", 1, (), "a scout is out"),
    ("army_value", 8192, (), "credits"),
    ("army_health", 1, (), "mean, by value"),
    ("army_position", 1, (), "of its main body: 0 at the own spawn, 1 at the enemy's"),
    ("army_gathered", 1, (), "share of its value in the main body"),
    ("damaged_buildings", 4, (), "count"),
    ("threat", 4096, (), "credits of visible enemy troops near own buildings or harvesters"),
    ("enemy", 4, KIND_NAMES["v0"], "the most seen at once, fading over minutes; buildings as last seen"),
    ("enemy_army_visible", 8192, (), "credits"),
    ("enemy_army_estimate", 8192, (), "credits: the most seen at once, less kills since, fading"),
    ("enemy_army_position", 1, (), "where troops were last seen, as `army_position`"),
    ("enemy_army_age", 4096, (), "ticks since then"),
    ("enemy_army_near", 8192, (), "credits of visible troops near the main body"),
    ("enemy_defences_near", 2048, (), "credits of known defences near the main body"),
    ("enemy_defences", 2048, (), "credits of known defences"),
    ("band_army", 8192, _BANDS, "credits of own troops in each strip of the map, from home to the enemy"),
    ("band_buildings", 8192, _BANDS, "credits of own buildings, likewise"),
    ("band_enemy_army", 8192, _BANDS, "credits of visible enemy troops, likewise"),
    ("band_enemy_buildings", 8192, _BANDS, "credits of known enemy buildings, likewise"),
    ("killed", 32768, (), "credits, in all"),
    ("lost", 32768, (), "credits, in all"),
    ("killed_lately", 4096, (), "credits, fading over ten seconds"),
    ("lost_lately", 4096, (), "credits, fading over ten seconds"),
    ("unlisted_actors", 128, (), "actors for which the Frame or `entities` has no room"),
    ("goal", 16, GOAL_PARTS, "the goal's targets"),
    ("goal_completion", 1, (), "from 0 to 1"),
)

FEATURE_NAMES, UNITS, FEATURE_RECORD = lay_out(TABLE)
FEATURES = len(FEATURE_NAMES)
