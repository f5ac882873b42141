"""Reading a table's rows as games, in the one way that fits them all."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from ...bridge.errors import InputError
from . import cells
from .columns import OWN, Roles, key
from .delimited import Table
from .games import Games
from .readings import Reading, readings

_TOTALS = re.compile(r"(grand|sub)?totals?|sum|overall|average|mean")
_NOBODY = ("", "-", "all")


class _BadRow(InputError):
    def __init__(self, table: Table, line: int, cause: ValueError) -> None:
        super().__init__(f"{table.path}, line {line}: {cause}")
        self.line = line


def read_rows(table: Table, ways: list[Roles], stated: Mapping[str, str], new: Callable[[], Games]) -> Games:
    """Tries each of the `ways` to read the columns. Those that fit every row must agree.

    `stated` holds the roles that the user or the standard header fixed.
    """
    fitting: list[tuple[Reading, Games]] = []
    failures: list[_BadRow] = []
    for reading in (each for roles in ways for each in readings(table.header, roles, stated)):
        if "score_a" in reading.roles and fitting and "score_a" not in fitting[0][0].roles:
            break  # A column that says who won overrules the scores, as after a shoot-out or a forfeit.
        try:
            fitting.append((reading, _read(table, reading, new())))
        except _BadRow as failure:
            failures.append(failure)
            continue
        if reading.decisive:
            break
    if not fitting:
        # The reading that got furthest is the one that was meant.
        advice = f"\nIf the columns ({', '.join(table.header)}) mean something else, say so with --columns"
        raise InputError(str(max(failures, key=lambda each: each.line)) + advice * (not stated))
    (reading, games), *others = fitting
    for other, other_games in others:
        if not games.same_as(other_games):
            raise _ambiguous(table, reading, other)
    if "wins" in reading.roles and not stated and games.mirrored():
        raise InputError(
            f"{table.path} seems to list each pairing from both sides. Keep one row for each, or, if they "
            f"are different games, count them all with {_option(table, reading)}"
        )
    skipped = [
        name for index, name in enumerate(table.header) if name and index not in reading.roles.values()
    ]
    if stated != OWN or not reading.decisive or "count" in map(key, skipped):
        games.how = reading.how + f"; not used: {', '.join(skipped)}" * bool(skipped)
    return games


def _read(table: Table, reading: Reading, games: Games) -> Games:
    (first, second), engine, width = reading.players, reading.roles.get("engine"), len(table.header)
    names_only, titles = "loser" in reading.roles, (key(table.header[first]), key(table.header[second]))

    @cache
    def plain_name(cell: str) -> str:
        """The player's name, or an empty string if the cell may belong to a header or a row of totals."""
        word = key(cell)
        return "" if word in titles or word in _NOBODY or _TOTALS.fullmatch(word) else cells.name(cell)

    for line, row in table.rows():
        try:
            if len(row) != width:
                row = table.fitted(row)
            a, b = plain_name(row[first]), plain_name(row[second])
            if not (a and b):
                if _is_header(table, row):  # Tables were joined end to end.
                    continue
                if _is_totals((key(row[first]), key(row[second])), row, names_only):
                    games.leave_out("row(s) of totals", line)
                    continue
                a, b = cells.name(row[first]), cells.name(row[second])
            outcomes = reading.outcomes(row, a, b)
        except ValueError as error:
            raise _BadRow(table, line, error) from None
        played_on = "" if engine is None else row[engine].strip().lower()
        for score, count in outcomes:
            games.add(line, a, b, score, count, played_on)
    return games


def _is_header(table: Table, row: Sequence[str]) -> bool:
    keys, header = [key(cell) for cell in row[: len(table.header)]], [key(cell) for cell in table.header]
    if keys != header and sorted(keys) == sorted(header):
        raise ValueError(
            "a second header has the columns in another order; keep that table in a file of its own"
        )
    return keys == header


def _is_totals(players: tuple[str, str], row: Sequence[str], names_only: bool) -> bool:
    """Whether the row sums up others. A player may be called Total, so a row with two players is a game."""
    first, second = players
    if first in _NOBODY and second in _NOBODY:
        return any(_TOTALS.fullmatch(key(cell)) for cell in row)
    if first in _NOBODY or second in _NOBODY or (names_only and second.isdigit()):
        return any(_TOTALS.fullmatch(each) for each in players)
    return False


def _option(table: Table, reading: Reading) -> str:
    text = ",".join(f"{role}={table.header[column]}" for role, column in reading.roles.items())
    return f'--columns "{text}"' if re.search(r"[^\w,=.-]", text) else f"--columns {text}"


def _ambiguous(table: Table, one: Reading, other: Reading) -> InputError:
    start = f"{table.path} can be read in two ways that disagree"
    if one.roles == other.roles:
        return InputError(f"{start}: {one.how}, or {other.how}. Write its results as 1-0, 0-1 or 1/2-1/2")
    ways = "".join(f"\n  {_option(table, each)}  ({each.how})" for each in (one, other))
    return InputError(f"{start}. Choose one:{ways}")
