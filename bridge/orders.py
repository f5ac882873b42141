"""Orders: the unit-level commands that an engine takes from one player in one step."""

from enum import IntEnum

import numpy as np

from .frame import MAX_ACTORS

MAX_ORDERS = MAX_ACTORS + 64
"""One for every actor, and room for production."""

PLACE_RADIUS = 20
"""Cells. How far from the requested cell PLACE and DEPLOY look for room."""


class Verb(IntEnum):
    PRODUCE = 0
    """Queue `count` of `kind`."""
    CANCEL = 1
    """Drop the last queued item of `kind`, with a refund."""
    PLACE = 2
    """Put the ready building of `kind` on the legal site whose centre is nearest to (x, y).

    So that a base never walls itself in, a site whose footprint's bounding box touches another building's,
    even at a corner, is used only when there is no other. With no site at all the order is rejected.
    """
    DEPLOY = 3
    """Drive MCV `actor` to the nearest cell to (x, y) where a yard fits, and unpack it there."""
    MOVE = 4
    """Send `actor` to (x, y), or as near as it can get, without stopping to fight."""
    ATTACK_MOVE = 5
    """Send `actor` to (x, y), stopping to attack the enemy units and buildings that it meets."""
    ATTACK = 6
    """Have `actor` attack the enemy `target`, which must be in the player's Frame."""
    HARVEST = 7
    """Have harvester `actor` work the ore nearest to (x, y), and keep on harvesting."""
    REPAIR = 8
    """Start repairing the damaged building `actor`."""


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
