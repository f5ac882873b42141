"""What one cell of a results table may say. A cell that says something else raises ValueError."""

import re
import unicodedata
from collections.abc import Mapping

from ...bridge.text import UNDECODED

UNFINISHED = -1.0
"""Stands in for the score of a game that has no result, such as PGN's `*`."""
DRAWS = frozenset({"draw", "drawn", "tie", "tied", "tiebothbad", "d", "t", "x"})
_BOTH_SCORES = {"1-0": 1.0, "0-1": 0.0, "*": UNFINISHED} | dict.fromkeys(
    ("1/2-1/2", "0.5-0.5", "1/2", "0.5", "="), 0.5
)
_FLAGS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_OWN_RESULTS = (
    dict.fromkeys(("win", "won", "w", "victory"), 1.0)
    | dict.fromkeys(("loss", "lost", "lose", "l", "defeat"), 0.0)
    | {word: float(flag) for word, flag in _FLAGS.items()}
    | {"na": UNFINISHED}
)
_NO_SCORE = frozenset({"", "-", "–", "na", "n/a", "nan", "null"})
_SPELLINGS = str.maketrans(
    {",": ".", "½": "1/2", "'": None, " ": None, "\xa0": None, **dict.fromkeys("–—−‑:", "-")}
)


def check_decoded(cell: str) -> None:
    """Refuses a cell with bytes that the file's encoding does not explain."""
    if UNDECODED.search(cell):
        raise ValueError(
            f"cannot read {UNDECODED.sub('?', cell[:40])!r}, as the file has another encoding. Save it as "
            "UTF-8, or name it: --encoding cp1251 (Cyrillic), shift_jis, cp1252 (Western) or another"
        )


def quoted(cell: str) -> str:
    """The cell, for an error message. If it could not be decoded, that is raised as the cause instead."""
    check_decoded(cell)
    return repr(cell[:40])


def letters(cell: str) -> str:
    """A header or a word, without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", cell.lower())


def folded(name: str) -> str:
    """A form of the name that is the same however its case and accents are encoded."""
    return unicodedata.normalize("NFKC", name).casefold()


def name(cell: str) -> str:
    """A player's name, tidied."""
    check_decoded(cell)
    if "\n" in cell.strip():
        raise ValueError("a name runs over several lines; is a closing quote missing?")
    if not (text := unicodedata.normalize("NFC", cell.replace("\xa0", " ").strip())):
        raise ValueError("a player's name is missing")
    return text


def plain_result(cell: str) -> float | None:
    """A's score, if the cell means the same under any header: `1-0`, `0-1` or a draw."""
    check_decoded(cell)
    return 0.5 if letters(cell) in DRAWS else _BOTH_SCORES.get(cell.strip().translate(_SPELLINGS))


def score(cell: str) -> float:
    """A's own result."""
    text = cell.strip().translate(_SPELLINGS)
    if re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) and float(text) in (0, 0.5, 1):
        return float(text)
    if (found := _OWN_RESULTS.get(letters(cell), plain_result(cell))) is None:
        raise ValueError(
            f"cannot read the result {quoted(cell)}; it is A's score: 1, 0, 0.5, 1-0, 0-1, 1/2-1/2, "
            "win, loss or draw"
        )
    return found


def side(sides: Mapping[str, float], cell: str) -> float:
    """A's score, from a word for the side that won, such as `left` or `White wins`."""
    if (found := plain_result(cell)) is not None:
        return found
    # Without its sign or point, -1 or 0.1 would pass for a side's number.
    word = cell.strip() if re.fullmatch(r"[^a-z]*", cell.lower()) else letters(cell)
    if (found := sides.get(re.sub(r"(?<=.)(wins?|won)$|[.,]0+$", "", word))) is None:
        raise ValueError(f"cannot read the winner {quoted(cell)}; write {', '.join(sides)} or draw")
    return found


def named_winner(cell: str, a: str, b: str) -> float:
    """A's score, from the winner's name."""
    winner, plain = folded(cell.replace("\xa0", " ").strip()), plain_result(cell)
    if winner not in (folded(a), folded(b)):
        if plain is None:
            raise ValueError(f"the winner {quoted(cell)} is neither {a} nor {b} nor a draw")
        return plain
    if winner in ("draw", "tie"):
        raise ValueError(f"{cell!r} may be a result or the player of that name; write 1-0, 0-1 or 1/2-1/2")
    return float(winner == folded(a))


def count(cell: str) -> int:
    """A number of games. `1,200` can only be twelve hundred, but `1,000` may be one."""
    text = re.sub(r"[\s'’]", "", cell)
    if whole := re.fullmatch(r"(\d{1,15})(?:[.,]00?)?", text):
        return int(whole[1])
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3}){1,4}", text) and not re.fullmatch(r"\d+[.,]000", text):
        return int(re.sub(r"\D", "", text))
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?\d\d?", text) and float(text).is_integer():  # as numpy saves
        return int(float(text))
    raise ValueError(f"cannot read {quoted(cell)} as a number of games; write digits alone, and 0 for none")


def higher_score(first: str, second: str) -> float:
    """A's score, from the goals or points of each side. A game with neither has not been played."""
    if {first.strip().lower(), second.strip().lower()} <= _NO_SCORE:
        return UNFINISHED
    results = {
        0.5 if a == b else float(a > b)
        for point, comma in (".,", ",.")
        if (a := _number(first, point, comma)) is not None
        and (b := _number(second, point, comma)) is not None
    }
    if len(results) == 1:
        return results.pop()
    both = f"the scores {quoted(first)} and {quoted(second)}"
    if results:
        raise ValueError(f"{both} may have decimals or thousands; write 1200 for 1,200, and 1.2 for 1.200")
    raise ValueError(f"cannot read {both}; write two numbers, or none for a game that was not played")


def _number(cell: str, point: str, comma: str) -> float | None:
    """The cell's value if `point` marks decimals and `comma` marks thousands, or None if it has none."""
    text = re.sub(r"[\s'’]", "", cell).replace("−", "-").replace("½", f"{point}5")
    if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{comma}]\d{{3}})+([{point}]\d+)?", text):
        text = text.replace(comma, "")
    number = re.fullmatch(rf"[+-]?(\d+([{point}]\d*)?|[{point}]\d+)([eE][+-]?\d+)?", text)
    return float(text.replace(point, ".")) if number else None


def flag(cell: str) -> bool:
    """A yes or no for a draw."""
    word = cell.strip().lower()
    if word in DRAWS or word in ("", "0", "1", *_FLAGS):
        return word in DRAWS or word == "1" or _FLAGS.get(word, False)
    raise ValueError(f"cannot read {quoted(cell)} as whether the game was drawn; write yes or no")
