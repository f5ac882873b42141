"""When each game was decided, and the kind of each loss."""

import numpy as np

from ...bridge.arrays import Array
from ...bridge.engine import TICKS_PER_SECOND
from ...envs.course import SAMPLES
from .sides import Side

MINUTE = 60 * TICKS_PER_SECOND
DECISIVE_LEAD = 1.25
"""A game is decided once the winner owns this many times as much as the loser, and does so until the end."""
EARLY = 6 * MINUTE
RUN_UP = 2 * MINUTE
"""The losses of this long before a game was decided tell where the deciding fights were."""
HOARD = 0.3
"""A share of all that a side owns."""
LOSS_KINDS = {
    "early attack": "It lost fights at its own base within the first six minutes.",
    "starved": "It fell behind in income more than in the fighting.",
    "army thrown away": "It lost the deciding fights while its army was out in the field.",
    "money unspent": "It was beaten at its own base, with much of its wealth still in cash.",
    "overrun": "It lost fights at its own base after the first six minutes.",
    "forfeit": "It crashed, overran the clock or chose an illegal action.",
}


def decided_ticks(side: Side) -> Array:
    """When each game was decided. It is NaN for a game that nobody won, or that is not `whole`."""
    ticks = np.minimum(_deciding_sample(side) * side.courses["period"], side.ticks)
    return np.where(side.whole & (side.scores != 0.5), ticks, np.nan)


def loss_kinds(side: Side) -> list[str | None]:
    """A key of LOSS_KINDS for each loss, where it is known, and None for the other games.

    What a side owns is what it began with and earned, less what it lost. So the winner's lead has two parts,
    income and fighting, and the larger one at the time of the decision names the kind.
    """
    games, period = np.arange(len(side.games)), np.maximum(side.courses["period"], 1)
    then = _deciding_sample(side)
    before = np.maximum(then - np.maximum(RUN_UP // period, 1), 0)
    earned, lost, away, cash = map(side.sampled, ("earned", "lost", "lost_away", "cash"))
    income, fighting = side.other.sampled("earned") - earned, lost - side.other.sampled("lost")
    lately, lately_away = (each[games, then] - each[games, before] for each in (lost, away))
    kinds = {
        "forfeit": np.array([any(game.forfeits) for game in side.games], np.bool_),
        "": ~side.whole,
        "starved": (income > np.maximum(fighting, 0))[games, then],
        "army thrown away": 2 * lately_away > lately,
        "early attack": np.minimum(then * period, side.ticks) <= EARLY,
        "money unspent": (cash > HOARD * _assets(side))[games, then],
    }
    named = np.select([side.scores > 0, *kinds.values()], ["", *kinds], "overrun")
    return [kind or None for kind in named.tolist()]


def _assets(side: Side) -> Array:
    assets: Array = side.sampled("worth") + side.sampled("cash")
    return assets


def _deciding_sample(side: Side) -> Array:
    own, other, won = _assets(side), _assets(side.other), side.scores[:, None] == 1
    winner, loser = np.where(won, own, other), np.where(won, other, own)
    samples, last = np.arange(SAMPLES), side.courses["last"].astype(np.int64)
    still_open = (winner < DECISIVE_LEAD * loser) & (samples <= last[:, None])
    deciding: Array = np.minimum((still_open * (samples + 1)).max(1), last)
    return deciding
