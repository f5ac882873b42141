"""Export two games to planes.npz, and draw the planes of one moment: python draw_minimap.py planes.png"""

import sys

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from openra_league.envs.config import EnvConfig
from openra_league.evaluation import export_games
from openra_league.league import load_player

SIDE, PITCH, COLUMNS = 120, 142, 6

config = EnvConfig(minimap=True, maps=("varied-9",))
export_games(load_player("bot:air"), [load_player("bot:master")], "planes.npz", games=2, config=config)
with np.load("planes.npz") as data:
    minimaps, names = data["minimap"], data["plane_names"]
planes = minimaps[minimaps.any(axis=(2, 3)).sum(axis=1).argmax()]  # The step with the fewest empty planes.

sheet = Image.new("RGB", (COLUMNS * PITCH + PITCH - SIDE, 3 * PITCH + 10), "white")
for index, (name, plane) in enumerate(zip(names, planes, strict=True)):
    x, y = (place * PITCH + PITCH - SIDE for place in (index % COLUMNS, index // COLUMNS))
    brightness = 255 * np.sqrt(plane / max(plane.max(), 1))  # Each plane is scaled to its own largest value.
    picture = Image.fromarray(brightness.astype(np.uint8)).resize((SIDE, SIDE), Image.Resampling.NEAREST)
    sheet.paste(picture, (x, y))
    ImageDraw.Draw(sheet).text((x, y - 17), name, "black", ImageFont.load_default(13))
sheet.save(sys.argv[1])
