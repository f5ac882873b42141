"""Drawing a game as an image or as text, without any of the original game's art."""

import sys
import time
from typing import Any, Literal, get_args

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..bridge.arrays import Array
from ..bridge.engine import TICKS_PER_SECOND, Rules
from ..bridge.frame import BLOCK
from ..bridge.maps import GameMap, Terrain
from ..bridge.units import BUILDING, MODELLED, ROLE, ROWS, Kind, Role

RenderMode = Literal["rgb_array", "ansi", "human"]
IMAGE_SIDE, PIXELS = 512, 4
"""The sides of an image and of a cell, in pixels. The cells of a map that would not fit are smaller."""
CHARACTER_WIDTH, CHARACTER_HEIGHT = 2, 4
"""The cells that one character of text covers."""
SYMBOLS = np.array(list("~#.$abAB"))
"""Water, rock, land, ore, each seat's units, and each seat's buildings. The later hide the earlier."""
_WATER, _ROCK, _LAND, _ORE, _UNIT, _BUILDING = 0, 1, 2, 3, 4, 6
_CLEAR_SCREEN = "\x1b[H\x1b[J"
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


def render_metadata(decision_ticks: int = Rules.decision_ticks) -> dict[str, Any]:
    """There is one picture for each step, so a video at this rate lasts as long as the game."""
    return {"render_modes": list(get_args(RenderMode)), "render_fps": TICKS_PER_SECOND / decision_ticks}


def render(mode: RenderMode, game_map: GameMap, frames: Array) -> NDArray[np.uint8] | str | None:
    """What an env's `render` returns. In the mode `human`, it draws in the terminal."""
    if mode == "rgb_array":
        return draw(game_map, frames)
    text = draw_text(game_map, frames)
    if mode == "ansi":
        return text
    print(_CLEAR_SCREEN * sys.stdout.isatty() + text, flush=True)
    return None


def pause(fps: float) -> None:
    """Leave a picture on the terminal for its time. Output to a file or a pipe does not wait."""
    if sys.stdout.isatty():
        time.sleep(1 / fps)


def draw(game_map: GameMap, frames: Array) -> NDArray[np.uint8]:
    """Both seats' actors on the map, as RGB. Every map gets the same size, so that videos can span games."""
    cells = TERRAIN_COLOURS[game_map.terrain]
    ore = _ore_left(game_map, frames)
    cells[ore] = ORE_COLOUR
    cells[ore & game_map.gems] = GEM_COLOUR
    pixels = min(PIXELS, IMAGE_SIDE // max(game_map.width, game_map.height))
    top, left = ((IMAGE_SIDE // pixels - side) // 2 for side in game_map.terrain.shape)
    image, ground = np.zeros((IMAGE_SIDE, IMAGE_SIDE, 3), np.uint8), cells.repeat(pixels, 0).repeat(pixels, 1)
    image[top * pixels :, left * pixels :][: len(ground), : ground.shape[1]] = ground
    for frame, colour in zip(frames, SEAT_COLOURS, strict=True):
        actors = frame["own"][: frame["own_count"]]
        centres, halves = np.stack([actors["x"] + left, actors["y"] + top], axis=1), SIZES[actors["kind"]] / 2
        boxes = np.hstack([centres - halves, centres + halves]) * pixels
        for x0, y0, x1, y1 in boxes.round().clip(0).astype(int).tolist():
            image[y0:y1, x0:x1] = colour
    return image


def draw_text(game_map: GameMap, frames: Array) -> str:
    """The map in characters, above a line with the game's time and a legend."""
    cells = np.where(game_map.terrain == Terrain.WATER, _WATER, _ROCK)
    cells[game_map.terrain >= Terrain.CLEAR] = _LAND
    picture = cells[::CHARACTER_HEIGHT, ::CHARACTER_WIDTH]
    rows, columns = np.nonzero(_ore_left(game_map, frames))
    picture[rows // CHARACTER_HEIGHT, columns // CHARACTER_WIDTH] = _ORE
    for seat, frame in enumerate(frames):
        actors = frame["own"][: frame["own_count"]]
        rows = actors["y"].clip(0, game_map.height - 1).astype(int) // CHARACTER_HEIGHT
        columns = actors["x"].clip(0, game_map.width - 1).astype(int) // CHARACTER_WIDTH
        np.maximum.at(picture, (rows, columns), np.where(BUILDING[actors["kind"]], _BUILDING, _UNIT) + seat)
    minutes, seconds = divmod(int(frames["tick"][0]) // TICKS_PER_SECOND, 60)
    legend = f"{minutes}:{seconds:02}  A, a: seat 0's buildings, units  B, b: seat 1's  $: ore"
    return "\n".join([*map("".join, SYMBOLS[picture]), legend])


def _ore_left(game_map: GameMap, frames: Array) -> NDArray[np.bool_]:
    """The cells that began with ore, without the blocks that a seat has seen to be mined out.

    A block counts as explored once its middle cell is, while its ore may lie in cells that were never seen.
    So a seat knows that a block is empty only when it has explored the blocks around it too.
    """
    blocks = np.s_[:, : -(-game_map.height // BLOCK), : -(-game_map.width // BLOCK)]
    explored = np.pad(frames["explored"][blocks], ((0, 0), (1, 1), (1, 1)), "edge")
    known = sliding_window_view(explored, (3, 3), (1, 2)).all(axis=(3, 4))
    spent = (known & (frames["ore"][blocks] == 0)).any(axis=0).repeat(BLOCK, 0).repeat(BLOCK, 1)
    left: NDArray[np.bool_] = (game_map.ore > 0) & ~spent[: game_map.height, : game_map.width]
    return left
