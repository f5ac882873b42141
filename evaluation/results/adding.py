"""Adding a game to a results table. The row is appended, so the bytes that were there never change."""

import codecs
import csv
import io
import os
import re
from pathlib import Path

from ...bridge.archives import STREAMS, ZIP, read_unpacked
from ...bridge.errors import InputError
from ...bridge.paths import expanded
from ...bridge.text import UNDECODED, decode, encoding_of
from . import cells
from .columns import OWN, key, own_arrangement
from .delimited import ADVICE, Table, find_table
from .spreadsheet import defused
from .tables import MAX_BYTES

_NEW = f"{','.join(OWN.values())},engine\n"
_PLAIN_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


class ResultsTable:
    """A table with the columns player_a, player_b and result, or one yet to be made. Any other is refused."""

    def __init__(self, path: Path) -> None:
        self.path = expanded(path).resolve()
        if self.path.suffix.lower() == ZIP:
            raise InputError(f"cannot add to {self.path}, as it is a zip archive; unpack it first")
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise InputError(f"cannot add to {self.path}, as it is read-only")
        self._addition("", "", 1, "")

    def add(self, a: str, b: str, score: float, engine: str) -> None:
        """`score` is A's. The row follows the table's columns, line ends, encoding and compression."""
        data = self._addition(a, b, score, engine)
        size = self.path.stat().st_size if self.path.exists() else 0
        try:
            with STREAMS.get(self.path.suffix.lower(), open)(self.path, "ab") as file:
                file.write(data)
        except OSError as error:
            if self.path.is_file() and self.path.stat().st_size > size:
                os.truncate(self.path, size)  # Half a row would make the table unreadable.
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def _addition(self, a: str, b: str, score: float, engine: str) -> bytes:
        """The bytes to append: the row, after a header or a line end if the file lacks one."""
        data = read_unpacked(self.path, MAX_BYTES) if self.path.exists() else b""
        text = decode(self.path, data, ADVICE)
        # Excel needs the BOM to read a new file as UTF-8.
        lead = "\ufeff" * (not data) + "\n" * (text[-1:] not in ("", "\n")) + _NEW * (not text.strip())
        row = self._row(text + lead, {"a": a, "b": b, "engine": engine}, score)
        codec = _codec_without_bom(data)
        fits = not UNDECODED.search(text) and (
            codec != "cp1252" or row.encode(codec, "ignore").decode(codec) == row
        )
        if not (fits or row.isascii()):
            raise InputError(
                f"{self.path} is not in the encoding UTF-8; save it as CSV UTF-8, and add this row: {row}"
            )
        ends = re.search(b"|".join(end.encode(codec) for end in ("\r\n", "\n", "\r")), data)
        return f"{lead}{row}\n".replace("\n", ends[0].decode(codec) if ends else "\n").encode(
            codec, "backslashreplace"
        )

    def _row(self, text: str, values: dict[str, str], score: float) -> str:
        found = find_table(self.path, text, {})
        if not (found and (roles := own_arrangement([key(cell) for cell in found[0].header]))):
            raise InputError(
                f"cannot add to {self.path}, as it has no header with {', '.join(OWN.values())}; "
                "name a new file, and give `rank` both"
            )
        table, line = found[0], io.StringIO()
        values["result"] = _PLAIN_RESULTS[score] if _names_winners(table, roles["result"]) else f"{score:g}"
        row = [""] * len(table.header)
        for role, column in roles.items():
            row[column] = defused(" ".join(values[role].split()))
        csv.writer(line, delimiter=table.separator, lineterminator="").writerow(row)
        return line.getvalue()


def _names_winners(table: Table, column: int) -> bool:
    """Whether some result is not A's score. Beside winners' names, `1` is unreadable but `1-0` is clear."""
    for cell in {row[column] for _, row in table.rows() if len(row) > column} - {"", table.header[column]}:
        try:
            cells.score(cell)
        except ValueError:
            return True
    return False


def _codec_without_bom(data: bytes) -> str:
    """The codec that continues `data` in the same byte order."""
    codec = codecs.lookup(encoding_of(data)).name.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        return codec + ("-be" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le")
    return codec
