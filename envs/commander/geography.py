"""What a player can work out from the static map alone: distances, posts for the army, and ore fields."""

import math
from functools import lru_cache

import numpy as np

from ...bridge.arrays import Array, Record
from ...bridge.frame import BLOCK, BLOCKS
from ...bridge.kernels import helper, kernel
from ...bridge.maps import MAX_SIDE, GameMap, Terrain

MAX_FIELDS = 24
FIELD_RADIUS = 8.0
"""Cells. Mines this close together make one field, which holds the ore this close to its centre."""
GUESS_RADIUS, GUESSED_ORE = 5.0, 4000
"""An unexplored block that many cells from a field's centre is taken to hold that many credits."""
UNREACHABLE = 255
GUARD_DISTANCE, RALLY_DISTANCE = 8, 17
"""Cells from the spawn, along the way to the enemy."""

POINT = np.dtype([("x", "f4"), ("y", "f4")])
# x and y come last: numba would warn about a record that starts like POINT.
FIELD = np.dtype([("walk", "f4"), ("enemy_walk", "f4"), ("x", "f4"), ("y", "f4")])

# One seat's view, so that nothing built on it needs to know which seat it plays.
GEOGRAPHY = np.dtype(
    [
        ("width", "i4"),
        ("height", "i4"),
        ("home", POINT),
        ("enemy", POINT),
        ("axis", POINT),  # from home to the enemy, over its squared length
        ("guard", POINT),
        ("rally", POINT),
        ("length", "f4"),  # cells to walk from home to the enemy
        ("block_count", "i4"),
        ("field_count", "i4"),
        ("fields", FIELD, (MAX_FIELDS,)),  # those that can be reached, nearest first
        ("enemy_walk", "u1", (MAX_SIDE, MAX_SIDE)),  # [y, x]: cells to the enemy spawn, or UNREACHABLE
    ],
    align=True,
)


@lru_cache(maxsize=512)
def survey_map(game_map: GameMap) -> Array:
    """The map's GEOGRAPHY record for each seat."""
    walks = [walk_from(game_map, spawn) for spawn in game_map.spawns]
    spawns = np.array(game_map.spawns) + 0.5
    fields = _field_centres(game_map)
    views = np.zeros(2, GEOGRAPHY)
    for seat, view in enumerate(views):
        home, enemy, walk, enemy_walk = spawns[seat], spawns[1 - seat], walks[seat], walks[1 - seat]
        length = _capped(enemy_walk)[int(home[1]), int(home[0])]
        view["width"], view["height"], view["length"] = game_map.width, game_map.height, length
        view["block_count"] = math.ceil(game_map.width / BLOCK) * math.ceil(game_map.height / BLOCK)
        view["home"], view["enemy"] = tuple(home), tuple(enemy)
        view["axis"] = tuple((enemy - home) / np.sum((enemy - home) ** 2))
        view["guard"] = _on_the_way(walk, enemy_walk, home, enemy, min(GUARD_DISTANCE, 0.2 * length))
        view["rally"] = _on_the_way(walk, enemy_walk, home, enemy, min(RALLY_DISTANCE, 0.35 * length))
        rows = [(_walk_near(walk, x, y), _walk_near(enemy_walk, x, y), x, y) for x, y in fields]
        rows = sorted((row for row in rows if row[0] < np.inf), key=lambda row: row[:2])[:MAX_FIELDS]
        view["field_count"], view["fields"][: len(rows)] = len(rows), rows
        view["enemy_walk"] = UNREACHABLE
        view["enemy_walk"][: game_map.height, : game_map.width] = _capped(enemy_walk)
    return views


def _capped(walk: Array) -> Array:
    """Walks that fit a byte. A very long one stays just short of UNREACHABLE."""
    return np.where(np.isfinite(walk), np.minimum(walk, UNREACHABLE - 1), UNREACHABLE)


def walk_from(game_map: GameMap, cell: tuple[int, int]) -> Array:
    """Cells to walk from `cell` to every other; infinite where there is no way."""
    tenths = np.full((game_map.height + 2, game_map.width + 2), np.inf, np.float32)
    tenths[cell[1] + 1, cell[0] + 1] = 0
    _relax(tenths, np.pad(game_map.terrain >= Terrain.CLEAR, 1))
    return tenths[1:-1, 1:-1] / 10


