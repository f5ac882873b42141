"""The surface on which maps are drawn. Any change to what it draws changes maps that users' logs name."""

from typing import Any, Literal

import numpy as np

from ..arrays import Array
from ..maps import Terrain

Point = tuple[float, float]
Symmetry = Literal["turned", "mirrored", "flipped", "diagonal", "antidiagonal"]
"""Turned half a circle, or reflected: left to right, top to bottom, or in a diagonal of a square map."""


class Canvas:
    """Draws everything twice: once as given, and once as its twin under the symmetry."""

    def __init__(self, rng: np.random.Generator, width: int, height: int, symmetry: Symmetry) -> None:
        self.rng, self.width, self.height = rng, width, height
        self._swaps = symmetry in ("diagonal", "antidiagonal")
        self._reverses_x = symmetry in ("turned", "mirrored", "antidiagonal")
        self._reverses_y = symmetry in ("turned", "flipped", "antidiagonal")
        self.y, self.x = np.mgrid[:height, :width].astype(np.float32)
        self.terrain = np.full((height, width), Terrain.CLEAR, np.uint8)
        self.ways = np.zeros_like(self.terrain, np.bool_)
        """Cells that can be walked to from the spawns."""

    def twin(self, point: tuple[Any, Any]) -> tuple[Any, Any]:
        """The twin of a point, or the twins of arrays of x and of y."""
        x, y = point[::-1] if self._swaps else point
        return self.width - 1 - x if self._reverses_x else x, self.height - 1 - y if self._reverses_y else y

    def both(self, cells: Array) -> Array:
        twin = cells.T if self._swaps else cells
        merged: Array = np.maximum(
            cells, twin[:: -1 if self._reverses_y else 1, :: -1 if self._reverses_x else 1]
        )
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


def gap(a: Point, b: Point) -> float:
    return float(np.hypot(a[0] - b[0], a[1] - b[1]))


def towards(start: Point, angle: float, cells: float) -> Point:
    return round(start[0] + cells * np.cos(angle)), round(start[1] + cells * np.sin(angle))


def clear_way(canvas: Canvas, start: Point, end: Point, paved: bool) -> None:
    """Clear a path. Where it cuts through a ridge or a lake, it forms a choke point."""
    distance = canvas.distance(start, end)
    canvas.paint((distance < canvas.rng.uniform(1.3, 3)) & (canvas.terrain < Terrain.CLEAR), Terrain.CLEAR)
    canvas.ways |= distance < 1.3
    if paved:
        canvas.paint(distance < 0.8, Terrain.ROAD)
