"""Portable Game Notation, as chess tournament managers write it. Only the players and the result are read."""

import io
import re
from collections.abc import Iterator

from ...bridge.errors import InputError
from . import cells
from .games import Games

_TAG = re.compile(r'\[\s*(\w+)\s+"(.*?)(?<!\\)((?:\\\\)*)"\s*\]')
_PLAYER = re.compile(r'^\s*(\[.*\])?\s*\[\s*(White|Black)\s+"', re.MULTILINE | re.IGNORECASE)
_ENDINGS = ("1-0", "0-1", "1/2-1/2", "*")


def is_pgn(text: str) -> bool:
    return bool(_PLAYER.search(text, 0, 100_000))


def read_pgn(text: str, games: Games) -> None:
    games.how = "PGN, with White as A"
    for line, tags, ending in _records(text):
        try:
            white, black = (cells.name(tags.get(colour, "")) for colour in ("white", "black"))
            result = tags.get("result", ending).strip()
            score = cells.UNFINISHED if result in ("", "?") else cells.plain_result(result)
            if score is None:
                raise ValueError(
                    f"cannot read the result {result[:40]!r}; it is one of {', '.join(_ENDINGS)}"
                )
            if ending not in ("", "*") and cells.plain_result(ending) != score:
                raise ValueError(f"the game's Result is {result!r}, but its moves end in {ending}")
        except ValueError as error:
            raise InputError(f"{games.path}, line {line}: {error}") from None
        if "?" in (white, black):
            games.leave_out("game(s) of an unknown player", line)
        else:
            games.add(line, white, black, score)


def _records(text: str) -> Iterator[tuple[int, dict[str, str], str]]:
    """Each game's first line, its tags, and the result with which its moves end, if they do."""
    start, moves = 0, ""
    tags: dict[str, str] = {}
    for number, line in enumerate(io.StringIO(text), 1):
        line = line.strip()
        if not _TAG.match(line):
            moves = line if line and line[0] not in "%;" else moves
            continue
        for tag, value, backslashes in _TAG.findall(line):
            if tags and (moves or (tag.lower() in tags and tag.lower() in ("event", "white", "black"))):
                yield start, tags, _ending(moves)
                tags = {}
            start, moves = start if tags else number, ""
            tags[tag.lower()] = re.sub(r'\\(["\\])', r"\1", value + backslashes)
    yield start, tags, _ending(moves)


def _ending(moves: str) -> str:
    return next((word for word in moves.partition(";")[0].split()[-1:] if word in _ENDINGS), "")
