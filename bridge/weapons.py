"""The weapon table. `weapons.csv` has OpenRA's figures: distances in 1/1024 of a cell, times in ticks."""

import csv
from pathlib import Path

CELL = 1024

with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as _file:
    WEAPON_ROWS = tuple(csv.DictReader(_file))
