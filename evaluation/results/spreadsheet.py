"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...agents.storage import write_atomically


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Writes UTF-8 with the BOM that Excel needs. Text that would run as a formula gets a leading '.

    If this fails, the file is as it was, and the OSError names it.
    """
    text = io.StringIO()
    # Quoting all text keeps a name whole where the spreadsheet also splits on semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    text.write(",".join(header) + writer.dialect.lineterminator)
    writer.writerows([defused(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    data, path = text.getvalue().encode("utf-8-sig", "backslashreplace"), Path(path)
    if not path.exists() or path.is_file():
        write_atomically(path.resolve() if path.is_symlink() else path, data)
        return
    try:
        path.write_bytes(data)  # a pipe or a device, which must not be replaced
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def defused(text: str) -> str:
    """Puts a ' wherever a spreadsheet could take what follows for a formula."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])|^(?=[\t\r])", r"\1'", text)
