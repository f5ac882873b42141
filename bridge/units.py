"""The unit table: every kind of actor that a Frame can hold, with its figures from `units.csv`."""

import csv
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .weapons import CELL, WEAPON_ROWS


class Faction(IntEnum):
    ALLIES = 0
    SOVIET = 1


class Role(IntEnum):
    """What an actor is for. The Roles below QUEUES also name the production queues."""

    BUILDING = 0
    DEFENCE = 1
    INFANTRY = 2
    VEHICLE = 3
    AIRCRAFT = 4
    SHIP = 5


class Kind(IntEnum):
    """The table's rows, in order. Only ever append: a number means nothing, and never changes.

    OTHER_BUILDING to SHIP are the catch-alls, one per Role, for those of OpenRA's actors that have no row.
    """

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
    HELIPAD = 38
    AIRFIELD = 39
    MISSILE_SILO = 40
    OIL_DERRICK = 41
    ENGINEER = 42
    LONGBOW = 43
    BLACK_HAWK = 44
    MIG = 45
    YAK = 46
    SPY_PLANE = 47
    PARADROP_PLANE = 48
    PARATROOPER = 49
    ROCKET_PARATROOPER = 50


class SupportPower(IntEnum):
    """Each charges while its owner has a building of POWER_SOURCE, and starts afresh when it has none."""

    SPY_PLANE = 0
    """A plane that cannot be shot crosses the map, and shows 10 cells around the target for 150 ticks."""
    PARATROOPERS = 1
    """A plane that can be shot down drops three PARATROOPERs and two ROCKET_PARATROOPERs at the target."""
    GPS = 2
    """Launches by itself, once, and is in orbit 375 ticks later. See the Frame's `dots`."""
    NUKE = 3
    """Lands 405 ticks after the order, and hurts both sides. Like GPS, it does not charge on low power."""


POWER_SOURCE = np.array([Kind.AIRFIELD, Kind.AIRFIELD, Kind.ALLIED_TECH, Kind.MISSILE_SILO], np.uint8)
CHARGE_TICKS = np.array([3750, 7500, 12000, 13500], np.int32)
"""These two tables are indexed by SupportPower."""

KINDS, SUPPORT_POWERS = len(Kind), len(SupportPower)
QUEUES = 5
"""The Roles up to AIRCRAFT have a production queue. Ships will be the sixth."""
NO_QUEUE = 255

with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as _file:
    ROWS = tuple(csv.DictReader(_file))
"""The table as text. A footprint lists rows of cells: `x` solid, `=` walkable but not buildable, `_` free.

Sight is in cells, speed in 1/1024 of a cell a tick, and turning speeds in 1/1024 of a circle a tick.
Weapons and explosions are rows of `weapons.csv`. Aircraft rearm at their producer, a round in `rearm_ticks`.
Traits: it `fights`; is `vital` in a short game; is an `anchor` beside which others may be built; fires only
while `powered`; is `unique`, one to a player; is a `siege` weapon, which can fire at a remembered building.
"""


def has_trait(trait: str) -> NDArray[np.bool_]:
    return np.array([trait in row["traits"].split() for row in ROWS])


def _reach(column: str, figure: str) -> NDArray[np.float32]:
    cells = {row["name"]: int(row[figure]) / CELL for row in WEAPON_ROWS}
    return np.array([next((cells[name] for name in row[column].split()), 0) for row in ROWS], np.float32)


# The columns. Each is indexed by Kind.
NAMES = tuple(row["name"] for row in ROWS)
"""OpenRA's names, but for the catch-alls."""
MODELLED = np.array([bool(row["hp"]) for row in ROWS])
"""Whether a Kind is one particular actor that both engines have, and not a catch-all."""
ROLE = np.array([Role[row["role"].upper()] for row in ROWS], np.uint8)
CATCH_ALL = np.flatnonzero(~MODELLED).astype(np.uint8)[ROLE]
"""The catch-all Kind of each Kind's Role."""
BUILDING = np.isin(ROLE, (Role.BUILDING, Role.DEFENCE))
FLIES = ROLE == Role.AIRCRAFT
FIGHTS = has_trait("fights")
"""Whether a Kind belongs to the army: it is armed, moves and takes orders."""
QUEUE_OF = np.array([Role[row["queue"].upper()] if row["queue"] else NO_QUEUE for row in ROWS], np.uint8)
"""The queue that produces a Kind, or NO_QUEUE. This is the Kind's Role, except for the missile silo."""
BUILDS = np.array([[row["faction"] in ("both", side.name.lower()) for row in ROWS] for side in Faction])
"""[faction, kind]: whether that faction can ever produce that kind."""
COST = np.array([int(row["cost"]) for row in ROWS], np.int32)
"""The cost in credits. It is 0 for a catch-all, whose actors carry their cost in `value`."""
POWER = np.array([int(row["power"]) for row in ROWS], np.int32)
SIGHT = np.array([float(row["sight"]) for row in ROWS], np.float32)
"""Cells. The catch-alls have a typical value."""
SPEED = np.array([int(row["speed"] or 0) / CELL for row in ROWS], np.float32)
"""Cells a tick, on clear ground."""
RANGE, MIN_RANGE = _reach("weapons", "range"), _reach("weapons", "min_range")
"""The reach in cells of a Kind's main weapon against the ground, or 0 if it has none."""
AIR_RANGE = _reach("air_weapon", "range")
HITS_GROUND, HITS_AIR = RANGE > 0, AIR_RANGE > 0
AMMO = np.array([int(row["ammo"] or 0) for row in ROWS], np.int32)
"""Rounds when full; 0 if it never runs out."""
