"""Orders: the unit-level commands that an engine takes from one player in one step."""

from enum import IntEnum

import numpy as np

from .frame import MAX_ACTORS

MAX_ORDERS = MAX_ACTORS + 64
"""This allows one order for every actor, and leaves room for production."""

PLACE_RADIUS = 20
"""Cells. How far from the requested cell PLACE and DEPLOY look for room."""


class Verb(IntEnum):
    """Aircraft take MOVE, ATTACK_MOVE, ATTACK, STOP and REARM; the planes of support powers take none.

    An aircraft fires only under ATTACK or ATTACK_MOVE. Out of ammunition, under ATTACK it goes to rearm and
    is then idle; under ATTACK_MOVE it flies on. An idle helicopter hovers, and an idle plane circles.
    """

    PRODUCE = 0
    """Queue `count` of `kind`."""
    CANCEL = 1
    """Drop the last queued item of `kind`, with a refund."""
    PLACE = 2
    """Put the ready building of `kind` on the legal site whose centre is nearest to (x, y).

    So that a base never walls itself in, a site whose footprint's bounding box touches another building's,
    even at a corner, is used only when there is no other. With no site at all the order is rejected.
    The choice ignores enemies that the player has not seen. If one is in the way, nothing is built.
    """
    DEPLOY = 3
    """Drive MCV `actor` to the nearest cell to (x, y) where a yard fits, and unpack it there."""
    MOVE = 4
    """Send `actor` to (x, y), or as near as it can get, without stopping to fight."""
    ATTACK_MOVE = 5
    """Send `actor` to (x, y), stopping to attack the enemy units and buildings that it meets."""
    ATTACK = 6
    """Have `actor` attack the enemy `target`, which must be in the player's Frame, and which it can hit.

    It closes in only until it is in range.
    """
    HARVEST = 7
    """Have harvester `actor` work the known ore nearest to (x, y), and keep on harvesting."""
    REPAIR = 8
    """Start repairing the damaged building `actor`."""
    STOP = 9
    """Have the unit `actor` drop its orders. On the ground it stands, and fires at what comes into range."""
    SELL = 10
    """Sell the building `actor` (no derrick) for half its cost times its health. Its crew comes out."""
    CAPTURE = 11
    """Have the engineer `actor` take derrick number `target`, shown in the Frame as neutral or the enemy's.

    It walks there, works for 200 ticks, and is used up.
    """
    REPAIR_AT_DEPOT = 12
    """Send the damaged ground vehicle `actor` to its owner's nearest depot, of which there must be one.

    A depot mends one at a time, 1000 hit points in 8 ticks, for a fifth of their share of the cost. The
    vehicle then drives off the pad and is idle.
    """
    REARM = 13
    """Send the aircraft `actor`, which is short of ammunition, to a helipad or airfield, whichever made it.

    There must be one. Each serves one aircraft at a time. The aircraft is idle once it is full.
    """
    USE_POWER = 14
    """Use the ready SupportPower `kind`, but not GPS, at (x, y). A plane flies in from the map's edge, along
    that of eight directions which is nearest to the one from the player's spawn to the target."""


ORDER = np.dtype(
    [
        ("verb", "u1"),
        ("kind", "u1"),
        ("count", "u1"),
        ("x", "i2"),  # a cell of the map
        ("y", "i2"),
        ("actor", "i4"),  # ids, as in the Frame
        ("target", "i4"),
    ],
    align=True,
)

ORDERS = np.dtype([("length", "i4"), ("items", ORDER, (MAX_ORDERS,))], align=True)
