"""What the charts of an Analysis show. Pages and SVG files are both drawn from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from ...evaluation.analysis import Analysis
from ...evaluation.analysis.factors import FACTORS
from ...evaluation.ratings.leaderboard import Leaderboard
from .charts import POSITIVE, SHARE, Bounds, Series

CURVES = {
    "income": "Income, credits a minute",
    "army": "Army, credits",
    "expansions": "Expansions",
    "decided": "Share of games decided",
}
MOST_ROWS = 12
"""A factor with more levels than this is sorted by score, and shows only its weakest at first."""
_COLOURS = {"wins": 0, "losses": 1, "opponents_in_losses": 9}
_NAMES = {"wins": "in wins", "losses": "in losses", "opponents_in_losses": "its opponent, in those losses"}


@dataclass(frozen=True)
class Lines:
    """Curves over a game's minutes."""

    title: str
    series: Sequence[Series]
    bounds: Bounds = POSITIVE


class Range(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    games: int


@dataclass(frozen=True)
class Ranges:
    """Estimates with their intervals, on one scale."""

    title: str
    rows: Sequence[Range]
    unit: str
    bounds: Bounds = SHARE
    mark: float | None = None
    """A value that gets a dashed line."""


def curves(found: Analysis) -> dict[str, Lines]:
    """By the keys of CURVES. A chart for which there are too few games is left out."""
    charts = {}
    for name, by_result in found.curves.items():
        series = []
        for result, each in by_result.items():
            band = np.maximum(each.mean - each.margin, 0), each.mean + each.margin
            series.append(Series(_NAMES[result], each.minutes, each.mean, band, colour=_COLOURS[result]))
        charts[name] = Lines(CURVES[name], series)
    series = []
    for result, minutes in found.decided_by_result.items():
        times, counts = np.unique(minutes, return_counts=True)
        shares = np.append(0, counts.cumsum() / len(minutes))
        steps = np.append(0, times.repeat(2)), shares.repeat(2)[:-1]
        series.append(Series(f"of its {result}", *steps, colour=_COLOURS[result]))
    charts["decided"] = Lines(CURVES["decided"], series, SHARE)
    return {name: chart for name, chart in charts.items() if chart.series}


def breakdowns(found: Analysis) -> dict[str, Ranges]:
    """By factor. One that never varied is left out, except for the openings, whose names say something."""
    charts = {}
    for factor, levels in found.breakdowns.items():
        rows = [
            Range(PurePath(level).name if factor == "map" else level, each.score, *each.interval, each.games)
            for level, each in levels.items()
        ]
        if len(rows) > MOST_ROWS:
            rows.sort(key=lambda row: (row.value, -row.games))
        if len(rows) > (not factor.endswith("opening")):
            mean = float(found.side.scores.mean())
            unit = "score and 95% interval; dashed: all games"
            charts[factor] = Ranges(FACTORS[factor].title, rows, unit, mark=mean)
    return charts


def loss_shares(found: Analysis) -> Ranges:
    rows = [
        Range(kind, each.score, *each.interval, found.loss_kinds[kind])
        for kind, each in found.loss_shares.items()
    ]
    return Ranges("Kinds of loss", rows, "share of its losses, with its 95% interval")


def ratings(board: Leaderboard, count: int) -> Ranges:
    """The best `count` players."""
    rows = [
        Range(
            each.name + f" (group {each.group})" * (board.groups > 1),
            *(each.mu, each.mu - 2 * each.sigma, each.mu + 2 * each.sigma, each.games),
        )
        for each in board.players[:count]
    ]
    return Ranges("Ratings", rows, "μ ± 2σ", (min(row.low for row in rows), max(row.high for row in rows)))
