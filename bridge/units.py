"""The unit table: every kind of actor that a Frame can hold, with its figures from `units.csv`."""

import csv
from enum import IntEnum
from pathlib import Path

import numpy as np


class Faction(IntEnum):
    ALLIES = 0
    SOVIET = 1


class Role(IntEnum):
    """The first four are also the production queues."""

    BUILDING = 0
    DEFENCE = 1
    INFANTRY = 2
    VEHICLE = 3
    AIRCRAFT = 4
    SHIP = 5


class Kind(IntEnum):
    """The roster, in the table's order, then one catch-all per Role for the rest of OpenRA's actors."""

    YARD = 0
    POWER = 1
    ADVANCED_POWER = 2
    REFINERY = 3
    ALLIED_BARRACKS = 4
    SOVIET_BARRACKS = 5
    WAR_FACTORY = 6
    RADAR = 7
    REPAIR_DEPOT = 8
    ALLIED_TECH = 9
    SOVIET_TECH = 10
    PILLBOX = 11
    TURRET = 12
    AA_GUN = 13
    FLAME_TOWER = 14
    TESLA_COIL = 15
    SAM_SITE = 16
    RIFLE = 17
    GRENADIER = 18
    ROCKET = 19
    FLAMETHROWER = 20
    HARVESTER = 21
    MCV = 22
    RANGER = 23
    APC = 24
    FLAK_TRUCK = 25
    LIGHT_TANK = 26
    MEDIUM_TANK = 27
    HEAVY_TANK = 28
    MAMMOTH_TANK = 29
    ARTILLERY = 30
    V2 = 31
    OTHER_BUILDING = 32
    OTHER_DEFENCE = 33
    OTHER_INFANTRY = 34
    OTHER_VEHICLE = 35
    AIRCRAFT = 36
    SHIP = 37


QUEUES = 4
KINDS = len(Kind)
ROSTER = int(Kind.OTHER_BUILDING)
"""How many kinds have a row in the table."""

with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as _file:
    ROWS = tuple(csv.DictReader(_file))
"""The table as text. A footprint lists rows of cells: `x` solid, `=` walkable but not buildable, `_` free.

Sight is in cells, speed in 1/1024 of a cell a tick, and turning speeds in 1/1024 of a circle a tick.
Weapons and explosions are rows of `sim/weapons.csv`; those that only hit aircraft are left out.
"""

NAMES = (*(row["name"] for row in ROWS), *(kind.name.lower() for kind in list(Kind)[ROSTER:]))
"""Each Kind's name; for the roster it is OpenRA's."""
ROLE = np.array([*(Role[row["role"].upper()] for row in ROWS), *Role], np.uint8)
COST = np.array([int(row["cost"]) for row in ROWS], np.int32)
POWER = np.array([int(row["power"]) for row in ROWS], np.int32)
SIGHT = np.array([*(float(row["sight"]) for row in ROWS), 5, 6, 4, 6, 10, 6], np.float32)
"""Cells. The catch-all kinds have a typical value."""
BUILDS = np.array([[row["faction"] in ("both", side.name.lower()) for row in ROWS] for side in Faction])
"""[faction, kind]: whether that faction can ever produce that kind."""
FIGHTS = (ROLE >= Role.INFANTRY) & ~np.isin(np.arange(KINDS), (Kind.HARVESTER, Kind.MCV))
"""Whether a kind belongs to the army."""
