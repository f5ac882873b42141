"""The unit table in the form that kernels read, and the figures of OpenRA's rules that no unit owns."""

import numpy as np

from ..arrays import Array
from ..maps import Terrain
from ..units import (
    AIR_RANGE,
    AMMO,
    BUILDING,
    COST,
    FLIES,
    KINDS,
    MODELLED,
    NAMES,
    POWER,
    QUEUE_OF,
    QUEUES,
    ROLE,
    ROWS,
    SIGHT,
    SPEED,
    Kind,
    Role,
    has_trait,
)
from ..weapons import CELL
from .codes import Exposure
from .weapons import ARMOURS, UNARMED, WEAPON_NAMES, WEAPONS

BUILD_TIME = 60
"""Ticks per 100 credits."""
MCV_BUILD_TIME = 50
SPEED_UPS = np.array([[100, 86, 75, 67, 60, 55, 50]] * QUEUES)
"""[queue, producers - 1]: percent of the build time."""
SPEED_UPS[Role.VEHICLE] = 100, 75, 60, 50, 50, 50, 50
LOW_POWER_SLOWDOWN = 3
BUILD_RADIUS = 16
"""New buildings must stand within this many cells of a yard."""
ADJACENT = 2
"""A new building must be within this many cells of one of its owner's, not counting defences."""
STORAGE = 2000
"""Credits of ore per refinery."""
REPAIR_RATE, REPAIR_PRICE = 700 / 25, 0.2
"""The hit points repaired in a tick, and the share of a building's cost that a whole repair takes."""
PRONE_TICKS, PRONE_DAMAGE, PRONE_SPEED = 50, 0.5, 0.5
CARGO, LOADED_SPEED = 20, 0.85
"""The bales that a harvester carries, and the share of its speed that it keeps when full."""
FULL_CELL = np.array([12, 3])
"""The most bales that a cell holds, of ore and of gems."""
SEED_TICKS, SEED_WALK = 75, 100
"""A mine adds a bale every SEED_TICKS, at the end of a random walk of at most SEED_WALK cells."""
RADAR_UNPOWERED_SIGHT = 5
DEPOT_POINTS, DEPOT_TICKS = 1000, 8
"""A depot repairs DEPOT_POINTS hit points every DEPOT_TICKS, at REPAIR_PRICE."""
REFUND, CREW_SHARE, CREW_HEALTH = 0.5, 0.4, 0.3
"""The shares of a sold building's worth that return as cash and as crew, and the health that a crew needs."""
CAPTURE_TICKS = 200
DERRICK_CREDITS, DERRICK_TICKS = 100, 376
ELITE_HEALING, ELITE_DELAY = 0.05 / 100, 125
"""The share of its health that a top-rank unit regains in a tick, once it is unhurt for ELITE_DELAY ticks."""
ARTILLERY_BLAST_CHANCE = 0.75
"""The probability that loaded artillery explodes with its shell when it dies. A loaded V2 always does."""
FALL_TICKS = 98
"""The ticks that a parachute takes to come down."""

RANKS = np.array(
    [(2, 1, 1, 1), (4, 1.05, 0.95, 1.05), (8, 1.1, 0.9, 1.1), (16, 1.2, 0.85, 1.2), (np.inf, 1.3, 0.75, 1.4)],
    [("promotion", "f4"), ("firepower", "f4"), ("relief", "f4"), ("speed", "f4")],
)
"""A unit gains a rank by destroying a multiple of its cost. Relief scales its reloads and damage taken."""

ORE_GROUND = len(Terrain)
"""The index of ore in a unit's `pace`, which comes after the Terrain codes."""
# Percent of full speed on blocked ground, water, clear ground, road, rough ground, beach and ore.
_TRACKS, _WHEELS = (100, 100, 100, 125, 88, 88, 88), (100, 100, 100, 125, 50, 50, 88)
_GOING = {"foot": (100, 100, 100, 111, 89, 89, 89), "wheeled": _WHEELS, "heavywheeled": _WHEELS}
_CRUSHERS = ("heavywheeled", "tracked", "heavytracked")
_HEALING = {Kind.HARVESTER: (100 / 25, 500), Kind.MAMMOTH_TANK: (100 / 3, 150)}
_RADII = {Role.INFANTRY: 128 / CELL, Role.VEHICLE: 426 / CELL, Role.AIRCRAFT: 128 / CELL}
_PROVIDERS = {"power": ("powr", "apwr"), "barracks": ("tent", "barr"), "techcenter": ("atek", "stek")}
_WORTH = {Kind.REFINERY: 300, Kind.PILLBOX: 400}
_AIR_SCAN = {Kind.ROCKET: 5, Kind.ROCKET_PARATROOPER: 5}
_TRAITS = ("vital", "anchor", "powered", "unique", "siege")
MAX_NEEDS, MAX_EXTENT = 3, 4

