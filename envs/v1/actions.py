"""The macro actions. They are the same for both factions."""

from enum import IntEnum, auto

import numpy as np

from ...bridge.frame import NO_KIND
from ...bridge.units import Faction, Kind


class Action(IntEnum):
    NOOP = 0
    BUILD_POWER = auto()
    BUILD_ADVANCED_POWER = auto()
    BUILD_REFINERY = auto()
    BUILD_BARRACKS = auto()
    BUILD_WAR_FACTORY = auto()
    BUILD_RADAR = auto()
    BUILD_REPAIR_DEPOT = auto()
    BUILD_TECH_CENTRE = auto()
    BUILD_AIRFIELD = auto()
    BUILD_MISSILE_SILO = auto()
    BUILD_ANTI_INFANTRY = auto()
    BUILD_ANTI_TANK = auto()
    BUILD_ANTI_AIR = auto()
    TRAIN_E1 = auto()
    TRAIN_E2 = auto()
    TRAIN_E3 = auto()
    TRAIN_E4 = auto()
    TRAIN_HARV = auto()
    TRAIN_JEEP = auto()
    TRAIN_APC = auto()
    TRAIN_FTRK = auto()
    TRAIN_1TNK = auto()
    TRAIN_2TNK = auto()
    TRAIN_3TNK = auto()
    TRAIN_4TNK = auto()
    TRAIN_ARTY = auto()
    TRAIN_V2RL = auto()
    TRAIN_MH60 = auto()
    TRAIN_HELI = auto()
    TRAIN_YAK = auto()
    TRAIN_MIG = auto()
    EXPAND_NEAR = auto()
    EXPAND_FAR = auto()
    CAPTURE_DERRICK = auto()
    ATTACK_BASE = auto()
    ATTACK_PRODUCTION = auto()
    ATTACK_ECONOMY = auto()
    ATTACK_POWER = auto()
    ATTACK_ARMY = auto()
    SIEGE = auto()
    DEFEND = auto()
    RALLY = auto()
    RETREAT = auto()
    RAID_ECONOMY = auto()
    RAID_POWER = auto()
    RECALL_RAIDERS = auto()
    POST_GUARD = auto()
    RELEASE_GUARD = auto()
    STRIKE_PRODUCTION = auto()
    STRIKE_ECONOMY = auto()
    STRIKE_POWER = auto()
    STRIKE_ARMY = auto()
    AIR_DEFEND = auto()
    SCOUT_BASE = auto()
    SCOUT_EXPANSIONS = auto()
    SCOUT_MIDDLE = auto()
    REPAIR_VEHICLES = auto()
    SELL_DAMAGED = auto()
    SELL_SPARE = auto()
    SPY_PLANE = auto()
    PARATROOPERS = auto()
    NUKE = auto()


ACTIONS = len(Action)
ACTION_NAMES = tuple(action.name.lower() for action in Action)

FIRST_STANCE = int(Action.ATTACK_BASE)
"""The actions before it, but for NOOP, are purchases."""


def span(first: Action, last: Action) -> tuple[int, ...]:
    return tuple(range(first, last + 1))


ARMY_STANCES = span(Action.ATTACK_BASE, Action.RETREAT)
RAIDS = span(Action.RAID_ECONOMY, Action.RAID_POWER)
AIR_STANCES = span(Action.STRIKE_PRODUCTION, Action.AIR_DEFEND)
SCOUTING = span(Action.SCOUT_BASE, Action.SCOUT_MIDDLE)

_PRODUCTS: dict[Action, Kind | tuple[Kind, Kind]] = {
    Action.BUILD_POWER: Kind.POWER,
    Action.BUILD_ADVANCED_POWER: Kind.ADVANCED_POWER,
    Action.BUILD_REFINERY: Kind.REFINERY,
    Action.BUILD_BARRACKS: (Kind.ALLIED_BARRACKS, Kind.SOVIET_BARRACKS),
    Action.BUILD_WAR_FACTORY: Kind.WAR_FACTORY,
    Action.BUILD_RADAR: Kind.RADAR,
    Action.BUILD_REPAIR_DEPOT: Kind.REPAIR_DEPOT,
    Action.BUILD_TECH_CENTRE: (Kind.ALLIED_TECH, Kind.SOVIET_TECH),
    Action.BUILD_AIRFIELD: (Kind.HELIPAD, Kind.AIRFIELD),
    Action.BUILD_MISSILE_SILO: Kind.MISSILE_SILO,
    Action.BUILD_ANTI_INFANTRY: (Kind.PILLBOX, Kind.FLAME_TOWER),
    Action.BUILD_ANTI_TANK: (Kind.TURRET, Kind.TESLA_COIL),
    Action.BUILD_ANTI_AIR: (Kind.AA_GUN, Kind.SAM_SITE),
    Action.TRAIN_E1: Kind.RIFLE,
    Action.TRAIN_E2: Kind.GRENADIER,
    Action.TRAIN_E3: Kind.ROCKET,
    Action.TRAIN_E4: Kind.FLAMETHROWER,
    Action.TRAIN_HARV: Kind.HARVESTER,
    Action.TRAIN_JEEP: Kind.RANGER,
    Action.TRAIN_APC: Kind.APC,
    Action.TRAIN_FTRK: Kind.FLAK_TRUCK,
    Action.TRAIN_1TNK: Kind.LIGHT_TANK,
    Action.TRAIN_2TNK: Kind.MEDIUM_TANK,
    Action.TRAIN_3TNK: Kind.HEAVY_TANK,
    Action.TRAIN_4TNK: Kind.MAMMOTH_TANK,
    Action.TRAIN_ARTY: Kind.ARTILLERY,
    Action.TRAIN_V2RL: Kind.V2,
    Action.TRAIN_MH60: Kind.BLACK_HAWK,
    Action.TRAIN_HELI: Kind.LONGBOW,
    Action.TRAIN_YAK: Kind.YAK,
    Action.TRAIN_MIG: Kind.MIG,
    Action.EXPAND_NEAR: Kind.MCV,
    Action.EXPAND_FAR: Kind.MCV,
    Action.CAPTURE_DERRICK: Kind.ENGINEER,
}

PRODUCT = np.full((len(Faction), ACTIONS), NO_KIND, np.int64)
"""[faction, action]: the Kind that the action queues, or NO_KIND."""
for _action, _kinds in _PRODUCTS.items():
    PRODUCT[:, _action] = _kinds

BATCH = np.ones(ACTIONS, np.int64)
"""How many items an action queues. Cheap infantry would otherwise take most of a player's decisions."""
BATCH[[Action.TRAIN_E1, Action.TRAIN_E2]] = 3, 2
