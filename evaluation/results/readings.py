"""The ways in which a table's rows can stand for games, such as by A's result or by the winner's name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial

from . import cells
from .columns import Roles, key, side_words

Outcomes = Sequence[tuple[float, int]]
"""A's scores in one row, each with its number of games."""
_Scorer = Callable[[Sequence[str], str, str], float]
"""A's score, from a row and its two players."""


@dataclass(frozen=True)
class Reading:
    roles: Roles
    outcomes: Callable[[Sequence[str], str, str], Outcomes]
    """Gives the outcomes, from a row and its two players."""
    how: str
    """Describes this reading to the user."""
    decisive: bool = False
    """If it fits every row, no other reading is tried."""

    @property
    def players(self) -> tuple[int, int]:
        first, second = ("winner", "loser") if "loser" in self.roles else ("a", "b")
        return self.roles[first], self.roles[second]


def readings(header: Sequence[str], roles: Roles, stated: Mapping[str, str]) -> Iterator[Reading]:
    """Each way to read these columns. `stated` holds the roles that the user or the standard header fixed."""
    title, count = {role: header[column] for role, column in roles.items()}, cache(cells.count)
    if "wins" in roles:
        tallies = {"wins": 1.0, "draws": 0.5, "losses": 0.0}
        counted = [(score, roles[role]) for role, score in tallies.items() if role in roles]
        meanings = ", ".join(f"{role} in {title[role]!r}" for role in tallies if role in roles)
        yield Reading(
            roles,
            lambda row, a, b: [(score, count(row[column])) for score, column in counted],
            f"{title['a']!r} against {title['b']!r}, counted from the side of {title['a']!r}: {meanings}",
        )
        return
    times = roles.get("count")

    def outcomes(scorer: _Scorer) -> Callable[[Sequence[str], str, str], Outcomes]:
        return lambda row, a, b: ((scorer(row, a, b), 1 if times is None else count(row[times])),)

    for own_roles, scorer, how in _scorers(title, roles, stated):
        how += f", as often as {title['count']!r} says" if "count" in roles else ""
        decisive = "result" in stated and "result" in own_roles
        yield Reading(own_roles, outcomes(scorer), how, decisive)


def _scorers(
    title: Mapping[str, str], roles: Roles, stated: Mapping[str, str]
) -> Iterator[tuple[Roles, _Scorer, str]]:
    if "loser" in roles:
        marks = " or ".join(repr(title[role]) for role in ("draws", "result") if role in roles)
        unless = f", unless {marks} marks a draw" * bool(marks)
        yield roles, partial(_winner_and_loser, roles), f"{title['winner']!r} beat {title['loser']!r}{unless}"
        return
    if "score_a" in roles:
        first, second, higher = roles["score_a"], roles["score_b"], lru_cache(100_000)(cells.higher_score)
        how = f"{title['a']!r} against {title['b']!r}, won by the higher of {title['score_a']!r} and "
        yield roles, lambda row, a, b: higher(row[first], row[second]), how + repr(title["score_b"])
        return
    role = "result" if "result" in roles else "winner"
    column, met = roles[role], f"{title['a']!r} against {title['b']!r}, with {title[role]!r} as"
    if role == "result":
        score = cache(cells.score)
        yield roles, lambda row, a, b: score(row[column]), f"{met} the score of {title['a']!r}"
    words = side_words(key(title["a"]), key(title["b"]))
    if "a" in stated and (words.get("a", 1), words.get("b", 0)) == (1, 0):
        words |= {"a": 1.0, "b": 0.0}
    side, named = cache(partial(cells.side, words)), cache(cells.named_winner)
    as_winner = {"winner" if each == role else each: index for each, index in roles.items()}
    yield as_winner, lambda row, a, b: named(row[column], a, b), f"{met} the winner's name"
    yield as_winner, lambda row, a, b: side(row[column]), f"{met} the side that won"


def _winner_and_loser(roles: Roles, row: Sequence[str], winner: str, loser: str) -> float:
    if word := next((each for each in (winner, loser) if each.lower() in ("draw", "tie")), None):
        raise ValueError(
            f"{word!r} stands for a player; name both players, and mark draws in a column `draw`"
        )
    if "draws" in roles and cells.flag(row[roles["draws"]]):
        return 0.5
    return 0.5 if "result" in roles and cells.plain_result(row[roles["result"]]) == 0.5 else 1.0
