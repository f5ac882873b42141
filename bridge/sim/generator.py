"""Seeded maps that are the same for both players, and vary in size, chokes and ore as OpenRA's do."""

import numpy as np

from ..arrays import Array
from ..maps import GameMap, Terrain
from .figures import FULL_CELL

SIDES = (64, 72, 80, 88, 96, 96, 104, 112)
BASE_RADIUS = 9
"""Cells of level ground around each spawn."""
MIN_SEPARATION = 44
"""Cells between the spawns, as the crow flies."""
DERRICK_DISTANCE, DERRICK_SPACING = 18, 10
"""The fewest cells from a derrick to a spawn, and to another derrick. A mine may be half as far."""
Point = tuple[float, float]


class _Canvas:
    """Draws everything twice: once as given, and once turned half a circle or mirrored."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.width = int(rng.choice(SIDES))
        self.height = int(np.clip(self.width + 4 * rng.integers(-6, 3), 52, 112))
        self.turned = bool(rng.random() < 0.65)
        self.y, self.x = np.mgrid[: self.height, : self.width].astype(np.float32)
        self.terrain = np.full((self.height, self.width), Terrain.CLEAR, np.uint8)
        self.ways = np.zeros_like(self.terrain, np.bool_)
        """Cells that can be walked to from the spawns."""

    def twin(self, point: Point) -> Point:
        return self.width - 1 - point[0], self.height - 1 - point[1] if self.turned else point[1]

    def both(self, cells: Array) -> Array:
        twin = cells[::-1, ::-1] if self.turned else cells[:, ::-1]
        merged: Array = np.maximum(cells, twin)
        return merged

    def point(self, margin: int) -> Point:
        x, y = self.rng.integers(margin, (self.width - margin, self.height - margin)).tolist()
        return x, y

    def distance(self, start: Point, end: Point | None = None) -> Array:
        """The distance from every cell to a point, or to the line between two points."""
        dx, dy = self.x - np.float32(start[0]), self.y - np.float32(start[1])
        if end is not None and end != start:
            run, rise = float(end[0] - start[0]), float(end[1] - start[1])
            along = np.clip((dx * run + dy * rise) / (run**2 + rise**2), 0, 1)
            dx, dy = dx - along * run, dy - along * rise
        return np.sqrt(dx * dx + dy * dy)  # type: ignore[no-any-return]

    def noise(self, scale: int) -> Array:
        """Smooth noise between 0 and 1, with features about `scale` cells across."""
        knots = self.rng.random((self.height // scale + 2, self.width // scale + 2))
        rows, columns = (
            np.maximum(1 - np.abs(np.arange(cells)[:, None] / scale - np.arange(count)), 0)
            for cells, count in zip(self.terrain.shape, knots.shape, strict=True)
        )
        return np.einsum("yj,xj->yx", np.einsum("yi,ij->yj", rows, knots), columns)  # type: ignore[no-any-return]

    def paint(self, cells: Array, terrain: Terrain) -> None:
        self.terrain[self.both(cells)] = terrain


def _gap(a: Point, b: Point) -> float:
    return float(np.hypot(a[0] - b[0], a[1] - b[1]))


def _towards(start: Point, angle: float, cells: float) -> Point:
    return round(start[0] + cells * np.cos(angle)), round(start[1] + cells * np.sin(angle))


def _choose_spawn(canvas: _Canvas) -> Point:
    least = max(MIN_SEPARATION, 0.6 * canvas.width)
    while _gap(spawn := canvas.point(BASE_RADIUS), canvas.twin(spawn)) < least:
        pass
    return spawn


def _choose_fields(canvas: _Canvas, spawn: Point) -> list[Point]:
    """Choose one or two ore fields beside the spawn, and some to expand to. Each gets a twin."""
    rng, fields = canvas.rng, list[Point]()
    at_home = 1 + int(rng.random() < 0.6)
    wanted = at_home + int(rng.integers(1, 3)) + canvas.width * canvas.height // 5000
    for _ in range(400):
        home = len(fields) < at_home
        field = _towards(spawn, rng.uniform(0, 2 * np.pi), rng.uniform(10, 14)) if home else canvas.point(5)
        others = [canvas.twin(field), *fields, *map(canvas.twin, fields)]
        inside = 4 <= field[0] < canvas.width - 4 and 4 <= field[1] < canvas.height - 4
        apart = home or min(_gap(field, spawn), _gap(field, canvas.twin(spawn))) > 20
        if inside and apart and all(_gap(field, other) > 13 for other in others):
            fields.append(field)
        if len(fields) == wanted:
            break
    return fields


def _add_obstacles(canvas: _Canvas) -> None:
    rng, area = canvas.rng, canvas.width * canvas.height
    canvas.paint(canvas.noise(4) > 0.9, Terrain.ROUGH)
    if rng.random() < 0.6:
        depth, level = 0.75 * canvas.noise(18) + 0.25 * canvas.noise(6), rng.uniform(0.66, 0.8)
        canvas.paint(depth > level - 0.025, Terrain.BEACH)
        canvas.paint(depth > level, Terrain.WATER)
    for _ in range(int(rng.uniform(0.3, 1.3) * area / 1000)):  # ridges, each with a bend
        start, angle = canvas.point(0), rng.uniform(0, 2 * np.pi)
        for _ in range(2):
            end = _towards(start, angle, rng.uniform(5, 14))
            canvas.paint(canvas.distance(start, end) < 1.3, Terrain.BLOCKED)
            start, angle = end, angle + rng.uniform(-1.2, 1.2)
    woods = rng.random(canvas.terrain.shape) < rng.uniform(0.03, 0.2) * canvas.noise(8) ** 3
    canvas.paint(woods & (canvas.terrain != Terrain.WATER), Terrain.BLOCKED)


def _clear_way(canvas: _Canvas, start: Point, end: Point, paved: bool) -> None:
    """Clear a path. Where it cuts through a ridge or a lake, it forms a choke point."""
    distance = canvas.distance(start, end)
    canvas.paint((distance < canvas.rng.uniform(1.3, 3)) & (canvas.terrain < Terrain.CLEAR), Terrain.CLEAR)
    canvas.ways |= distance < 1.3
    if paved:
        canvas.paint(distance < 0.8, Terrain.ROAD)


def _connect(canvas: _Canvas, spawn: Point, fields: list[Point]) -> None:
    rng, enemy = canvas.rng, canvas.twin(spawn)
    for _ in range(rng.integers(1, 3)):
        bend, paved = canvas.point(8), bool(rng.random() < 0.5)
        _clear_way(canvas, spawn, bend, paved)
        _clear_way(canvas, bend, enemy, paved)
    for field in fields:
        _clear_way(canvas, field, min(spawn, enemy, key=lambda base: _gap(base, field)), False)
    canvas.paint(canvas.distance(spawn) <= BASE_RADIUS, Terrain.CLEAR)


def _add_ore(canvas: _Canvas, spawn: Point, fields: list[Point]) -> tuple[Array, Array, Array]:
    """Returns the bales on each cell, which cells hold gems, and where the mines are."""
    rng, richness, ragged = canvas.rng, canvas.rng.uniform(0.85, 1.2), canvas.noise(3)
    ore = np.zeros_like(canvas.terrain)
    gems, mines = np.zeros_like(ore, np.bool_), np.zeros_like(ore, np.bool_)
    for field in fields:
        precious = _gap(field, spawn) > 20 and rng.random() < 0.2
        radius, distance = richness * rng.uniform(3.8, 5.6) * (0.7 if precious else 1), canvas.distance(field)
        canvas.paint(distance < radius + 2, Terrain.CLEAR)
        depth = radius + 2 * ragged - 1 - distance
        bales = np.clip(0.35 + 0.4 * depth, 0, 1) * FULL_CELL[int(precious)] * (depth > 0)
        ore = np.maximum(ore, np.ceil(bales).astype(np.uint8))
        gems |= precious & (depth > 0)
        for _ in range(1 if precious else rng.choice((1, 2, 2, 3))):
            x, y = _towards(field, rng.uniform(0, 2 * np.pi), rng.uniform(0, 2.4))
            mines[int(y), int(x)] = True
    ore, gems, mines = canvas.both(ore), canvas.both(gems), canvas.both(mines)
    canvas.paint(mines, Terrain.BLOCKED)
    ore[(canvas.terrain != Terrain.CLEAR) | canvas.both(canvas.distance(spawn) < 5)] = 0
    return np.minimum(ore, FULL_CELL[gems.astype(int)]).astype(np.uint8), gems, mines


def _add_derricks(canvas: _Canvas, spawn: Point, ore: Array, mines: Array) -> list[tuple[int, int]]:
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
    canvas = _Canvas(np.random.default_rng(seed))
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
