"""Results tables, read as people and spreadsheets save them, and CSV that is safe to open."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from ...bridge.errors import InputError
from ..ratings.scores import Scores

COLUMNS = ("player_a", "player_b", "result")
MAX_BYTES = 500_000_000
MAX_GAMES = 10_000_000
_TITLE_LINES = 100
"""The header must come within this many lines."""
_SEPARATORS = ",;\t|"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_RESULTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "0.5-0.5": 0.5, "1/2": 0.5}
_SPELLINGS = str.maketrans(
    {",": ".", "½": "1/2", "'": None, " ": None, "\xa0": None, **dict.fromkeys("–—−‑:", "-")}
)


def read_results(path: Path, engine: str | None = None, note: Callable[[str], None] | None = None) -> Scores:
    """The games in a table with the columns player_a, player_b and result (A's score).

    If it also has an `engine` column, only one engine's rows are read: `engine`, or the only one there.
    Names that differ only in case are one player, and `note` is told so.
    """
    text = _decode(path)
    separator, above, header = _find_header(path, text)
    engines: set[str] = set()

    def games() -> Iterator[tuple[str, str, float]]:
        name, score = cache(_name), cache(_score)
        first, second, result = map(header.index, COLUMNS)
        where = header.index("engine") if "engine" in header else None
        for count, (line, row) in enumerate(_rows(path, text, separator, above)):
            try:
                if len(row) != len(header):
                    row = _fitted(row, header, separator)
                game = name(row[first]), name(row[second]), score(row[result])
            except ValueError as error:
                if [_column(cell) for cell in row[: len(header)]] == header:  # tables joined end to end
                    continue
                raise InputError(f"{path}, line {line}: {error}") from None
            if count >= MAX_GAMES:
                raise InputError(f"{path} has more than {MAX_GAMES:,} games, which is the limit")
            if where is not None and (played_on := row[where].strip().lower()):
                if engine and played_on != engine:
                    continue
                engines.add(played_on)
            yield game

    scores = Scores.of(games())
    if len(engines) > 1:
        raise InputError(
            f"{path} has results from {' and '.join(sorted(engines))}, which are never rated together; "
            "choose one with --engine"
        )
    if not len(scores):
        raise InputError(f"{path} has no games" + f" on {engine}" * bool(engine and "engine" in header))
    spellings = _usual_spellings(scores)
    if note and (merged := [f"{name} as {usual}" for name, usual in spellings.items() if name != usual]):
        note(f"{path}: read {', '.join(merged[:5])}" + f" and {len(merged) - 5} more" * (len(merged) > 5))
    return replace(scores.renamed(spellings), engine=next(iter(engines), None))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets a leading '."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        # Quoting all text keeps a name whole where the spreadsheet also splits on semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        file.write(",".join(header) + writer.dialect.lineterminator)
        writer.writerows([_defused(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _defused(text: str) -> str:
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])|^(?=[\t\r])", r"\1'", text)


def _usual_spellings(scores: Scores) -> dict[str, str]:
    uses = np.bincount(np.concatenate((scores.a, scores.b)))
    usual: dict[str, str] = {}
    return {
        name: usual.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        for _, name in sorted(zip(-uses, scores.names, strict=True))
    }


def _decode(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1) if path.stat().st_size <= MAX_BYTES else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if data is None or len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, which is the limit for a results table")
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path} is a workbook or an archive; save the table as CSV")
    encodings = [encoding for mark, encoding in _MARKS.items() if data.startswith(mark)][:1]
    even, odd = data[:200:2].count(0), data[1:200:2].count(0)
    if not encodings and even + odd > min(len(data), 200) / 4:
        encodings = ["utf-16-le" if odd > even else "utf-16-be"]
    for encoding in encodings or ("utf-8", "cp1252"):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding).replace("\ufeff", "").rstrip("\x1a")
    raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save the table as CSV UTF-8")


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The separator, the header's line number, and its columns."""
    nearest: list[str] = []
    for number, line in enumerate(islice(io.StringIO(text[:1_000_000], newline=""), _TITLE_LINES), 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:50_000]], delimiter=separator, skipinitialspace=True), [])
            header = [_column(cell) for cell in cells]
            found = [column for column in COLUMNS if column in header]
            if len(found) == len(COLUMNS):
                if twice := [column for column in COLUMNS if header.count(column) > 1]:
                    raise InputError(f"{path}, line {number}: the column {twice[0]} is there twice")
                while not cells[len(header) - 1].strip():  # so that the 5 of an unquoted 0,5 finds no column
                    header.pop()
                return separator, number, header
            nearest = max(nearest, found, key=len)
    lacking = ", ".join(column for column in COLUMNS if column not in nearest)
    raise InputError(f"{path} is not a results table: it has no header with {lacking}")


def _rows(path: Path, text: str, separator: str, above: int) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    lines = islice(io.StringIO(text, newline=""), above, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = above + 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = above + reader.line_num + 1
    except csv.Error:
        raise InputError(f"{path}, line {line}: a cell never ends; is a closing quote missing?") from None


def _fitted(row: list[str], header: list[str], separator: str) -> list[str]:
    """Trailing blank cells may come and go, but a surplus one means that the columns have slipped."""
    if "".join(row[len(header) :]).strip():
        hint = '; write 0.5 or "0,5" for a draw, and quote names that hold a comma' * (separator == ",")
        raise ValueError(f"{len(row)} cells under a header of {len(header)}{hint}")
    return row + [""] * (len(header) - len(row))


def _column(cell: str) -> str:
    letters = re.sub(r"[\W_]", "", cell.lower())
    return next((column for column in COLUMNS if column.replace("_", "") == letters), letters)


def _name(cell: str) -> str:
    if "\n" in cell.strip() or "\r" in cell.strip():
        raise ValueError("a name runs over several lines; is a closing quote missing?")
    if not (name := unicodedata.normalize("NFC", cell.replace("\xa0", " ").replace("\0", "").strip())):
        raise ValueError("a player's name is missing")
    return name


def _score(cell: str) -> float:
    text = cell.strip().translate(_SPELLINGS)
    if text in _RESULTS:
        return _RESULTS[text]
    if re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) and float(text) in (0, 0.5, 1):
        return float(text)
    raise ValueError(f"cannot read the result {cell[:40]!r}; it is A's score: 1, 0, 0.5, 1-0, 0-1 or 1/2-1/2")
