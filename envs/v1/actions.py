"""The macro actions. They are the same for both factions."""

from enum import IntEnum, auto

from ..commander.purchases import purchases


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
"""The actions between NOOP and this one are purchases."""


def span(first: Action, last: Action) -> tuple[int, ...]:
    return tuple(range(first, last + 1))


ARMY_STANCES = span(Action.ATTACK_BASE, Action.RETREAT)
RAIDS = span(Action.RAID_ECONOMY, Action.RAID_POWER)
AIR_STANCES = span(Action.STRIKE_PRODUCTION, Action.AIR_DEFEND)
SCOUTING = span(Action.SCOUT_BASE, Action.SCOUT_MIDDLE)

PRODUCT, BATCH = purchases(ACTION_NAMES)
