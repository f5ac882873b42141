"""Drawing a game as an image, without any of the original game's art."""

import numpy as np
from numpy.typing import NDArray

from ..bridge.arrays import Array
from ..bridge.frame import BLOCK
from ..bridge.maps import MAX_SIDE, GameMap
from ..bridge.units import BUILDING, MODELLED, ROLE, ROWS, Kind, Role

PIXELS = 4
"""Per cell."""
TERRAIN_COLOURS = np.array(
    [(38, 42, 38), (32, 62, 96), (74, 92, 62), (112, 106, 88), (88, 88, 64), (132, 122, 86)], np.uint8
)
"""By Terrain."""
ORE_COLOUR, GEM_COLOUR = (214, 178, 60), (176, 120, 220)
SEAT_COLOURS = ((86, 180, 255), (255, 104, 84))

SIZES = np.where(ROLE == Role.INFANTRY, 0.5, 1.0)[:, None].repeat(2, axis=1)
"""[kind]: width and height as drawn, in cells."""
SIZES[Kind.OTHER_BUILDING] = 2
for _kind in np.flatnonzero(BUILDING & MODELLED):
    _rows = ROWS[_kind]["footprint"].split()
    SIZES[_kind] = len(_rows[0]), max(sum("x" in row for row in _rows), 1)


def draw(game_map: GameMap, frames: Array) -> NDArray[np.uint8]:
    """Both seats' actors on the map, as RGB. Every map gets the same size, so that videos can span games."""
    cells = TERRAIN_COLOURS[game_map.terrain]
    spent = ((frames["explored"] > 0) & (frames["ore"] == 0)).any(axis=0).repeat(BLOCK, 0).repeat(BLOCK, 1)
    ore = (game_map.ore > 0) & ~spent[: game_map.height, : game_map.width]
    cells[ore] = ORE_COLOUR
    cells[ore & game_map.gems] = GEM_COLOUR
    left, top = (MAX_SIDE - game_map.width) // 2, (MAX_SIDE - game_map.height) // 2
    padded = np.zeros((MAX_SIDE, MAX_SIDE, 3), np.uint8)
    padded[top : top + game_map.height, left : left + game_map.width] = cells
    image = padded.repeat(PIXELS, axis=0).repeat(PIXELS, axis=1)
    for frame, colour in zip(frames, SEAT_COLOURS, strict=True):
        actors = frame["own"][: frame["own_count"]]
        centres, halves = np.stack([actors["x"] + left, actors["y"] + top], axis=1), SIZES[actors["kind"]] / 2
        boxes = np.hstack([centres - halves, centres + halves]) * PIXELS
        for x0, y0, x1, y1 in boxes.round().clip(0).astype(int).tolist():
            image[y0:y1, x0:x1] = colour
    return image
