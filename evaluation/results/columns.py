"""Which column of a results table holds what: as the user says, or by the usual headers."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ...bridge.errors import InputError, unknown
from .cells import letters

ROLES = (
    "a",
    "b",
    "result",
    "score_a",
    "score_b",
    "winner",
    "loser",
    "wins",
    "draws",
    "losses",
    "count",
    "engine",
)
OWN = {"a": "player_a", "b": "player_b", "result": "result"}
"""The header that the manual asks for."""
Roles = dict[str, int]
"""The index of each role's column."""

_STEMS = ("player", "p", "bot", "agent", "model", "team", "side", "name", "engine", "competitor")
_SIDES = (
    *((stem + a, stem + b) for stem in _STEMS for a, b in ("ab", "12", "01", ("one", "two"))),
    *(
        (a + stem, b + stem)
        for stem in ("", "player", "team", "name")
        for a, b in (("white", "black"), ("left", "right"), ("home", "away"), ("first", "second"))
    ),
    *((stem, "opponent") for stem in ("player", "bot", "agent", "team", "name")),
    ("home", "visitor"),
    ("hometeam", "visitorteam"),
    ("a", "b"),
)
_USUAL = {
    "result": ("result", "outcome", "score", "scorea", "ascore", "resulta"),
    "winner": ("winner", "winnername", "winnerid", "victor", "wonby"),
    "loser": ("loser", "losername", "loserid"),
    "wins": ("wins", "win", "won", "w"),
    "draws": ("draws", "draw", "drawn", "d", "ties", "tie", "tied", "isdraw", "winnertie"),
    "losses": ("losses", "loss", "lost", "l"),
    "count": ("count",),
    "engine": ("engine",),
}
_PERHAPS_COUNTS = ("games", "n", "times", "weight", "wins")
"""A column with one of these headers may or may not count the row's games, so both readings are tried."""
_POINTS = ("score", "goals", "points", "pts")
_SCORE_PAIRS = {
    "home": (("fthg", "ftag"), ("hg", "ag")),
    "opponent": (
        *((word, other + word) for word in _POINTS for other in ("opponent", "opp")),
        *((f"{word}for", f"{word}against") for word in _POINTS),
        ("gf", "ga"),
    ),
}
"""More headers for the two scores, for tables in which one side has this name."""


def parse_columns(columns: Mapping[str, str] | str | None) -> dict[str, str]:
    """Headers by role, from a mapping or from a text like `a=Home,b=Away,result=Points`."""
    if isinstance(columns, str):
        pairs: list[tuple[str, str]] = []
        for part in columns.split(","):
            role, equals, header = part.partition("=")
            if equals:
                pairs.append((role, header))
            elif pairs:  # a header that holds a comma
                pairs[-1] = pairs[-1][0], f"{pairs[-1][1]},{part}"
            else:
                raise InputError(f"cannot read the columns {columns!r}; write a=NAME,b=NAME,result=NAME")
    else:
        pairs = list((columns or {}).items())
    named: dict[str, str] = {}
    for given, header in pairs:
        if (role := given.strip().lower().removeprefix("player_")) not in ROLES:
            raise unknown("kind of column", given.strip(), ROLES)
        if not isinstance(header, str) or not header.strip() or role in named:
            raise InputError(f"the columns need one header for {role}, as in {role}=NAME")
        if key(header) in map(key, named.values()):
            raise InputError(f"the column {header.strip()} cannot have two meanings")
        named[role] = header.strip()
    return named


def key(header: str) -> str:
    """The form in which headers are compared: their letters, or all of a header such as `+` that has none."""
    return letters(header) or header.strip()


def side_words(a: str, b: str) -> dict[str, float]:
    """A's score for each word that names a side: under `home_team` and `away_team`, also `home` and `h`."""
    spellings = [(a, b)]
    a, b = (
        re.sub(f"^({'|'.join(_STEMS)})(?=([ab012]|one|two)$)|(?<=.)(player|team|name)$", "", each)
        for each in (a, b)
    )
    if a != b:
        spellings += [(a, b), (f"player{a}", f"player{b}")] + [(a[0], b[0])] * (a[0] != b[0] and a != "one")
    return {word: float(word == pair[0]) for pair in spellings for word in pair}


