"""What one cell of a results table may say. A cell that says something else raises ValueError."""

import re
import unicodedata
from collections.abc import Mapping

UNFINISHED = -1.0
"""In place of a score: PGN's `*`."""
DRAWS = frozenset({"draw", "drawn", "tie", "tied", "tiebothbad", "d", "t", "x"})
_BOTH_SCORES = {"1-0": 1.0, "0-1": 0.0, "*": UNFINISHED} | dict.fromkeys(
    ("1/2-1/2", "0.5-0.5", "1/2", "0.5", "="), 0.5
)
_FLAGS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_OWN_RESULTS = (
    dict.fromkeys(("win", "won", "w", "victory"), 1.0)
    | dict.fromkeys(("loss", "lost", "lose", "l", "defeat"), 0.0)
    | {word: float(flag) for word, flag in _FLAGS.items()}
)
_SPELLINGS = str.maketrans(
    {",": ".", "½": "1/2", "'": None, " ": None, "\xa0": None, **dict.fromkeys("–—−‑:", "-")}
)


def letters(cell: str) -> str:
    """A header or a word, without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", cell.lower())


def folded(name: str) -> str:
    """The same for all spellings of one player's name."""
    return unicodedata.normalize("NFKC", name).casefold()


def name(cell: str) -> str:
    if "\n" in cell.strip():
        raise ValueError("a name runs over several lines; is a closing quote missing?")
    if not (text := unicodedata.normalize("NFC", cell.replace("\xa0", " ").replace("\0", "").strip())):
        raise ValueError("a player's name is missing")
    return text


def plain_result(cell: str) -> float | None:
    """A's score, if the cell means the same under any header: `1-0`, `0-1` or a draw."""
    return 0.5 if letters(cell) in DRAWS else _BOTH_SCORES.get(cell.strip().translate(_SPELLINGS))


def score(cell: str) -> float:
    """A's own result."""
    text = cell.strip().translate(_SPELLINGS)
    if re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) and float(text) in (0, 0.5, 1):
        return float(text)
    if (found := _OWN_RESULTS.get(letters(cell), plain_result(cell))) is None:
        raise ValueError(
            f"cannot read the result {cell[:40]!r}; it is A's score: 1, 0, 0.5, 1-0, 0-1, 1/2-1/2, "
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
        raise ValueError(f"cannot read the winner {cell[:40]!r}; write {', '.join(sides)} or draw")
    return found


def named_winner(cell: str, a: str, b: str) -> float:
    """A's score, from the winner's name."""
    winner, plain = folded(cell.replace("\xa0", " ").strip()), plain_result(cell)
    if winner not in (folded(a), folded(b)):
        if plain is None:
            raise ValueError(f"the winner {cell[:40]!r} is neither {a} nor {b} nor a draw")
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
    raise ValueError(f"cannot read {cell[:40]!r} as a number of games; write digits alone, and 0 for none")


def flag(cell: str) -> bool:
    """A yes or no for a draw."""
    word = cell.strip().lower()
    if word in DRAWS or word in ("", "0", "1", *_FLAGS):
        return word in DRAWS or word == "1" or _FLAGS.get(word, False)
    raise ValueError(f"cannot read {cell[:40]!r} as whether the game was drawn; write yes or no")
