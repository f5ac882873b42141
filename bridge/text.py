"""Turning the files that users write into text: recipes, matrices and results tables.

A file is Unicode or Windows-1252, which Excel saves and which includes PGN's Latin-1. No other code page is
guessed, because a few names are too little to tell them apart: the user names it.
"""

import re
from pathlib import Path

import chardet

from .errors import InputError

UNDECODED = re.compile("[\udc80-\udcff]")
"""Matches a byte that `decode` could not read. Such a byte is harmless in a comment or an unused column."""
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_NONSENSE = re.compile(
    rb"""[\x80-\xff] (?!(?<=\x93).\x94) (?:  # Except for one letter in quotation marks:
        (?<=[\x81\x8d\x8f\x90\x9d])  # a byte that Windows-1252 lacks
      | (?<=[\x82\x83\x88-\x9f]) .? [\x82\x83\x88-\x9f]  # two characters of Shift JIS
      | [\x80-\xff]{3}  # four accents in a row
      | (?<![A-Za-z\x80-\xff].) (?:[\x80-\xff]+|(?<=[\xc0-\xd6])) (?![A-Za-z\x80-\xff])  # no plain letter
    )""",
    re.VERBOSE,
)
"""What another code page looks like when it is read as Windows-1252."""


def encoding_of(data: bytes, named: str | None = None) -> str:
    """`named` is used unless the data is Unicode. An unknown code page gives UTF-8, and so UNDECODED."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_UNICODE, no_match_encoding=None)
    return found["encoding"] or named or ("utf-8" if not data or _NONSENSE.search(data) else "cp1252")


def decode(path: Path, data: bytes, advice: str, encoding: str | None = None) -> str:
    """The text of a file's `data`, with `\\n` for line ends.

    `encoding` is used if the data is not Unicode. `advice` says how to save a file that is not text.
    """
    used = encoding_of(data, encoding)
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
