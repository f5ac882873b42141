"""The family `generated-N`: open maps with rich ore fields. Users' logs name them, so they never change."""

import numpy as np

from ..arrays import Array
from ..maps import GameMap, Terrain
from .canvas import Canvas, Point, clear_way, gap, towards
from .figures import FULL_CELL

SIDES = (64, 72, 80, 88, 96, 96, 104, 112)
BASE_RADIUS = 9
"""Cells of level ground around each spawn."""
MIN_SEPARATION = 44
"""Cells between the spawns, as the crow flies."""
DERRICK_DISTANCE, DERRICK_SPACING = 18, 10
"""The fewest cells from a derrick to a spawn, and to another derrick. A mine may be half as far."""


def _blank_canvas(rng: np.random.Generator) -> Canvas:
    width = int(rng.choice(SIDES))
    height = int(np.clip(width + 4 * rng.integers(-6, 3), 52, 112))
    return Canvas(rng, width, height, "turned" if rng.random() < 0.65 else "mirrored")


def _choose_spawn(canvas: Canvas) -> Point:
    least = max(MIN_SEPARATION, 0.6 * canvas.width)
    while gap(spawn := canvas.point(BASE_RADIUS), canvas.twin(spawn)) < least:
        pass
    return spawn


def _choose_fields(canvas: Canvas, spawn: Point) -> list[Point]:
    """Choose one or two ore fields beside the spawn, and some to expand to. Each gets a twin."""
    rng, fields = canvas.rng, list[Point]()
    at_home = 1 + int(rng.random() < 0.6)
    wanted = at_home + int(rng.integers(1, 3)) + canvas.width * canvas.height // 5000
    for _ in range(400):
        home = len(fields) < at_home
        field = towards(spawn, rng.uniform(0, 2 * np.pi), rng.uniform(10, 14)) if home else canvas.point(5)
        others = [canvas.twin(field), *fields, *map(canvas.twin, fields)]
        inside = 4 <= field[0] < canvas.width - 4 and 4 <= field[1] < canvas.height - 4
        apart = home or min(gap(field, spawn), gap(field, canvas.twin(spawn))) > 20
        if inside and apart and all(gap(field, other) > 13 for other in others):
            fields.append(field)
        if len(fields) == wanted:
            break
    return fields


def _add_obstacles(canvas: Canvas) -> None:
    rng, area = canvas.rng, canvas.width * canvas.height
    canvas.paint(canvas.noise(4) > 0.9, Terrain.ROUGH)
    if rng.random() < 0.6:
        depth, level = 0.75 * canvas.noise(18) + 0.25 * canvas.noise(6), rng.uniform(0.66, 0.8)
        canvas.paint(depth > level - 0.025, Terrain.BEACH)
        canvas.paint(depth > level, Terrain.WATER)
    for _ in range(int(rng.uniform(0.3, 1.3) * area / 1000)):  # ridges, each with a bend
        start, angle = canvas.point(0), rng.uniform(0, 2 * np.pi)
        for _ in range(2):
            end = towards(start, angle, rng.uniform(5, 14))
            canvas.paint(canvas.distance(start, end) < 1.3, Terrain.BLOCKED)
            start, angle = end, angle + rng.uniform(-1.2, 1.2)
    woods = rng.random(canvas.terrain.shape) < rng.uniform(0.03, 0.2) * canvas.noise(8) ** 3
    canvas.paint(woods & (canvas.terrain != Terrain.WATER), Terrain.BLOCKED)


def _connect(canvas: Canvas, spawn: Point, fields: list[Point]) -> None:
    rng, enemy = canvas.rng, canvas.twin(spawn)
    for _ in range(rng.integers(1, 3)):
        bend, paved = canvas.point(8), bool(rng.random() < 0.5)
        clear_way(canvas, spawn, bend, paved)
        clear_way(canvas, bend, enemy, paved)
    for field in fields:
        clear_way(canvas, field, min(spawn, enemy, key=lambda base: gap(base, field)), False)
    canvas.paint(canvas.distance(spawn) <= BASE_RADIUS, Terrain.CLEAR)