UNIT = np.dtype(
    [
        ("hp", "i4"),
        ("cost", "i4"),
        ("power", "i4"),
        ("build_ticks", "i4"),
        ("worth", "i4"),  # for selling
        (
            "needs",
            "i8",
            (MAX_NEEDS,),
        ),  # sets of Kinds, as bits: the player must own one of each; producers first
        ("speed", "f4"),  # cells a tick
        ("air_scan", "f4"),  # cells within which it opens fire on aircraft; 0 if it cannot
        ("pace", "f4", (ORE_GROUND + 1,)),  # ticks per cell, by ground
        ("turn", "f4"),  # ticks per eighth of a circle, for the hull
        ("traverse", "f4"),  # ticks per eighth of a circle, for whatever carries the weapon
        ("radius", "f4"),  # a unit's hit shape is a circle, a building's a box; in cells
        ("half_width", "f4"),
        ("half_height", "f4"),
        ("healing", "f4"),  # hit points a tick, below half health
        ("healing_delay", "i2"),  # ticks since it was last hurt
        ("role", "i1"),
        ("queue", "i1"),
        ("building", "?"),
        ("flies", "?"),
        ("hovers", "?"),
        ("exposure", "i1"),
        ("ammo", "i1"),
        ("rearm_ticks", "i1"),
        ("armour", "i1"),
        ("sight", "i1"),
        ("scan", "i1"),  # whole cells within which a target's cell must lie; 0 if it cannot hit the ground
        ("weapons", "i1", (len(Exposure),)),
        ("explosion", "i1"),
        ("turret", "?"),  # it can fire on the move
        ("crushes", "?"),
        *((trait, "?") for trait in _TRAITS),
        ("width", "i1"),  # of the footprint
        ("height", "i1"),
        ("plot", "i1", (MAX_EXTENT,)),  # the footprint's rows as bits: cells that it takes, and solid ones
        ("solid", "i1", (MAX_EXTENT,)),
    ],
    align=True,
)


def _describe_body(unit: Array, kind: Kind, row: dict[str, str]) -> None:
    role, footprint = Role(ROLE[kind]), row["footprint"].split()
    unit["hp"], unit["armour"], unit["sight"] = int(row["hp"]), ARMOURS.index(row["armour"]), SIGHT[kind]
    unit["role"], unit["hovers"] = role, row["locomotor"] == "rotor"
    unit["exposure"] = {Role.INFANTRY: Exposure.INFANTRY, Role.AIRCRAFT: Exposure.AIR}.get(
        role, Exposure.ARMOUR
    )
    unit["healing"], unit["healing_delay"] = _HEALING.get(kind, (0, 0))
    if footprint:
        unit["width"], unit["height"] = len(footprint[0]), len(footprint)
        bib = set(footprint[-1]) == {"="}
        unit["half_width"], unit["half_height"] = len(footprint[0]) / 2, (len(footprint) - bib) / 2
        for y, cells in enumerate(footprint):
            unit["plot"][y] = sum((cell != "_") << x for x, cell in enumerate(cells))
            unit["solid"][y] = sum((cell == "x") << x for x, cell in enumerate(cells))
    else:
        unit["radius"], unit["crushes"] = _RADII[role], row["locomotor"] in _CRUSHERS
        unit["pace"] = 100 * CELL / int(row["speed"]) / np.array(_GOING.get(row["locomotor"], _TRACKS))
        unit["turn"] = CELL / 8 / int(row["turn_speed"])


def _describe_arms(unit: Array, kind: Kind, row: dict[str, str]) -> None:
    weapons = [WEAPON_NAMES.index(name) for name in row["weapons"].split()]
    flak = WEAPON_NAMES.index(row["air_weapon"]) if row["air_weapon"] else UNARMED
    unit["weapons"] = (weapons or [UNARMED])[0], (weapons or [UNARMED])[-1], flak, UNARMED
    unit["air_scan"], unit["rearm_ticks"] = _AIR_SCAN.get(kind, AIR_RANGE[kind]), int(row["rearm_ticks"] or 0)
    unit["scan"] = max((np.ceil(WEAPONS["range"][weapon] + 0.75) for weapon in weapons), default=0)
    unit["explosion"] = WEAPON_NAMES.index(row["explosion"]) if row["explosion"] else UNARMED
    unit["turret"] = bool(row["turret_speed"])
    unit["traverse"] = CELL / 8 / int(row["turret_speed"]) if row["turret_speed"] else unit["turn"]


def _describe_production(unit: Array, kind: Kind, row: dict[str, str]) -> None:
    unit["worth"] = _WORTH.get(kind, COST[kind])
    unit["build_ticks"] = COST[kind] * (MCV_BUILD_TIME if kind == Kind.MCV else BUILD_TIME) // 100
    needs = [row["producer"] or "fact", *row["prerequisites"].split()]
    sets = [sum(1 << NAMES.index(name) for name in _PROVIDERS.get(need, (need,))) for need in needs]
    unit["needs"] = sets + sets[:1] * (MAX_NEEDS - len(sets))


def _describe_all() -> Array:
    units = np.zeros(KINDS, UNIT)
    units["cost"], units["power"], units["queue"], units["ammo"] = COST, POWER, QUEUE_OF, AMMO
    units["building"], units["flies"], units["speed"] = BUILDING, FLIES, SPEED
    for trait in _TRAITS:
        units[trait] = has_trait(trait)
    for kind in map(Kind, np.flatnonzero(MODELLED).tolist()):
        _describe_body(units[kind], kind, ROWS[kind])
        _describe_arms(units[kind], kind, ROWS[kind])
        _describe_production(units[kind], kind, ROWS[kind])
    units["exposure"][Kind.SPY_PLANE] = Exposure.NONE
    # A derrick changes no ground: the map has blocked it already, except `generated-N`, which never does.
    units["plot"][Kind.OIL_DERRICK] = units["solid"][Kind.OIL_DERRICK] = 0
    return units


UNITS = _describe_all()
