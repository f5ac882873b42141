"""The macro actions. They are the same for both factions."""

from enum import IntEnum

from ..commander.purchases import purchases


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

PRODUCT, BATCH = purchases(ACTION_NAMES)
