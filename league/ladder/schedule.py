"""Choosing a ladder's next round."""

from collections.abc import Sequence

import numpy as np

from ...evaluation.ratings.adaptive import choose_pairs, round_size
from ...evaluation.ratings.scores import Scores

NEWCOMER_GAMES = 20
"""While a version has fewer games than this, every pair has such a newcomer."""
SETTLED_GAMES = 1000
"""A run that has no number of games rests once every version has this many."""


def games_by_player(scores: Scores) -> dict[str, int]:
    counts = sum(np.bincount(side, minlength=len(scores.names)) for side in (scores.a, scores.b))
    return dict(zip(scores.names, np.asarray(counts).tolist(), strict=True))


def next_pairs(scores: Scores, among: Sequence[str], games: int | None, room: int) -> list[tuple[str, str]]:
    """The pairs of the next round. `games` are left to play, and `room` pairs keep the workers busy."""
    had = games_by_player(scores)
    count = max(round_size(scores, len(among)), room)
    if games is not None:
        count = min(count, (games + 1) // 2)
    for enough in (NEWCOMER_GAMES, *[SETTLED_GAMES] * (games is None)):
        if lacking := {name: enough - had.get(name, 0) for name in among if had.get(name, 0) < enough}:
            count = min(count, (sum(lacking.values()) + 1) // 2)
            return choose_pairs(scores, count, among, involving=lacking)
    return [] if games is None else choose_pairs(scores, count, among)
