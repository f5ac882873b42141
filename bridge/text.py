"""Turning the files that users write into text: recipes, matrices and results tables.

A file is Unicode unless the user names its encoding. Code pages are never guessed, because a few names are
too little to tell Windows-1252 from Windows-1251 or Shift JIS.
"""

import re
from pathlib import Path

import chardet

from .errors import InputError

UNDECODED = re.compile("[\udc80-\udcff]")
"""Matches a byte that `decode` could not read. Such a byte is harmless in a comment or an unused column."""
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")


def unicode_form(data: bytes) -> str | None:
    """Which of Unicode's encodings `data` is in, if any."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_UNICODE, no_match_encoding=None)
    return found["encoding"]


def decode(path: Path, data: bytes, advice: str, encoding: str | None = None) -> str:
    """The text of a file's `data`, with `\\n` for line ends.

    `encoding` is used if the data is not Unicode. `advice` says how to save a file that is not text.
    """
    used = unicode_form(data) or encoding or "utf-8"
    refusal = InputError(f"{path} is not text in {used.upper()}; {advice}")
    try:
        text = data.decode(used, "surrogateescape")
    except LookupError:
        raise InputError(f"unknown encoding {used!r}; some are cp1252, cp1251 and shift_jis") from None
    except UnicodeError:
        raise refusal from None
    if "\0" in text:
        raise refusal
    # Files that were joined end to end have a BOM in the middle, and Windows' `copy a+b` appends a Ctrl-Z.
    return text.replace("\ufeff", "").replace("\x1a", "").replace("\r\n", "\n").replace("\r", "\n")
