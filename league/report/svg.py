"""Charts as SVG files for papers. They use no style sheet, so that any converter draws them alike."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from rich.cells import cell_len

from ...evaluation.ratings.payoffs import Payoffs
from ..printable import printable
from .charts import Axes, tick_labels, ticks_over
from .figures import elided
from .markup import Markup, tag
from .plots import Lines, Ranges

_COLOURS = {0: "#3b82d6", 1: "#e8833a", 9: "#8993a1"}
_DASHES = {1: "6 3", 9: "2 3"}
"""Both are by the number of a Series' colour. The dashes are for print in black and white."""
_INK, _MUTED, _GRID = "#1c2330", "#566274", "#d9dee6"
_WIDTH, _HEIGHT, _TOP, _MARGIN = 300, 180, 56, 12
"""Pixels: of a plot, above it, and around the whole picture."""
_ROW, _CELL, _LETTER, _LONGEST = 18, 36, 7, 48


def lines_svg(chart: Lines, subject: str) -> bytes:
    values = np.concatenate([part for each in chart.series for part in each.band or [each.y]])
    last = max(each.x.max() for each in chart.series)
    axes, left = Axes(_HEIGHT, last, values.min(), values.max(), chart.bounds), 50

    def points(x: Iterable[float], y: Iterable[float]) -> str:
        places = (
            (left + axes.x(a) * _WIDTH / 100, _TOP + axes.y(b) * _HEIGHT / 100)
            for a, b in zip(x, y, strict=True)
        )
        return " ".join(f"{across:.1f},{down:.1f}" for across, down in places)

    marks = [each for each in ticks_over(0, axes.last, 6) if each <= axes.last]
    shapes = [
        *_scale(
            marks, [left + axes.x(each) * _WIDTH / 100 for each in marks], left, _TOP + _HEIGHT, "minutes"
        )
    ]
    for value, label in zip(axes.ticks, tick_labels(axes.ticks), strict=True):
        level = _TOP + axes.y(value) * _HEIGHT / 100
        shapes += [_line(left, level, left + _WIDTH, level), _text(label, left - 6, level + 4, "end")]
    for place, each in enumerate(chart.series):
        colour, dashes = _COLOURS[each.colour or 0], _DASHES.get(each.colour or 0)
        if each.band:
            edges = points([*each.x, *each.x[::-1]], [*each.band[1], *each.band[0][::-1]])
            shapes.append(tag("polygon", points=edges, fill=colour, fill_opacity=0.2))
        x, y = left + 130 * (place % 2), _TOP + _HEIGHT + 50 + _ROW * (place // 2)
        for line in (points(each.x, each.y), f"{x},{y - 4} {x + 24},{y - 4}"):
            shapes.append(
                tag(
                    "polyline",
                    points=line,
                    fill="none",
                    stroke=colour,
                    stroke_width=2,
                    stroke_dasharray=dashes,
                )
            )
        shapes.append(_text(each.name, x + 30, y))
    return _picture(chart.title, subject, left + _WIDTH + _MARGIN, y, shapes)


def ranges_svg(chart: Ranges, subject: str) -> bytes:
    marks = ticks_over(*chart.bounds, 5)
    left, bottom = _room([row.label for row in chart.rows]), _TOP + _ROW * len(chart.rows)

    def across(value: float) -> float:
        return left + _WIDTH * (value - marks[0]) / (marks[-1] - marks[0])

    right = left + _WIDTH
    shapes = [
        *_scale(marks, list(map(across, marks)), left, bottom, chart.unit),
        _text("games", right + 100, _TOP - 4, "end"),
    ]
    if chart.mark is not None:
        x = across(chart.mark)
        shapes.append(tag("line", x1=x, y1=_TOP, x2=x, y2=bottom, stroke=_MUTED, stroke_dasharray="3 3"))
    for place, row in enumerate(chart.rows):
        y = _TOP + _ROW * (place + 0.5)
        shapes += [
            _text(elided(row.label, _LONGEST), left - 8, y + 4, "end", _INK),
            _line(across(row.low), y, across(row.high), y, _COLOURS[0], 2),
            tag("circle", cx=across(row.value), cy=y, r=3.5, fill=_COLOURS[0]),
            _text(f"{row.value:.2f}", right + 46, y + 4, "end", _INK),
            _text(f"{row.games:,}", right + 100, y + 4, "end"),
        ]
    return _picture(chart.title, subject, right + 100, bottom + 32, shapes)


def payoffs_svg(payoffs: Payoffs, subject: str) -> bytes:
    """Columns carry the rows' numbers, since names would not fit."""
    scores, games = payoffs.matrix()
    labels = [f"{elided(name, _LONGEST)}  {place}" for place, name in enumerate(payoffs.names, 1)]
    left, top, shapes = _room(labels), _TOP + 10, []
    for row, label in enumerate(labels):
        y = top + _CELL * row
        shapes += [
            _text(label, left - 8, y + 22, "end", _INK),
            _text(str(row + 1), left + _CELL * (row + 0.5), top - 6, "middle"),
        ]
        for column in np.flatnonzero(games[row]).tolist():
            x, score = left + _CELL * column, scores[row, column]
            fill = {
                "fill": _COLOURS[int(score < 0.5)],
                "fill_opacity": f"{0.05 + 1.3 * abs(score - 0.5):.2f}",
            }
            shapes += [
                tag("rect", x=x, y=y, width=_CELL - 1, height=_CELL - 1, **fill),
                _text(f"{score:.2f}", x + _CELL / 2, y + 16, "middle", _INK),
                tag("g", _text(str(games[row, column]), x + _CELL / 2, y + 29, "middle", _INK), font_size=9),
            ]
    side = _CELL * len(labels)
    return _picture("Each row's score, and its games", subject, left + side, top + side, shapes)


def _room(labels: Sequence[str]) -> int:
    """Where a plot begins that has those labels to its left."""
    return _MARGIN + 14 + _LETTER * max(cell_len(printable(elided(each, _LONGEST + 4))) for each in labels)


def _scale(
    values: Sequence[float], places: Sequence[float], left: int, bottom: int, unit: str
) -> Iterator[Markup]:
    for label, x in zip(tick_labels(values), places, strict=True):
        yield _line(x, _TOP, x, bottom)
        yield _text(label, x, bottom + 15, "middle")
    yield _text(unit, left + _WIDTH / 2, bottom + 31, "middle")


def _line(x1: float, y1: float, x2: float, y2: float, colour: str = _GRID, width: float = 1) -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=width)


def _text(text: str, x: float, y: float, anchor: str = "start", colour: str = _MUTED) -> Markup:
    """XML allows no control characters, so any in a name are spelled out."""
    return tag("text", printable(text), x=x, y=y, text_anchor=anchor, fill=colour)


def _picture(title: str, subject: str, right: int, bottom: int, shapes: Sequence[Markup]) -> bytes:
    width = max(right, _MARGIN + _LETTER * max(len(title), cell_len(printable(subject)))) + _MARGIN
    height = bottom + _MARGIN
    picture = tag(
        "svg",
        tag("rect", width=width, height=height, fill="#fff"),
        tag("g", _text(title, _MARGIN, 20, colour=_INK), font_weight="bold"),
        _text(subject, _MARGIN, 36),
        shapes,
        xmlns="http://www.w3.org/2000/svg",
        class_="openra-league",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family="Helvetica, Arial, sans-serif",
        font_size=12,
    )
    return f"{picture}\n".encode()
