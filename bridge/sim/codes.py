"""The codes in an actor's record."""

from enum import IntEnum


class Task(IntEnum):
    IDLE = 0
    MOVE = 1
    ATTACK_MOVE = 2
    ATTACK = 3
    DEPLOY = 4
    UNPACK = 5
    PROSPECT = 6
    """A harvester looks for its next cell."""
    BARREN = 7
    """A harvester found no ore. It counts as idle, and searches again now and then."""
    GATHER = 8
    DELIVER = 9
    UNLOAD = 10
    CAPTURE = 11
    """An engineer walks to a derrick."""
    TAKE_OVER = 12
    SERVICE = 13
    """A vehicle drives to a depot, and is mended there."""
    SELL = 14
    RETURN = 15
    """An aircraft flies to its base, or waits there for its turn."""
    REARM = 16
    MISSION = 17
    """The plane of a support power crosses the map."""


class Exposure(IntEnum):
    """Which of an attacker's weapons can hit an actor."""

    ARMOUR = 0
    INFANTRY = 1
    AIR = 2
    NONE = 3
