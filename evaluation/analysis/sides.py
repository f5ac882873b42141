"""Games as arrays, seen from one side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...bridge.arrays import Array
from ...envs.course import read_courses
from ..logged import Logged


@dataclass(frozen=True, eq=False)
class Side:
    """One player's side of games that all have a result. Each array has a row for each game."""

    games: Sequence[Logged]
    seats: Array
    scores: Array
    pairs: Array
    """The two games of a pair have the same number."""
    courses: Array
    whole: Array
    """Whether the game has a Course, and no forfeit cut it short."""

    @classmethod
    def of(cls, games: Sequence[Logged], seats: Sequence[int]) -> Self:
        seen, numbers, pairs = Counter[object](), dict[object, int](), []
        for game, seat in zip(games, seats, strict=True):
            key = game.names[1 - seat], game.game.map, game.game.seed
            pairs.append(numbers.setdefault((key, seen[key] // 2), len(numbers)))
            seen[key] += 1
        score_of = {outcome: outcome.score for outcome in {game.outcome for game in games}}
        own, first = np.array(seats, np.int64), np.array([score_of[game.outcome] for game in games], float)
        courses = read_courses(game.course for game in games)
        whole = (courses["period"] > 0) & np.array([not any(game.forfeits) for game in games], np.bool_)
        return cls(games, own, np.abs(own - first), np.array(pairs, np.int64), courses, whole)

    @cached_property
    def other(self) -> Self:
        """The same games, seen by the opponents."""
        return replace(self, seats=1 - self.seats, scores=1 - self.scores)

    @cached_property
    def ticks(self) -> Array:
        return np.array([game.ticks for game in self.games], np.int64)

    def own(self, field: str) -> Array:
        """This side's value for a field of the Course."""
        values: Array = self.courses[field][np.arange(len(self.seats)), self.seats]
        return values

    def sampled(self, field: str) -> Array:
        """[game, sample]: this side's values for a field of the Course's samples."""
        values: Array = self.courses["samples"][field][np.arange(len(self.seats)), :, self.seats]
        return values.astype(np.int32)
