"""The macro actions. They are the same for both factions."""

from enum import IntEnum

import numpy as np

from ...bridge.frame import NO_KIND
from ...bridge.units import Faction, Kind


class Action(IntEnum):
    NOOP = 0
    BUILD_POWER = 1
    BUILD_ADVANCED_POWER = 2
    BUILD_REFINERY = 3
    BUILD_BARRACKS = 4
    BUILD_WAR_FACTORY = 5
    BUILD_RADAR = 6
    BUILD_REPAIR_DEPOT = 7
    BUILD_TECH_CENTRE = 8
    BUILD_ANTI_INFANTRY = 9
    BUILD_ANTI_TANK = 10
    BUILD_ANTI_AIR = 11
    TRAIN_E1 = 12
    TRAIN_E2 = 13
    TRAIN_E3 = 14
    TRAIN_E4 = 15
    TRAIN_HARV = 16
    TRAIN_JEEP = 17
    TRAIN_APC = 18
    TRAIN_FTRK = 19
    TRAIN_1TNK = 20
    TRAIN_2TNK = 21
    TRAIN_3TNK = 22
    TRAIN_4TNK = 23
    TRAIN_ARTY = 24
    TRAIN_V2RL = 25
    EXPAND = 26
    ATTACK_BASE = 27
    ATTACK_ARMY = 28
    HARASS = 29
    DEFEND = 30
    RALLY = 31
    RETREAT = 32
    SCOUT = 33


ACTIONS = len(Action)
ACTION_NAMES = tuple(action.name.lower() for action in Action)

FIRST_STANCE = int(Action.ATTACK_BASE)
STANCES = int(Action.SCOUT) - FIRST_STANCE
"""The actions from ATTACK_BASE to RETREAT set the army's stance, which stands until the next one."""

_PRODUCTS: dict[Action, Kind | tuple[Kind, Kind]] = {
    Action.BUILD_POWER: Kind.POWER,
    Action.BUILD_ADVANCED_POWER: Kind.ADVANCED_POWER,
    Action.BUILD_REFINERY: Kind.REFINERY,
    Action.BUILD_BARRACKS: (Kind.ALLIED_BARRACKS, Kind.SOVIET_BARRACKS),
    Action.BUILD_WAR_FACTORY: Kind.WAR_FACTORY,
    Action.BUILD_RADAR: Kind.RADAR,
    Action.BUILD_REPAIR_DEPOT: Kind.REPAIR_DEPOT,
    Action.BUILD_TECH_CENTRE: (Kind.ALLIED_TECH, Kind.SOVIET_TECH),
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
    Action.EXPAND: Kind.MCV,
}

PRODUCT = np.full((len(Faction), ACTIONS), NO_KIND, np.int64)
"""[faction, action]: the Kind that the action queues, or NO_KIND."""
for _action, _kinds in _PRODUCTS.items():
    PRODUCT[:, _action] = _kinds

BATCH = np.ones(ACTIONS, np.int64)
"""How many items an action queues. Cheap infantry would otherwise take most of a player's decisions."""
BATCH[Action.TRAIN_E1] = 3
BATCH[Action.TRAIN_E2] = 2
