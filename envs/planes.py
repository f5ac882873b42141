"""The minimap's planes. Each pixel is a byte, which is a natural value divided by the plane's unit."""

from ..bridge.arrays import Array
from ..bridge.errors import unknown

MINIMAP_SIZE = 24
"""The default side in pixels. On most maps a pixel is then about one of the Frame's blocks of fog and ore."""
CREDITS, COUNT = 50, 32
"""The credits that a byte stands for, and the bytes that stand for one thing."""
ORE = 2
"""The credits in a cell that a byte stands for."""

_SHARE, _THING = 1 / 255, 1 / COUNT
TABLE = (
    ("passable", _SHARE, "share of the pixel that ground units can enter"),
    ("water", _SHARE, "share of the pixel"),
    ("ore", ORE, "credits in a cell, on average, as last seen"),
    ("explored", _SHARE, "share of the pixel"),
    ("visible", _SHARE, "share of the pixel that is in view now"),
    ("own_buildings", CREDITS, "credits, times health"),
    ("own_ground", CREDITS, "likewise, of units on land or water, harvesters included"),
    ("own_air", CREDITS, "likewise, of aircraft"),
    ("enemy_buildings", CREDITS, "likewise, in view or as last seen"),
    ("enemy_ground", CREDITS, "likewise, in view"),
    ("enemy_air", CREDITS, "likewise, in view"),
    ("remembered", CREDITS, "the part of `enemy_buildings` that is under fog"),
    ("own_reach", _THING, "own defences that can hit ground units there"),
    ("enemy_reach", _THING, "likewise, of the known enemy defences"),
    ("enemy_anti_air", _THING, "known enemy defences that can hit aircraft there"),
    ("derricks", _THING, "oil derricks, unless they were seen destroyed"),
)
"""Rows of name, unit and meaning."""
PLANE_NAMES = tuple(name for name, _, _ in TABLE)


def plane(minimap: Array, name: str) -> Array:
    """A named plane of `minimap` [..., planes, height, width], in its natural unit."""
    if name not in PLANE_NAMES:
        raise unknown("plane", name, PLANE_NAMES)
    index = PLANE_NAMES.index(name)
    values: Array = minimap[..., index, :, :].astype("f4") * TABLE[index][1]
    return values