def _add_ore(canvas: Canvas, spawn: Point, fields: list[Point]) -> tuple[Array, Array, Array]:
    """Returns the bales on each cell, which cells hold gems, and where the mines are."""
    rng, richness, ragged = canvas.rng, canvas.rng.uniform(0.85, 1.2), canvas.noise(3)
    ore = np.zeros_like(canvas.terrain)
    gems, mines = np.zeros_like(ore, np.bool_), np.zeros_like(ore, np.bool_)
    for field in fields:
        precious = gap(field, spawn) > 20 and rng.random() < 0.2
        radius, distance = richness * rng.uniform(3.8, 5.6) * (0.7 if precious else 1), canvas.distance(field)
        canvas.paint(distance < radius + 2, Terrain.CLEAR)
        depth = radius + 2 * ragged - 1 - distance
        bales = np.clip(0.35 + 0.4 * depth, 0, 1) * FULL_CELL[int(precious)] * (depth > 0)
        ore = np.maximum(ore, np.ceil(bales).astype(np.uint8))
        gems |= precious & (depth > 0)
        for _ in range(1 if precious else rng.choice((1, 2, 2, 3))):
            x, y = towards(field, rng.uniform(0, 2 * np.pi), rng.uniform(0, 2.4))
            mines[int(y), int(x)] = True
    ore, gems, mines = canvas.both(ore), canvas.both(gems), canvas.both(mines)
    canvas.paint(mines, Terrain.BLOCKED)
    ore[(canvas.terrain != Terrain.CLEAR) | canvas.both(canvas.distance(spawn) < 5)] = 0
    return np.minimum(ore, FULL_CELL[gems.astype(int)]).astype(np.uint8), gems, mines


def _add_derricks(canvas: Canvas, spawn: Point, ore: Array, mines: Array) -> list[tuple[int, int]]:
    """Add one or two pairs of derricks beside the paths. They are drawn last, and so change nothing else."""
    clear = (canvas.terrain >= Terrain.CLEAR) & (ore == 0)
    cells = np.argwhere(
        canvas.ways[:-1, :-1] & clear[:-1, :-1] & clear[1:, :-1] & clear[:-1, 1:] & clear[1:, 1:]
    )
    sites, derricks = cells[canvas.rng.permutation(len(cells)), ::-1] + 0.5, list[tuple[int, int]]()
    twins = np.array([canvas.twin((x, y)) for x, y in sites.tolist()])
    allowed = np.hypot(*(sites - twins).T) >= DERRICK_SPACING
    for point in (spawn, canvas.twin(spawn)):
        allowed &= np.hypot(*(sites - point).T) >= DERRICK_DISTANCE
    for mine in np.argwhere(mines)[:, ::-1]:
        allowed &= np.hypot(*(sites - mine).T) >= DERRICK_SPACING / 2
    for _ in range(canvas.rng.integers(1, 3)):
        for pick in np.flatnonzero(allowed)[:1]:
            for middle in (sites[pick], twins[pick]):
                derricks.append((int(middle[0]), int(middle[1])))
                allowed &= np.hypot(*(sites - middle).T) >= DERRICK_SPACING
    return derricks


def generate_map(seed: int) -> GameMap:
    canvas = _blank_canvas(np.random.default_rng(seed))
    spawn = _choose_spawn(canvas)
    fields = _choose_fields(canvas, spawn)
    _add_obstacles(canvas)
    _connect(canvas, spawn, fields)
    ore, gems, mines = _add_ore(canvas, spawn, fields)
    first, second = ((int(x), int(y)) for x, y in (spawn, canvas.twin(spawn)))
    return GameMap(
        f"generated-{seed}",
        canvas.terrain,
        ore,
        gems & (ore > 0),
        tuple((x, y, bool(gems[y, x])) for y, x in np.argwhere(mines).tolist()),
        (first, second),
        tuple(_add_derricks(canvas, spawn, ore, mines)),
    )
