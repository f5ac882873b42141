"""Mean curves of income, army and expansions, in wins and in losses."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ...bridge.arrays import Array
from ...envs.course import CREDITS, FIRST_PERIOD, SAMPLES
from ..intervals import CONFIDENCE
from .endings import MINUTE
from .sides import Side

FEWEST_GAMES, SMALLEST_SHARE = 3, 0.25
"""A curve ends when fewer of its games than either of these are still running."""


@dataclass(frozen=True, eq=False)
class Curve:
    """A mean over the games that were still running at each time, and half of its 95% interval."""

    minutes: Array
    mean: Array
    margin: Array
    games: Array


def mean_curves(side: Side) -> dict[str, dict[str, Curve]]:
    """By `income` (credits a minute), `army` (credits) or `expansions`, and then by whose and in which games.

    Those are the player's in its `wins` and `losses`, and those of its `opponents_in_losses`.
    """
    curves: dict[str, dict[str, Curve]] = {"income": {}, "army": {}, "expansions": {}}
    groups = {"wins": (side, 1), "losses": (side, 0), "opponents_in_losses": (side.other, 1)}
    for result, (whose, score) in groups.items():
        games = np.flatnonzero(side.whole & (whose.scores == score))
        if len(games) < FEWEST_GAMES:
            continue
        period = side.courses["period"][games, None].astype(np.int64)
        # The last sample is the end of the game, which lies between two regular times.
        ends = (side.courses["last"][games, None] - 1.0) * period
        end = np.sort(ends[:, 0])[-max(FEWEST_GAMES, int(SMALLEST_SHARE * len(games)))]
        if end <= 0:
            continue
        step = FIRST_PERIOD * int(np.ceil(end / FIRST_PERIOD / (SAMPLES - 1)))
        ticks = np.arange(0, end + 1, step)
        sampled = (whose.sampled(field)[games] for field in ("earned", "army", "expansions"))
        earned, army, expansions = (_at(each, ticks / period) for each in sampled)
        income = np.diff(earned, prepend=0) * CREDITS * MINUTE / step
        for name, values in zip(curves, (income, army * CREDITS, expansions), strict=True):
            curves[name][result] = _mean(ticks, values, ticks <= ends)
    return curves


def _at(samples: Array, places: Array) -> Array:
    """Each game's samples, interpolated at its `places`."""
    below = np.minimum(places.astype(np.int64), SAMPLES - 2)
    low, high = (np.take_along_axis(samples, below + each, 1) for each in (0, 1))
    values: Array = low + (high - low) * (places - below)
    return values


def _mean(ticks: Array, values: Array, running: Array) -> Curve:
    games = running.sum(0)
    error = values.std(0, ddof=1, where=running) / np.sqrt(games)
    margin = stdtrit(games - 1, (1 + CONFIDENCE) / 2) * error
    return Curve(ticks / MINUTE, values.mean(0, where=running), margin, games)
