"""The static map. Both players know its terrain, mines, spawns and derricks from the start."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

MAX_SIDE = 192
"""The most cells that a map has across or down."""

MAX_DERRICKS = 32

TUNING_MAPS = ("singles", "keep-off-the-grass-2", "sidestep", "warwind", "green-belt", "desert-rats")
REPORTING_MAPS = ("ore-lord", "dual-cold-front", "siberian-pass", "forgotten-plains", "pitfight")

Family = Literal["generated", "varied"]
"""The simulator makes the map `FAMILY-N` from the seed N."""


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
    """The top left cell of each neutral oil derrick, which is 2 × 2. On `generated-N` they block nothing."""

    @property
    def width(self) -> int:
        return int(self.terrain.shape[1])

    @property
    def height(self) -> int:
        return int(self.terrain.shape[0])


ORE_VALUE = 25
GEM_VALUE = 50
"""Credits per bale."""


def generated_maps(first: int, count: int, family: Family = "generated") -> tuple[str, ...]:
    return tuple(f"{family}-{seed}" for seed in range(first, first + count))


def is_generated(name: str) -> bool:
    """Whether a name belongs to a Family. Only the name of a user's own map has an @."""
    return name.partition("-")[0] in get_args(Family) and "@" not in name


def map_name(text: str) -> str:
    """The canonical spelling of a map's name or title: `Keep Off The Grass 2` is `keep-off-the-grass-2`."""
    return "-".join(text.lower().removesuffix(".oramap").replace("_", " ").split())
