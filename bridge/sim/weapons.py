"""The weapon table. `weapons.csv` has OpenRA's figures: distances in 1/1024 of a cell, times in ticks."""

import csv
from pathlib import Path

import numpy as np

CELL = 1024
ARMOURS = ("none", "wood", "light", "heavy")
UNARMED = -1
FALLOFF_POINTS = 8
SHOTS_A_PUFF = 5
"""A flamethrower's stream of shots, one a tick, is fired this many at a time."""
FIRE_DELAYS = {"Grenade": 15, "Flamer": 8}
"""Ticks from the decision to fire until the shot leaves."""
WIND_UPS = {"TeslaZap": 22}
"""Ticks of charging before each burst, and again for each new target."""

with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as _file:
    WEAPON_ROWS = tuple(csv.DictReader(_file))
WEAPON_NAMES = tuple(row["name"] for row in WEAPON_ROWS)

WEAPON = np.dtype(
    [
        ("range", "f4"),  # distances are in cells
        ("min_range", "f4"),
        ("flight", "f4"),  # ticks per cell
        ("inaccuracy", "f4"),  # at full range
        ("spread", "f4"),  # between the points of `falloff`
        ("splash", "f4"),  # from a victim's edge, beyond which it takes no damage
        ("damage", "f4", (len(ARMOURS),)),
        ("falloff", "f4", (FALLOFF_POINTS,)),
        ("reload", "i2"),
        ("burst", "i1"),
        ("burst_delay", "i1"),
        ("fire_delay", "i1"),
        ("wind_up", "i1"),
        ("homing", "?"),
        ("infantry_only", "?"),
    ],
    align=True,
)


def _weapon(row: dict[str, str]) -> tuple[object, ...]:
    falloff = [int(percent) / 100 for percent in row["falloff"].split()]
    spread, speed = int(row["spread"]) / CELL, int(row["speed"])
    together = SHOTS_A_PUFF if row["burst_delay"] == "1" else 1
    damage = int(row["damage"]) * int(row["warheads"]) * together
    wind_up = WIND_UPS.get(row["name"], 0)
    return (
        int(row["range"]) / CELL,
        int(row["min_range"]) / CELL,
        CELL / speed if speed else 0,
        int(row["inaccuracy"]) / CELL,
        spread,
        spread * (len(falloff) - 1),
        [damage * int(row[armour]) / 100 for armour in ARMOURS],
        falloff + [0] * (FALLOFF_POINTS - len(falloff)),
        int(row["reload"]) + together - 1 + wind_up,
        int(row["burst"]) // together,
        int(row["burst_delay"]) * together,
        FIRE_DELAYS.get(row["name"], 0),
        wind_up,
        row["projectile"] == "missile",
        row["targets"] == "infantry",
    )


WEAPONS = np.array([_weapon(row) for row in WEAPON_ROWS], WEAPON)
