"""Findings: the levels of factors at which a player's score differs by more than noise can explain."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ...bridge.arrays import Array
from .factors import FACTORS, KINDS_OF_MAP, Levels
from .sides import Side
from .significance import level_p_values, sign_flip_p

RISK = 0.05
"""The accepted probability of any false finding."""
_FOR_THE_TOTAL = 0.2
"""The share of the risk that goes to asking whether the total score is even."""
FEWEST_GAMES = 6
"""A level is tested only if it has this many games, and the other levels have as many."""
FEWEST_MAPS = 3
"""A kind of map is tested only if it has this many maps, and the other kinds have as many."""
MOST_FINDINGS, MOST_OF_A_FACTOR = 5, 2
_CHOSEN_IN_PLAY = ("opponent", "opening", "opponent_opening")
"""These may only follow from another factor, so they are stated last."""


@dataclass(frozen=True)
class Finding:
    factor: str
    level: str
    text: str
    score: float
    games: int
    other_score: float
    """The score at all the other levels."""
    other_games: int
    shared: bool
    """Whether the opponents may do just the same, so that it tells of the game and not of the player."""
    game: int
    """The index of a game that shows it."""


@dataclass(frozen=True)
class _Test:
    factor: str
    level: str
    weak: bool
    p: float
    limit: float
    """Its share of the risk, by Bonferroni's rule: first among the factors, and then among their levels."""


def find(
    side: Side, levels: Mapping[str, Levels], risk: float, example: Callable[[Array, bool], int]
) -> list[Finding]:
    """The findings, the clearest weakness first. `example` picks a bad or a good one from a mask of games.

    Each further finding must also hold without the games of those before it, so one cause is stated once.
    """
    rest, findings, stated = np.ones(len(side.games), np.bool_), list[Finding](), Counter[str]()
    clear = holding = [test for test in _tests(side, levels, rest, risk) if test.p <= test.limit]
    uneven = bool(clear) and sign_flip_p(side.scores - 0.5, side.pairs) <= risk * _FOR_THE_TOTAL
    while holding and len(findings) < MOST_FINDINGS:
        best = min(holding, key=lambda test: (test.factor in _CHOSEN_IN_PLAY, not test.weak, test.p))
        best = next(test for test in clear if _same(test, best))
        inside, known = levels[best.factor].has(best.level), levels[best.factor].codes >= 0
        own, other = side.scores[inside], side.scores[known & ~inside]
        numbers = float(own.mean()), len(own), float(other.mean()), len(other)
        shared = not (uneven or _is_its_own(side, best, inside))
        text = _sentence(best, levels[best.factor], numbers[0], numbers[2])
        findings.append(Finding(best.factor, best.level, text, *numbers, shared, example(inside, best.weak)))
        rest, stated[best.factor] = rest & ~inside, stated[best.factor] + 1
        holding = [
            test
            for test in _tests(side, levels, rest, risk)
            if test.p <= test.limit and stated[test.factor] < MOST_OF_A_FACTOR
            if any(_same(test, each) for each in clear)
        ]
    return findings


def _same(test: _Test, other: _Test) -> bool:
    return (test.factor, test.level, test.weak) == (other.factor, other.level, other.weak)


def _tests(side: Side, levels: Mapping[str, Levels], games: Array, risk: float) -> Iterator[_Test]:
    """A test of each level that has enough of those `games`."""
    testable = {factor: _testable(factor, levels, games, side.scores) for factor in levels}
    testable = {factor: codes for factor, codes in testable.items() if len(codes)}
    for factor, codes in testable.items():
        known = games & (levels[factor].codes >= 0)
        members, scores = codes[:, None] == levels[factor].codes[known], side.scores[known]
        limit = risk * (1 - _FOR_THE_TOTAL) / len(testable) / len(codes)
        weak = members @ scores < members.sum(1) * scores.mean()
        p_values = level_p_values(members, scores, side.pairs[known])
        for code, below, p in zip(codes.tolist(), weak.tolist(), p_values.tolist(), strict=True):
            yield _Test(factor, levels[factor].names[code], below, p, limit)


def _testable(factor: str, levels: Mapping[str, Levels], games: Array, scores: Array) -> Array:
    """The codes of the levels to test. Of two levels only the weaker is, since one is the other's rest."""
    known = games & (levels[factor].codes >= 0)
    codes = levels[factor].codes[known]
    counts = np.bincount(codes)
    enough = np.minimum(counts, len(codes) - counts) >= FEWEST_GAMES
    if factor in KINDS_OF_MAP:
        maps = np.bincount(
            codes[np.unique(levels["map"].codes[known], return_index=True)[1]], minlength=len(counts)
        )
        enough &= np.minimum(maps, maps.sum() - maps) >= FEWEST_MAPS
    chosen = np.flatnonzero(enough)
    if len(chosen) == np.count_nonzero(counts) == 2:
        return chosen[[np.argmin(np.bincount(codes, scores[known])[chosen] / counts[chosen])]]
    return chosen


def _is_its_own(side: Side, test: _Test, inside: Array) -> bool:
    """Whether the player clearly does otherwise at that level than its opponents do at the same level.

    A faction, a seat or an opening may be worse for anyone. Swapping the players' names in a pair changes the
    sign of this statistic, so for equal players it is noise. A map is the same for both, and needs no test.
    """
    if test.factor in ("map", *KINDS_OF_MAP):
        return True
    theirs = FACTORS[test.factor].levels(side.other).has(test.level)
    either = inside.astype(np.int64) + theirs
    return sign_flip_p((side.scores - 0.5) * (either - either.mean()), side.pairs) <= test.limit


def _sentence(test: _Test, levels: Levels, score: float, other_score: float) -> str:
    factor, others = FACTORS[test.factor], [name for name in levels.names if name != test.level]
    where, elsewhere = (
        factor.phrase(test.level),
        factor.phrase(others[0]) if len(others) == 1 else factor.rest,
    )
    return f"{where[0].upper()}{where[1:]} it scores {score:.2f}, against {other_score:.2f} {elsewhere}."
