"""The static map. Both players know its terrain, mines, spawns and derricks from the start."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

MAX_SIDE = 128
"""Cells. The largest of OpenRA's two-player maps is this wide."""

MAX_DERRICKS = 32

TUNING_MAPS = ("singles", "keep-off-the-grass-2", "sidestep", "warwind", "green-belt", "desert-rats")
REPORTING_MAPS = ("ore-lord", "dual-cold-front", "siberian-pass", "forgotten-plains", "pitfight")
GENERATED = "generated-"
"""`generated-N` names the simulator's map for seed N."""


class Terrain(IntEnum):
    """Ground units can enter a cell from CLEAR upwards; buildings need CLEAR or ROAD."""

    BLOCKED = 0
    WATER = 1
    CLEAR = 2
    ROAD = 3
    ROUGH = 4
    BEACH = 5


@dataclass(frozen=True, eq=False)
class GameMap:
    """Grids are [y, x] over the playable area. Cell (x, y) spans x to x + 1; its centre is x + 0.5."""

    name: str
    terrain: NDArray[np.uint8]
    """Terrain codes. Cells under trees, ore mines and neutral buildings are BLOCKED."""
    ore: NDArray[np.uint8]
    """Bales on each cell at the start, of ore or of gems. Players learn this only from their Frames."""
    gems: NDArray[np.bool_]
    """Where the bales are gems."""
    mines: tuple[tuple[int, int, bool], ...]
    """x, y, and whether it seeds gems, for each mine."""
    spawns: tuple[tuple[int, int], tuple[int, int]]
    """The cell on which each seat's MCV starts."""
    derricks: tuple[tuple[int, int], ...] = ()
    """The top left cell of each neutral oil derrick, which is 2 × 2. On generated maps they block nothing."""

    @property
    def width(self) -> int:
        return int(self.terrain.shape[1])

    @property
    def height(self) -> int:
        return int(self.terrain.shape[0])


ORE_VALUE = 25
GEM_VALUE = 50
"""Credits per bale."""


def generated_maps(first: int, count: int) -> tuple[str, ...]:
    return tuple(f"{GENERATED}{seed}" for seed in range(first, first + count))


def map_name(text: str) -> str:
    """The canonical spelling of a map's name or title: `Keep Off The Grass 2` is `keep-off-the-grass-2`."""
    return "-".join(text.lower().removesuffix(".oramap").replace("_", " ").split())
