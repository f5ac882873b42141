"""Adding a game to a results table."""

import csv
import io
from pathlib import Path

from ...agents.storage import write_atomically
from ...bridge.errors import InputError
from ...bridge.text import read_text
from .columns import OWN, key, own_arrangement
from .delimited import find_table
from .spreadsheet import defused
from .tables import MAX_BYTES

_NEW = f"{','.join(OWN.values())},engine\n"


class ResultsTable:
    """A table with the columns player_a, player_b and result, or one yet to be made. Any other is refused."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self._with_row({})

    def add(self, a: str, b: str, score: float, engine: str) -> None:
        """`score` is A's. The table keeps its columns and separator, and is saved as UTF-8."""
        cells = {"a": a, "b": b, "result": f"{score:g}", "engine": engine}
        write_atomically(self.path, self._with_row(cells).encode("utf-8-sig", "backslashreplace"))

    def _with_row(self, cells: dict[str, str]) -> str:
        text = read_text(self.path, MAX_BYTES, "save the table as CSV UTF-8") if self.path.exists() else ""
        text = f"{text.rstrip(chr(10))}\n" if text.strip() else _NEW
        found = find_table(self.path, text, {})
        if not (found and (roles := own_arrangement([key(cell) for cell in found[0].header]))):
            raise InputError(
                f"cannot add to {self.path}, as it has no header with {', '.join(OWN.values())}; "
                "name a new file, and give `rank` both"
            )
        row, line = [""] * len(found[0].header), io.StringIO()
        for role, column in roles.items():
            row[column] = defused(" ".join(cells.get(role, "").split()))
        csv.writer(line, delimiter=found[0].separator, lineterminator="\n").writerow(row)
        return text + line.getvalue()