@kernel
def _relax(cost: Array, passable: Array) -> None:
    """Sweep forwards and backwards until no cost falls. Whole numbers keep mirrored maps exactly equal."""
    height, width = cost.shape
    step, quiet_sweeps = 1, 0
    while quiet_sweeps < 2:
        quiet_sweeps += 1
        for row in range(1, height - 1):
            y = row if step > 0 else height - 1 - row
            for column in range(1, width - 1):
                x = column if step > 0 else width - 1 - column
                straight = min(cost[y, x - step], cost[y - step, x]) + 10
                diagonal = min(cost[y - step, x - 1], cost[y - step, x + 1]) + 14
                if passable[y, x] and min(straight, diagonal) < cost[y, x]:
                    cost[y, x] = min(straight, diagonal)
                    quiet_sweeps = 0
        step = -step


def _on_the_way(
    walk: Array, enemy_walk: Array, home: Array, enemy: Array, cells: float
) -> tuple[float, float]:
    """The point `cells` from home on a shortest way to the enemy, as near to the straight line as can be."""
    y, x = np.nonzero(np.abs(walk - cells) <= 1)
    if not len(x):
        return home[0], home[1]
    (dx, dy), heading = (x + 0.5 - home[0], y + 0.5 - home[1]), (enemy - home) / np.hypot(*(enemy - home))
    aside = dx * heading[1] - dy * heading[0]
    detour = np.nan_to_num(walk[y, x] + enemy_walk[y, x], posinf=UNREACHABLE)
    best = np.lexsort((aside, dx * heading[0] + dy * heading[1], detour + 0.1 * np.abs(aside)))[0]
    return x[best] + 0.5, y[best] + 0.5


def _field_centres(game_map: GameMap) -> list[tuple[float, float]]:
    groups: list[list[tuple[float, float]]] = []
    for x, y, _ in game_map.mines:
        mine = (x + 0.5, y + 0.5)
        near = [group for group in groups if any(math.dist(mine, other) <= FIELD_RADIUS for other in group)]
        groups = [group for group in groups if group not in near]
        groups.append([mine, *(other for group in near for other in group)])
    return [
        (sum(x for x, _ in group) / len(group), sum(y for _, y in group) / len(group)) for group in groups
    ]


def _walk_near(walk: Array, x: float, y: float) -> float:
    """The shortest walk to the cells around a point, which may itself be blocked."""
    rows = slice(max(math.floor(y - 2), 0), math.ceil(y + 2))
    return float(walk[rows, max(math.floor(x - 2), 0) : math.ceil(x + 2)].min())


@helper
def distance(a: Record, b: Record) -> float:
    return math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)


@helper
def walk_left(geography: Record, point: Record) -> int:
    """Cells from a point to the enemy spawn, or UNREACHABLE."""
    x, y = min(max(int(point.x), 0), geography.width - 1), min(max(int(point.y), 0), geography.height - 1)
    return int(geography.enemy_walk[y, x])


@helper
def along(geography: Record, point: Record) -> float:
    """How far a point lies from home (0) towards the enemy spawn (1)."""
    return along_to(geography, point.x, point.y)


@helper
def along_to(geography: Record, x: float, y: float) -> float:
    return float((x - geography.home.x) * geography.axis.x + (y - geography.home.y) * geography.axis.y)


@helper
def across(geography: Record, point: Record) -> float:
    return float(
        (point.y - geography.home.y) * geography.axis.x - (point.x - geography.home.x) * geography.axis.y
    )


@helper
def ore_around(frame: Record, field: Record) -> int:
    """Credits, as last seen or else as guessed, in the blocks whose centres lie within the field."""
    total = 0
    for row in range(max(int(field.y) // BLOCK - 2, 0), min(int(field.y) // BLOCK + 3, BLOCKS)):
        for column in range(max(int(field.x) // BLOCK - 2, 0), min(int(field.x) // BLOCK + 3, BLOCKS)):
            gap = ((column + 0.5) * BLOCK - field.x) ** 2 + ((row + 0.5) * BLOCK - field.y) ** 2
            guess = GUESSED_ORE * ((gap <= GUESS_RADIUS**2) & (frame.explored[row, column] == 0))
            total += max(int(frame.ore[row, column]), guess) * (gap <= FIELD_RADIUS**2)
    return total
