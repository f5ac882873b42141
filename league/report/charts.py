"""Charts as SVG. Lines stretch to any width while text keeps its size. The style sheet has the colours."""

import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...evaluation.intervals import Estimate
from ...evaluation.ratings.skill import Floats
from .figures import counted, elided, short
from .markup import Markup, tag

COLOURS = 10
"""The classes c0 to c9 of the style sheet. After them, lines are dashed."""
HUES, TINTS = COLOURS - 1, 4
"""An area takes one of the colours before the grey c9, in one of this many tints."""
GREY = HUES * TINTS
MOST_POINTS = 80
SMALL, TALL = 150, 320
"""Heights, in pixels."""
_LINE_HEIGHT = 13

Bounds = tuple[float, float]
ANY: Bounds = (-math.inf, math.inf)
POSITIVE: Bounds = (0, math.inf)
SHARE: Bounds = (0, 1)


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Floats
    y: Floats
    band: tuple[Floats, Floats] | None = None
    """The lower and upper edges of a band around the line."""
    labels: Sequence[str] = ()
    """With labels, each point gets a marker that shows its label."""
    colour: int | None = None
    """The number of its colour. By default that is its place in the chart."""

    @classmethod
    def of_scores(cls, name: str, points: Sequence[tuple[int, str, Estimate]]) -> "Series":
        """Scores with their intervals. Each point is a number of steps, a label and an Estimate."""
        x, y, low, high = np.array(
            [(steps, each.score, *each.interval) for steps, _, each in points], float
        ).T
        labels = [f"{label}: {each.score:.2f} in {counted(each.games, 'game')}" for _, label, each in points]
        return cls(name, x, y, (low, high), labels)

    def thinned(self) -> "Series":
        """The series with at most MOST_POINTS points, each of which is the mean of neighbouring ones."""
        runs = np.arange(len(self.x)) * min(MOST_POINTS, len(self.x)) // len(self.x)
        sizes = np.bincount(runs)
        return replace(self, x=np.bincount(runs, self.x) / sizes, y=np.bincount(runs, self.y) / sizes)


