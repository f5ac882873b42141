"""A Frame: all that one player may know after a step. Fog is applied inside the engine."""

from enum import IntEnum

import numpy as np

from .maps import MAX_DERRICKS, MAX_SIDE
from .units import KINDS, QUEUES, SUPPORT_POWERS

MAX_ACTORS = 320
BLOCK = 4
"""Exploration and ore are reported for blocks of BLOCK × BLOCK cells."""
BLOCKS = MAX_SIDE // BLOCK
NO_KIND = 255

ACTOR = np.dtype(
    [
        ("id", "i4"),  # positive, stable for the actor's life and never reused; a deployed MCV gets a new one
        ("x", "f4"),  # of its centre, in cells
        ("y", "f4"),
        ("value", "u2"),  # its cost
        ("kind", "u1"),
        ("health", "u1"),  # percent, rounded up
        ("idle", "?"),  # own units: it has no order left to carry out, though it may fire at what is in range
        ("repairing", "?"),  # own buildings
        ("remembered", "?"),  # enemy buildings: under fog, shown as last seen
        ("ammo", "u1"),  # own aircraft: rounds left
        ("landed", "?"),  # aircraft: on the ground, where only weapons against the ground hit it
    ],
    align=True,
)

QUEUE = np.dtype(
    [
        ("kind", "u1"),  # of the first item, or NO_KIND
        ("progress", "u1"),  # percent
        ("ready", "?"),  # a finished building waits to be placed
        ("length", "u2"),  # items, the first included
        ("unpaid", "i4"),  # credits that all its items have yet to draw
    ],
    align=True,
)

SUPPORT_POWER = np.dtype(
    [
        ("held", "?"),  # the player has the building that gives it; otherwise all three are 0
        ("ready", "?"),  # USE_POWER would be accepted; for GPS, it is in orbit and `dots` is filled
        ("remaining", "u2"),  # ticks of charging
    ],
    align=True,
)


class Holder(IntEnum):
    """Whose an oil derrick is."""

    NEUTRAL = 0
    OWN = 1
    ENEMY = 2
    DESTROYED = 3


# One that a player holds is also among its actors, as an OIL_DERRICK. It pays 100 credits when it is
# captured, and 100 every 375 ticks.
DERRICK = np.dtype(
    [
        ("x", "f4"),  # of its centre, in cells
        ("y", "f4"),
        ("holder", "u1"),  # as last seen; NEUTRAL until then. A player always knows when it loses one
    ],
    align=True,
)

# Counted from the engine's own events since the game began, never from an actor leaving view.
TOTALS = np.dtype(
    [
        ("earned", "i4"),  # credits delivered by harvesters or paid by oil derricks
        ("spent", "i4"),  # on production and repair, less refunds and what selling brought
        ("produced", "i4"),  # the cost of every unit that came out and every building that was placed
        ("killed", "i4"),  # the cost of enemy actors that this player destroyed in its view
        ("lost", "i4"),  # the cost of its own that were destroyed
        ("started", "i4"),  # items put into a queue
        ("completed", "i4"),  # units that came out, and buildings that became ready
        ("cancelled", "i4"),  # items that left a queue by a cancel order or by losing a prerequisite
        ("placed", "i4"),
        ("accepted", "i4"),  # orders that were valid when given
        ("executed", "i4"),  # accepted orders that the game went on to act upon
        ("rejected", "i4"),  # orders that were not valid; they change nothing
    ],
    align=True,
)

FRAME = np.dtype(
    [
        ("tick", "i4"),
        ("faction", "u1"),
        ("won", "?"),  # if both players have `lost`, the game is a draw
        ("lost", "?"),
        ("cash", "i4"),  # stored ore included
        ("power_supply", "i4"),
        ("power_drain", "i4"),
        ("own_count", "i4"),
        ("enemy_count", "i4"),
        ("overflow", "i4"),  # actors that did not fit into `own` or `enemies`
        ("explored_count", "i4"),  # true entries of `explored`
        ("totals", TOTALS),
        ("queues", QUEUE, (QUEUES,)),  # by Role
        ("queued", "u1", (KINDS,)),  # items of each kind, in any queue
        ("buildable", "u1", (KINDS,)),  # prerequisites are met and a producer stands; cash does not matter
        ("powers", SUPPORT_POWER, (SUPPORT_POWERS,)),  # by SupportPower
        (
            "enemy_powers",
            SUPPORT_POWER,
            (SUPPORT_POWERS,),
        ),  # public timers: NUKE, and GPS until launch
        ("derrick_count", "i4"),
        ("derricks", DERRICK, (MAX_DERRICKS,)),  # in the order of `GameMap.derricks`
        ("visible", "i8", (BLOCKS,)),  # `visible[y] >> x & 1`: the block's middle cell is in view now
        ("own", ACTOR, (MAX_ACTORS,)),  # in an order that nothing under fog can change
        ("enemies", ACTOR, (MAX_ACTORS,)),  # visible ones and remembered buildings, ordered as `own` is
        ("explored", "u1", (BLOCKS, BLOCKS)),  # [y, x]: the block's middle cell has been seen
        ("ore", "u2", (BLOCKS, BLOCKS)),  # [y, x]: credits as last seen, in the cells that are explored
        # [0 for units or 1 for buildings, y, x]: while GPS is ready, how many enemy actors that are not in
        # view have their centre in the block; otherwise 0. It needs power, a radar and an Allied tech centre.
        ("dots", "u1", (2, BLOCKS, BLOCKS)),
    ],
    align=True,
)
"""Entries of `own`, `enemies` and `derricks` past their counts mean nothing."""
