"""Results files, read as people keep them. docs/results.md describes the forms."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from ...bridge.archives import read_unpacked
from ...bridge.paths import expanded
from ...bridge.text import decode
from ..ratings.scores import Scores
from .columns import OWN, key, own_arrangement, parse_columns
from .delimited import ADVICE, find_table, no_table
from .games import Games
from .names import one_spelling
from .pgn import is_pgn, read_pgn
from .rows import read_rows

MAX_BYTES = 500_000_000
MAX_GAMES = 10_000_000


def read_results(
    path: str | os.PathLike[str],
    engine: str | None = None,
    note: Callable[[str], None] | None = None,
    columns: Mapping[str, str] | str | None = None,
    encoding: str | None = None,
) -> Scores:
    """The games in a table or a PGN file, which may be compressed.

    `columns` gives headers by role, as in `{"a": "Home", "b": "Away", "result": "Points"}`. If the table has
    an `engine` column, only one engine's rows are read: `engine`, or the only one there. `note` is told how
    the file was read, what was left out, and which names were taken as one. `encoding` is for a file that is
    not Unicode, such as one in `cp1252`.
    """
    return read_tables([path], engine, note, columns, encoding)[0]


def read_tables(
    paths: Iterable[str | os.PathLike[str]],
    engine: str | None = None,
    note: Callable[[str], None] | None = None,
    columns: Mapping[str, str] | str | None = None,
    encoding: str | None = None,
) -> list[Scores]:
    """Each file's games, with one spelling for each player.

    `columns` is for the files that have them, and `encoding` for those that are not Unicode.
    """
    named, notes, tables = parse_columns(columns), [], []
    unmatched, matched = [], False
    for path in (expanded(each) for each in paths):
        text = decode(path, read_unpacked(path, MAX_BYTES), ADVICE, encoding)
        new = partial(Games, path, engine, MAX_GAMES)
        if named and (found := find_table(path, text, named)):
            games, matched = read_rows(*found, named, new), True
        else:
            unmatched += [no_table(path, text, named)] if named else []
            games = _read_unaided(path, text, named, new)
        tables.append(games.scores())
        notes += games.notes()
    if unmatched and not matched:
        raise unmatched[0]
    tables = one_spelling(tables, note=notes.append)
    if note:
        for line in notes:
            note(line)
    return tables


def _read_unaided(path: Path, text: str, named: Mapping[str, str], new: Callable[[], Games]) -> Games:
    """Reads a file by its own header or tags, without the columns that the user named."""
    found = find_table(path, text, {})
    if found and own_arrangement([key(cell) for cell in found[0].header]):
        return read_rows(*found, OWN, new)
    if is_pgn(text, has_header=bool(found)):
        read_pgn(text, games := new())
        return games
    if not found:
        raise no_table(path, text, named)
    return read_rows(*found, {}, new)