class Axes:
    """Places values in percent of the plot."""

    def __init__(self, height: int, last: float, low: float, high: float, bounds: Bounds) -> None:
        self.height, self.last = height, last or 1
        if bounds == SHARE:
            low, high = bounds
        elif high - low <= 1e-6 * abs(high):
            slack = 0.1 * abs(high) or 1
            low, high = max(low - slack, min(bounds[0], low)), min(high + slack, max(bounds[1], high))
        self.ticks = ticks_over(low, high, max(height // 45, 4))
        if self.ticks[-1] > (top := max(bounds[1], high)):
            self.ticks = [*(each for each in self.ticks if each < top - (top - self.ticks[0]) / 10), top]

    def x(self, value: float) -> float:
        return 100 * value / self.last

    def y(self, value: float) -> float:
        return 100 * (self.ticks[-1] - value) / (self.ticks[-1] - self.ticks[0])

    def points(self, x: Floats, y: Floats) -> str:
        return " ".join(f"{self.x(across):.2f},{self.y(up):.1f}" for across, up in zip(x, y, strict=True))

    def area(self, x: Floats, lower: Floats, upper: Floats) -> str:
        return f"{self.points(x, upper)} {self.points(x[::-1], lower[::-1])}"

    def grid(self, unit: str, percent: bool = False, names: Sequence[str] = ()) -> Iterator[Markup]:
        labels = [f"{value:.0%}" for value in self.ticks] if percent else tick_labels(self.ticks)
        for value, label in zip(self.ticks, labels, strict=True):
            y = f"{self.y(value):.1f}%"
            yield tag("line", x2="100%", y1=y, y2=y, class_="grid")
            yield tag("text", label, x=-6, y=y, dy=4, text_anchor="end", class_="y")
        marks = [each for each in ticks_over(0, self.last, 5) if each <= self.last]
        marks = [each for each in marks if unit != "steps" or each == round(each)]
        named = [(place + 0.5, elided(name, 48 // len(names) + 5)) for place, name in enumerate(names)]
        for value, label in named or zip(marks, tick_labels(marks), strict=True):
            yield tag(
                "text", label, x=f"{self.x(value):.1f}%", y="100%", dy=16, text_anchor="middle", class_="x"
            )
        yield tag("text", unit, x="50%", y="100%", dy=30, text_anchor="middle")


def line_chart(
    title: str,
    series: Sequence[Series],
    bounds: Bounds = ANY,
    height: int = SMALL,
    levels: Mapping[str, float] | None = None,
    unit: str = "steps",
    even: bool = False,
    marks: Sequence[str] = (),
) -> Markup:
    """The y axis stays within `bounds`, the range of possible values. `levels` are horizontal lines.

    A chart of scores sets `even`, which marks the score of two equal players. `marks` name the places
    0.5, 1.5 and so on of an x axis that has no scale.
    """
    levels = levels or {}
    values = np.concatenate(
        [*(part for each in series for part in each.band or [each.y]), [*levels.values()]]
    )
    last = len(marks) or max(each.x.max() for each in series)
    axes = Axes(height, last, values.min(), values.max(), bounds)
    shapes = [*axes.grid(unit, names=marks), *_levels(axes, levels)]
    if even:
        y = f"{axes.y(0.5):.1f}%"
        shapes.append(tag("line", x2="100%", y1=y, y2=y, class_="level"))
    classes = _classes(series)
    for each, class_ in zip(series, classes, strict=True):
        lines = [tag("polygon", points=axes.area(each.x, *each.band), class_="band")] if each.band else []
        lines.append(tag("polyline", tag("title", each.name), points=axes.points(each.x, each.y)))
        if each.band and len(each.x) == 1:  # a band of no width would not show
            edges = axes.points(each.x.repeat(2), np.concatenate(each.band))
            lines.append(tag("polyline", points=edges, class_="whisker"))
        labels = each.labels or [f"{each.name} {short(each.y[0])}"] * (len(each.x) == 1)
        radius = 3.5 if len(labels) <= 30 else 2
        dots = (
            tag("circle", tag("title", label), cx=f"{axes.x(x):.2f}%", cy=f"{axes.y(y):.1f}%", r=radius)
            for x, y, label in zip(each.x, each.y, labels, strict=False)
        )
        shapes.append(tag("g", _stretched(lines), dots, class_=f"series {class_}"))
    keys = [*_keys(series, classes), *[tag("li", "0.5 is even", class_="even")] * even]
    return _figure(title, height, shapes, keys, "levelled" if levels else None)


def area_chart(title: str, series: Sequence[Series]) -> Markup:
    """Stacked shares. Every series has the same `x`. A single point in time is drawn as bars."""
    x = series[0].x
    if len(x) == 1:
        return bar_chart(title, {each.name: each.y[0] for each in series})
    axes, below, shapes = Axes(SMALL, x.max(), *SHARE, SHARE), np.zeros(len(x)), []
    classes = ["c9" if each == GREY else f"c{each % HUES} t{each // HUES}" for each in _colours(series)]
    for each, class_ in zip(series, classes, strict=True):
        hint = tag("title", f"{each.name}: {each.y[0]:.0%} at first, {each.y[-1]:.0%} at last")
        shapes.append(
            tag("polygon", hint, points=axes.area(x, below, below + each.y), class_=f"share {class_}")
        )
        below = below + each.y
    return _figure(
        title, SMALL, [*axes.grid("steps", percent=True), _stretched(shapes)], _keys(series, classes)
    )


def bar_chart(title: str, shares: Mapping[str, float], form: str = ".0%") -> Markup:
    rows = (
        tag(
            "li",
            tag("span", name),
            tag("span", style=f"--share:{share:.0%}"),
            tag("span", format(share, form)),
        )
        for name, share in shares.items()
    )
    return tag("figure", tag("figcaption", title), tag("ul", rows, class_="bars"))


def fixed_colours(names: Iterable[str], known: Sequence[str], count: int) -> dict[str, int]:
    """Give each name one of `count` colours, which it keeps from one page to the next.

    A `known` name has that of its place. Another goes by its hash, or takes the next colour that is free.
    """
    names = sorted(names)
    colours = {name: known.index(name) for name in names if name in known[:count]}
    for name in (name for name in names if name not in colours):
        start, taken = zlib.crc32(name.encode(errors="replace")) % count, set(colours.values())
        colours[name] = min(range(count), key=lambda each: (each in taken, (each - start) % count))
    return colours


def _colours(series: Sequence[Series]) -> list[int]:
    return [place if each.colour is None else each.colour for place, each in enumerate(series)]


def _classes(series: Sequence[Series]) -> list[str]:
    return [f"c{colour % COLOURS}" + " dashed" * (colour // COLOURS % 2) for colour in _colours(series)]


def ticks_over(low: float, high: float, count: int) -> list[float]:
    """About `count` round steps that cover the range."""
    rough = (high - low) / count
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 2.5, 5, 10) if factor * power >= rough * (1 - 1e-9))
    return [index * step for index in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


def tick_labels(ticks: Sequence[float]) -> list[str]:
    """Ticks are round numbers, so ten digits show them exactly and hide floating-point error."""
    return [short(value, 10) for value in ticks]


def _levels(axes: Axes, levels: Mapping[str, float]) -> Iterator[Markup]:
    ranked = sorted(levels.items(), key=lambda level: -level[1])
    free = -math.inf
    for place, (name, value) in enumerate(ranked):
        y = axes.y(value) * axes.height / 100
        # Labels step aside rather than overlap, and leave room for those below.
        free = min(max(y, free + _LINE_HEIGHT), axes.height - _LINE_HEIGHT * (len(ranked) - 1 - place))
        yield tag("line", x2="100%", y1=y, y2=y, class_="level")
        text = tag("text", tag("title", f"{name}: μ {value:.1f}"), elided(name), x=11, y=free + 4)
        yield tag("svg", tag("line", x2=9, y1=y, y2=free, class_="level"), text, x="100%")


def _stretched(shapes: Iterable[Markup]) -> Markup:
    return tag("svg", shapes, viewBox="0 0 100 100", preserveAspectRatio="none")


def _keys(series: Sequence[Series], classes: Sequence[str]) -> list[Markup]:
    named = ((each.name, class_) for each, class_ in zip(series, classes, strict=True) if each.name)
    return [tag("li", name, class_=class_) for name, class_ in dict.fromkeys(named)]


def _figure(
    title: str, height: int, shapes: Sequence[Markup], keys: Sequence[Markup], class_: str | None = None
) -> Markup:
    picture = tag("div", tag("svg", shapes, height=height, role="img", aria_label=title), class_="plot")
    return tag("figure", tag("figcaption", title), picture, tag("ul", keys, class_="legend"), class_=class_)
