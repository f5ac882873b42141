"""Line and area charts as SVG. Their colours come from the style sheet, so they suit light and dark."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...evaluation.ratings.skill import Floats
from .markup import Markup, tag

COLOURS = 10
"""The classes c0 to c9 of the style sheet."""
MOST_POINTS = 80
SMALL, WIDE = (350, 210), (1080, 380)
_LINE_HEIGHT = 13
_LONGEST_LABEL = 18


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Floats
    y: Floats
    error: Floats | None = None
    """Half the height of a band around the line."""
    labels: Sequence[str] = ()
    """For a marker on each point."""

    def thinned(self) -> "Series":
        """At most MOST_POINTS, each the mean of a run of points."""
        runs = np.arange(len(self.x)) * min(MOST_POINTS, len(self.x)) // len(self.x)
        sizes = np.bincount(runs)
        return Series(self.name, np.bincount(runs, self.x) / sizes, np.bincount(runs, self.y) / sizes)


class _Axes:
    def __init__(self, size: tuple[int, int], last: float, low: float, high: float, right: int = 16) -> None:
        self.size, self.last = size, max(last, 1)
        self.ticks = _ticks(low, high, size[1] // 50)
        self.left, self.right, self.top, self.bottom = 44, size[0] - right, 8, size[1] - 22

    def x(self, value: float) -> float:
        return self.left + (self.right - self.left) * value / self.last

    def y(self, value: float) -> float:
        return self.bottom - (self.bottom - self.top) * (value - self.ticks[0]) / (
            self.ticks[-1] - self.ticks[0]
        )

    def points(self, x: Floats, y: Floats) -> str:
        return " ".join(f"{self.x(across):.1f},{self.y(up):.1f}" for across, up in zip(x, y, strict=True))

    def area(self, x: Floats, lower: Floats, upper: Floats) -> str:
        return f"{self.points(x, upper)} {self.points(x[::-1], lower[::-1])}"

    def grid(self, percent: bool = False) -> Iterator[Markup]:
        for value in self.ticks:
            y, text = self.y(value), f"{value:.0%}" if percent else short(value)
            yield tag("line", x1=self.left, x2=self.right, y1=y, y2=y, class_="grid")
            yield tag("text", text, x=self.left - 6, y=y + 4, text_anchor="end")
        for value in _ticks(0, self.last, self.size[0] // 60):
            if value <= self.last:
                yield tag("text", short(value), x=self.x(value), y=self.bottom + 16, text_anchor="middle")


def line_chart(
    title: str,
    series: Sequence[Series],
    size: tuple[int, int] = SMALL,
    levels: Mapping[str, float] | None = None,
) -> Markup:
    """`levels` are drawn as named horizontal lines."""
    levels = levels or {}
    spans = [each.y + sign * (0 if each.error is None else each.error) for each in series for sign in (-1, 1)]
    values = np.concatenate([*spans, list(levels.values())])
    axes = _Axes(
        size, max(each.x.max() for each in series), values.min(), values.max(), 130 if levels else 16
    )
    shapes = [*axes.grid(), *_levels(axes, levels)]
    for colour, each in enumerate(series):
        parts = [tag("title", each.name)]
        if each.error is not None:
            outline = axes.area(each.x, each.y - each.error, each.y + each.error)
            parts.append(tag("polygon", points=outline, class_="band"))
        parts.append(tag("polyline", points=axes.points(each.x, each.y)))
        labels = each.labels or [each.name] * (len(each.x) == 1)
        radius = 3.5 if len(labels) <= MOST_POINTS else 1.5
        for x, y, label in zip(each.x, each.y, labels, strict=False):
            parts.append(tag("circle", tag("title", label), cx=axes.x(x), cy=axes.y(y), r=radius))
        shapes.append(tag("g", parts, class_=f"series c{colour % COLOURS}"))
    return _figure(title, size, shapes, series)


def area_chart(title: str, series: Sequence[Series]) -> Markup:
    """Shares, stacked. Every series has the same `x`."""
    x = series[0].x
    axes, below, shapes = _Axes(SMALL, x.max(), 0, 1), np.zeros(len(x)), []
    for colour, each in enumerate(series):
        above = below + each.y
        # The first value reaches back to step 0, so that a single round also has an area.
        outline = axes.area(np.r_[0, x], np.r_[below[0], below], np.r_[above[0], above])
        hint = tag("title", f"{each.name}: {each.y[0]:.0%} at first, {each.y[-1]:.0%} at last")
        shapes.append(tag("polygon", hint, points=outline, class_=f"share c{colour % COLOURS}"))
        below = above
    return _figure(title, SMALL, [*axes.grid(percent=True), *shapes], series)


def short(value: float) -> str:
    """1,500,000 is 1.5M."""
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= unit:
            return f"{value / unit:.3g}{suffix}"
    return f"{value + 0.0:.3g}"


def _ticks(low: float, high: float, count: int) -> list[float]:
    """About `count` round steps that cover the range."""
    if high - low < 1e-9 * max(1, abs(high)):
        low, high = low - 0.5, high + 0.5
    rough = (high - low) / count
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 2.5, 5, 10) if factor * power >= rough)
    return [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _levels(axes: _Axes, levels: Mapping[str, float]) -> Iterator[Markup]:
    free = -math.inf
    for name, value in sorted(levels.items(), key=lambda level: -level[1]):
        y = axes.y(value)
        free = max(y, free + _LINE_HEIGHT)  # labels step down rather than overlap
        points = f"{axes.left},{y:.1f} {axes.right},{y:.1f} {axes.right + 10},{free:.1f}"
        label = name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
        yield tag("polyline", points=points, class_="level")
        yield tag("text", tag("title", f"{name}: μ {value:.1f}"), label, x=axes.right + 13, y=free + 4)


def _figure(title: str, size: tuple[int, int], shapes: Sequence[Markup], series: Sequence[Series]) -> Markup:
    picture = tag("svg", shapes, viewBox=f"0 0 {size[0]} {size[1]}", role="img", aria_label=title)
    keys = (tag("li", each.name, class_=f"c{colour % COLOURS}") for colour, each in enumerate(series))
    return tag("figure", tag("figcaption", title), picture, tag("ul", keys, class_="legend"))
