"""A table in delimited text: where its header is, and its rows."""

import csv
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...bridge.errors import InputError
from .cells import check_decoded
from .columns import OWN, Roles, arrangements, key, own_arrangement

ADVICE = "save the table as CSV UTF-8"
_TITLE_LINES = 100
"""The header must come within this many lines."""
_SEPARATORS = ",;\t|"
_LISTED_COLUMNS = 40


@dataclass(frozen=True)
class Table:
    path: Path
    text: str
    separator: str
    line: int
    """The number of the header's line."""
    header: list[str]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is neither blank nor Markdown's rule or fence, with the line on which it starts."""
        lines = islice(io.StringIO(self.text), self.line, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = self.line + 1
        try:
            for row in reader:
                if "".join(row).strip().strip("-:` "):
                    yield line, row
                line = self.line + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"{self.path}, line {line}: a cell never ends; is a closing quote missing?"
            ) from None

    def fitted(self, row: list[str]) -> list[str]:
        """Pads a short row. Text beyond the last column is refused, as the row's cells may have shifted."""
        if "".join(row[len(self.header) :]).strip():
            hint = '; write 0.5 or "0,5" for a draw, and quote names that hold a comma'
            raise ValueError(
                f"{len(row)} cells under a header of {len(self.header)}{hint * (self.separator == ',')}"
            )
        return row + [""] * (len(self.header) - len(row))


def find_table(path: Path, text: str, named: Mapping[str, str]) -> tuple[Table, list[Roles]] | None:
    """The table, and what its columns may be. `named` gives headers by role."""
    tables = [(table, [key(cell) for cell in table.header]) for table in _candidates(path, text)]
    found = [(table, [own]) for table, keys in tables if not named and (own := own_arrangement(keys))]
    found = found or [(table, ways) for table, keys in tables if (ways := arrangements(keys, named))]
    if not found:
        return None
    table, ways = found[0]
    keys = [key(cell) for cell in table.header]
    if twice := [column for roles in ways for column in roles.values() if keys.count(keys[column]) > 1]:
        raise InputError(f"{path}, line {table.line}: the column {table.header[twice[0]]} is there twice")
    return table, ways


def no_table(path: Path, text: str, named: Mapping[str, str]) -> InputError:
    """The error for a file in which `find_table` found none."""

    def lacking(header: list[str], wanted: Mapping[str, str]) -> list[str]:
        return [name for name in wanted.values() if key(name) not in map(key, header)]

    headers = [[cell for cell in table.header if cell] for table in _candidates(path, text)]
    header = min(headers, key=lambda each: (len(lacking(each, named or OWN)), -len(each)), default=[])
    if not text.strip():
        return InputError(f"{path} is empty")
    if len(header) < 2:
        return InputError(
            f"{path} is not a results table: it is neither PGN nor columns under a header; {ADVICE}"
        )
    try:
        check_decoded(", ".join(header))
    except ValueError as error:
        return InputError(f"{path}: {error}")
    listed = ", ".join(cell[:40] for cell in header[:_LISTED_COLUMNS]) + ", …" * (
        len(header) > _LISTED_COLUMNS
    )
    if named and (absent := lacking(header, named)):
        return InputError(f"{path} has no column {', '.join(absent)} for --columns; it has {listed}")
    advice = (
        f"{path} has the columns {listed}. Say which is which with --columns a=NAME,b=NAME,result=NAME "
        "(or a, b, score_a and score_b; a, b and winner; "
        "winner and loser; or a, b, wins, draws and losses)"
    )
    return InputError(
        advice if named else f"{advice}, as it has no header with {', '.join(lacking(header, OWN))}"
    )


def _candidates(path: Path, text: str) -> Iterator[Table]:
    for number, line in enumerate(islice(io.StringIO(text[:1_000_000]), _TITLE_LINES), 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:50_000]], delimiter=separator, skipinitialspace=True), [])
            header = [cell.strip() for cell in cells]
            # Blank headers at the end are dropped, so that the 5 of an unquoted 0,5 is a surplus cell.
            while header and not header[-1]:
                header.pop()
            if len(header) > 1:
                yield Table(path, text, separator, number, header)
