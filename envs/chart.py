"""How a map lies on each seat's minimap: centred, scaled to fit, and turned so that both see it alike."""

from functools import lru_cache

import numpy as np

from ..bridge.arrays import Array
from ..bridge.maps import GameMap, Terrain

CHART = np.dtype(
    [
        ("width", "i8"),  # of the map, in cells
        ("height", "i8"),
        ("side", "i8"),  # the longer of the two, which the minimap spans
        ("turn", "i8", (2, 2)),  # the matrix that turns an (x, y) about the map's centre
    ]
)
_FLIPS = [np.diag((x, y)) for x in (1, -1) for y in (1, -1)]
_TURNS = np.array([*_FLIPS, *(flip[::-1] for flip in _FLIPS)])
"""The eight ways to rotate or mirror a square."""
_HEADING = (2, 1)
"""The enemy's spawn is to lie to the right of home, and below it by no more than that."""


@lru_cache(maxsize=512)
def chart_map(game_map: GameMap, size: int) -> tuple[Array, Array]:
    """Each seat's CHART, and its planes of passable ground and of water, as bytes [seat, 2, size, size].

    The first seat's turn follows from the spawns. The second seat takes the turn under which the spawns and
    the terrain look most like the first's, so a map may have any of a square's symmetries.
    """
    width, height = game_map.width, game_map.height
    side = max(width, height)
    cells = np.array([game_map.terrain >= Terrain.CLEAR, game_map.terrain == Terrain.WATER], float)
    areas = _overlaps(height, side, size) @ cells @ _overlaps(width, side, size).T
    ground = np.ceil(255 * areas / (2 * side) ** 2)
    pictures = np.array([_turned(ground, turn) for turn in _TURNS])
    spawns = (np.array(game_map.spawns) + 0.5 - (width / 2, height / 2)) @ _TURNS.transpose(0, 2, 1)
    first = np.lexsort((spawns[:, 0, 1], (spawns[:, 0] - spawns[:, 1]) @ _HEADING))[0]
    unlike = np.abs(pictures - pictures[first]).mean(axis=(1, 2, 3)) / 255
    second = np.argmin(unlike + np.abs(spawns[:, ::-1] - spawns[first]).mean(axis=(1, 2)) / side)
    charts = np.array([(width, height, side, _TURNS[each]) for each in (first, second)], CHART)
    return charts, pictures[[first, second]].astype(np.uint8)


def _overlaps(cells: int, side: int, size: int) -> Array:
    """[pixel, cell]: the length that they share, in whole units of which a pixel has `2 * side`."""
    cell_edges, edges = (2 * np.arange(cells + 1) + side - cells) * size, 2 * side * np.arange(size + 1)
    ends, starts = np.minimum.outer(edges[1:], cell_edges[1:]), np.maximum.outer(edges[:-1], cell_edges[:-1])
    lengths: Array = (ends - starts).clip(0).astype(float)
    return lengths


def _turned(planes: Array, turn: Array) -> Array:
    across, down = turn.sum(axis=1)
    return (planes if turn[0, 0] else planes.swapaxes(1, 2))[:, ::down, ::across]
