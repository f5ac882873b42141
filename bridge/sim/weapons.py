"""The weapon table in the form that kernels read."""

import numpy as np

from ..weapons import CELL, WEAPON_ROWS

ARMOURS = ("none", "wood", "light", "heavy")
UNARMED = -1
FALLOFF_POINTS = 8
SHOTS_A_PUFF = 5
"""A flamethrower's stream of shots, one a tick, is fired this many at a time."""
FIRE_DELAYS = {"Grenade": 15, "Flamer": 8}
"""Ticks from the decision to fire until the shot leaves."""
WIND_UPS = {"TeslaZap": 22}
"""The ticks that a weapon charges before each burst, and again for each new target."""
NUKE_BLASTS = ((15000, 25), (6000, 25), (6000, 50), (6000, 100), (6000, 100))
"""Each blast's damage, and the percent of it that wood takes. Each spreads a cell further than the last."""

WEAPON_NAMES = tuple(row["name"] for row in WEAPON_ROWS)
FIRST_BLAST = len(WEAPON_ROWS)

WEAPON = np.dtype(
    [
        ("range", "f4"),  # distances are in cells
        ("min_range", "f4"),
        ("flight", "f4"),  # ticks per cell
        ("range_limit", "f4"),  # after which a missile falls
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
        ("rounds", "i1"),  # of ammunition, that one shot stands for
        ("homing", "?"),
        ("infantry_only", "?"),
    ],
    align=True,
)


def _weapon(row: dict[str, str]) -> tuple[object, ...]:
    falloff = [int(percent) / 100 for percent in row["falloff"].split()]
    spread, speed = int(row["spread"]) / CELL, int(row["speed"])
    together = (
        SHOTS_A_PUFF if row["burst_delay"] == "1" else int(row["burst"]) if row["burst_delay"] == "0" else 1
    )
    damage = int(row["damage"]) * int(row["warheads"]) * together
    wind_up = WIND_UPS.get(row["name"], 0)
    return (
        int(row["range"]) / CELL,
        int(row["min_range"]) / CELL,
        CELL / speed if speed else 0,
        int(row["range_limit"]) / CELL,
        int(row["inaccuracy"]) / CELL,
        spread,
        spread * (len(falloff) - 1),
        [damage * int(row[armour]) / 100 for armour in ARMOURS],
        falloff + [0] * (FALLOFF_POINTS - len(falloff)),
        int(row["reload"]) + (together - 1) * int(row["burst_delay"]) + wind_up,
        int(row["burst"]) // together,
        int(row["burst_delay"]) * together,
        FIRE_DELAYS.get(row["name"], 0),
        wind_up,
        together,
        row["projectile"] == "missile",
        row["targets"] == "infantry",
    )


def _blast(cells: int, damage: int, wood: int) -> dict[str, str]:
    figures = {"damage": damage, "spread": cells * CELL, **dict.fromkeys(ARMOURS, 100), "wood": wood}
    return WEAPON_ROWS[WEAPON_NAMES.index("UnitExplode")] | {key: str(each) for key, each in figures.items()}


_BLASTS = [_blast(cells, *blast) for cells, blast in enumerate(NUKE_BLASTS, 1)]
WEAPONS = np.array([_weapon(row) for row in (*WEAPON_ROWS, *_BLASTS)], WEAPON)
