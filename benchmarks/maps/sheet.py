"""A picture of many maps, at one scale."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw

from openra_league.bridge.maps import GameMap
from openra_league.envs.render import GEM_COLOUR, ORE_COLOUR, TERRAIN_COLOURS

COLUMNS, PIXELS, CAPTION = 6, 2, 14


def save_sheet(maps: Sequence[GameMap], path: Path) -> None:
    """Spawns are white, mines red and derricks cyan."""
    side = PIXELS * max(max(each.width, each.height) for each in maps) + CAPTION
    sheet = Image.new("RGB", (side * COLUMNS, side * -(-len(maps) // COLUMNS)), "white")
    for index, each in enumerate(maps):
        cells = TERRAIN_COLOURS[each.terrain]
        cells[each.ore > 0], cells[each.gems] = ORE_COLOUR, GEM_COLOUR
        for x, y, _ in each.mines:
            cells[y, x] = 255, 0, 0
        for x, y in each.derricks:
            cells[y : y + 2, x : x + 2] = 0, 255, 255
        for x, y in each.spawns:
            cells[y - 1 : y + 2, x - 1 : x + 2] = 255
        left, top = side * (index % COLUMNS), side * (index // COLUMNS)
        sheet.paste(Image.fromarray(cells.repeat(PIXELS, 0).repeat(PIXELS, 1)), (left, top + CAPTION))
        ImageDraw.Draw(sheet).text((left, top), each.name.partition("@")[0], "black")
    sheet.save(path)
