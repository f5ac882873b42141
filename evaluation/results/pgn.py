"""Portable Game Notation, in the standard's import format. Only the players and the result are read."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...bridge.errors import InputError
from . import cells
from .games import Games

_ENDINGS = ("1-0", "0-1", "1/2-1/2", "*")
"""The game termination markers."""
_ONCE_A_GAME = frozenset({"event", "white", "black", "result"})
"""Where one of these tags comes again, a new game has begun, even if the last one had no moves."""
_NAME = r"[\w+#=:-]++"
_VALUE = r'(?:[^"\\\n]++|\\.)*+|.*?'
"""The second form is for programs that escape neither quotes nor backslashes."""
_TAG = re.compile(rf'\[\s*+({_NAME})\s*+"({_VALUE})"\s*+\]\s*+')
_NOT_A_TAG = rf'\[(?!\s*+{_NAME}\s*+"(?:{_VALUE})"\s*+\]|\s*+(?i:white|black|result)\b)[^\]\n]*+\]?'
"""Other text in brackets is skipped, unless it is a broken form of a tag that is needed."""
_IGNORED = re.compile(rf"\{{[^}}]*+\}}|;.*+|%(?<![^\n]%).*+|{_NOT_A_TAG}")
"""A comment in braces, a comment to the end of the line, a line that begins with %, or stray brackets."""
_UP_TO_A_TAG = re.compile(rf"(?:[^\[{{;%]++|{_IGNORED.pattern}|%)*+")
_VARIATION = re.compile(r"\([^()]*+\)")
_FIRST_MOVE = re.compile(r"(?<!\S)1\.")
_PLAYER = re.compile(r'\[\s*(White|Black)\s*"', re.IGNORECASE)
_OPENING = re.compile(r"\s*[\[{%;]")


def is_pgn(text: str, has_header: bool) -> bool:
    """A text that `has_header` for a table may hold PGN in one column, so it must also begin as PGN does."""
    return bool(_PLAYER.search(text, 0, 1_000_000) and (not has_header or _OPENING.match(text)))


def read_pgn(text: str, games: Games) -> None:
    games.how = "PGN, with White as A"
    for line, tags, moves in _records(games.path, text):
        ending, rest = _ending(moves) if tags else ("", moves)
        if tags:
            try:
                _add(games, line, tags, ending)
            except ValueError as error:
                raise InputError(f"{games.path}, line {line}: {error}") from None
        if untagged := len(_FIRST_MOVE.findall(rest)):
            games.leave_out("game(s) without tags", line, untagged)


def _add(games: Games, line: int, tags: dict[str, str], ending: str) -> None:
    white, black = (_name(tags.get(colour, "?")) for colour in ("white", "black"))
    if (result := tags.get("result", "").strip()) in ("", "?"):
        result = ending or "*"
    if (score := cells.plain_result(result)) is None:
        raise ValueError(f"cannot read the result {cells.quoted(result)}; it is one of {', '.join(_ENDINGS)}")
    if ending not in ("", "*", result) and cells.plain_result(ending) != score:
        raise ValueError(f"the game's Result is {result!r}, but its moves end in {ending}")
    if "?" in (white, black):
        games.leave_out("game(s) of an unknown player", line)
    else:
        games.add(line, white, black, score)


def _name(value: str) -> str:
    return cells.name(re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value)


def _records(path: Path, text: str) -> Iterator[tuple[int, dict[str, str], str]]:
    """Each game's first line, its tags, and its moves without comments. Text before the first has no tags."""
    tags: dict[str, str] = {}
    line, start, position, moves = 1, 0, 0, ""
    while position < len(text):
        if tag := _TAG.match(text, position):
            name = tag[1].lower()
            if moves or not tags or (name in tags and name in _ONCE_A_GAME):
                yield line, tags, moves
                line, start, tags, moves = line + text.count("\n", start, position), position, {}, ""
            tags[name], position = tag[2], tag.end()
        elif (between := _UP_TO_A_TAG.match(text, position)) and between[0]:
            moves, position = _IGNORED.sub(" ", between[0]).strip(), between.end()
        else:
            cause = (
                "a comment never ends" if text[position] == "{" else 'a tag is not written as [Name "value"]'
            )
            raise InputError(f"{path}, line {line + text.count(chr(10), start, position)}: {cause}")
    yield line, tags, moves


def _ending(moves: str) -> tuple[str, str]:
    """The main line's termination marker, and the text after it. Both are empty if there is no marker."""
    while "(" in moves and (outer := _VARIATION.sub(" ", moves)) != moves:
        moves = outer
    ending = min((each for each in _ENDINGS if each in moves), key=moves.find, default="")
    return ending, moves.partition(ending)[2] if ending else ""
