"""Why `champion:v1` is weaker on real maps: each edit changes one thing about every map in a set."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from openra_league.bridge.maps import GameMap, Terrain
from openra_league.bridge.sim.figures import FULL_CELL

PAIRS = [("champion:v1", "bot:swarm"), ("champion:v1", "bot:patient")]


def _richer(each: GameMap) -> GameMap:
    """Fill every ore field, and the cells beside it. That about doubles a real map's ore."""
    fertile = np.isin(each.terrain, (Terrain.CLEAR, Terrain.ROAD))
    for x, y in each.spawns:
        fertile[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = False
    covered = (each.ore > 0) | (ndimage.binary_dilation(each.ore > 0) & fertile)
    bales = np.where(each.ore > 0, FULL_CELL[each.gems.astype(int)], 4)
    return replace(each, ore=(covered * bales).astype(np.uint8))


def _level(each: GameMap) -> GameMap:
    """Clear every obstacle, which leaves the shortest way, no chokepoint and all the room to build."""
    terrain = np.where(each.terrain == Terrain.ROAD, Terrain.ROAD, Terrain.CLEAR).astype(np.uint8)
    for x, y, _ in each.mines:
        terrain[y, x] = Terrain.BLOCKED
    return replace(each, terrain=terrain)


EDITS: dict[str, dict[str, Callable[[GameMap], GameMap]]] = {
    "generated": {"half the ore": lambda each: replace(each, ore=(each.ore + 1) // 2)},
    "real": {
        "twice the ore": _richer,
        "no cliffs, trees or water": _level,
        "twice the mines": lambda each: replace(each, mines=each.mines * 2),
        "no derricks": lambda each: replace(each, derricks=()),
    },
}
"""By the set of maps to which they apply."""