def arrangements(header: Sequence[str], named: Mapping[str, str]) -> list[Roles]:
    """Every way in which the columns could make up a results table. `header` holds their keys."""
    if any(key(name) not in header for name in named.values()):
        return []
    given = {role: header.index(key(name)) for role, name in named.items()}
    free = {name: index for index, name in reversed(list(enumerate(header))) if index not in given.values()}

    def choices(role: str, *more: str) -> list[int]:
        if role in given:
            return [given[role]]
        return [free[name] for name in dict.fromkeys((*_USUAL[role], *more)) if name in free]

    found: list[Roles] = []
    by_scores: list[Roles] = []
    for sides in _pairs(("a", "b"), _SIDES, header, given, free):
        words = side_words(header[sides["a"]], header[sides["b"]])
        scores = _pairs(("score_a", "score_b"), _score_headers(words), header, given, free)
        by_scores += [sides | pair for pair in scores]
        # Beside `score_b`, a `score_a` of 1 is one goal and not a win.
        goals = {column for pair in scores for column in pair.values()} - {*given.values()}
        for role in ("result", "winner"):
            found += [sides | {role: column} for column in choices(role) if column not in goals]
        found += [
            sides | {"wins": wins, "losses": losses}
            for wins in choices("wins", *_wins_of(words, 1))
            for losses in choices("losses", *_wins_of(words, 0))
        ]
    if not found or "loser" in given:
        found = [
            {"winner": first, "loser": second} for first in choices("winner") for second in choices("loser")
        ]
        # Such a table can mark its draws only in a column of their own.
        found = [roles | {"result": column} for roles in found for column in choices("result")] or found
    found += by_scores

    for role, applies in (
        ("draws", {"wins", "loser"}),
        ("count", {"result", "winner", "score_a"}),
        ("engine", {*ROLES}),
    ):
        found = [
            extended
            for roles in found
            for extended in [roles | {role: column} for column in choices(role) if applies & roles.keys()]
            or [roles]
        ]
    if not named:
        found += [
            roles | {"count": free[name]}
            for roles in found
            for name in _PERHAPS_COUNTS
            if name in free and not {"wins", "count"} & roles.keys()
        ]
    return [roles for roles in found if given.keys() <= roles.keys()]


def own_arrangement(header: Sequence[str]) -> Roles | None:
    """The columns of player_a, player_b and result, if all are there. No other reading is then tried."""
    names = {role: key(name) for role, name in OWN.items()}
    if not all(name in header for name in names.values()):
        return None
    return {
        role: header.index(name) for role, name in (names | {"engine": "engine"}).items() if name in header
    }


def _pairs(
    roles: tuple[str, str],
    usual: Iterable[tuple[str, str]],
    header: Sequence[str],
    given: Roles,
    free: Mapping[str, int],
) -> list[Roles]:
    """The columns for two roles that go together: those `given`, or else each `usual` pair in the header."""
    first, second = roles
    if first in given and second in given:
        return [{role: given[role] for role in roles}]
    pairs = [
        {first: given.get(first, free.get(a, -1)), second: given.get(second, free.get(b, -1))}
        for a, b in usual
        if a in header and b in header
    ]
    return [pair for pair in pairs if min(pair.values()) >= 0]


def _score_headers(words: Mapping[str, float]) -> list[tuple[str, str]]:
    """Pairs such as `home_score` and `away_score`, or `goals_1` and `goals_2`."""
    sides = [(a, b) for a in words for b in words if words[a] > words[b]]
    return [
        *((a + points, b + points) for a, b in sides for points in _POINTS),
        *((points + a, points + b) for a, b in sides for points in _POINTS),
        *(pair for word in words for pair in _SCORE_PAIRS.get(word, ())),
    ]


def _wins_of(words: Mapping[str, float], score: float) -> list[str]:
    """Headers such as `wins_a`, `white_wins` and `winner_model_a`."""
    own = [word for word, value in words.items() if value == score]
    return [form for word in own for wins in ("wins", "won", "winner") for form in (wins + word, word + wins)]
