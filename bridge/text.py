"""Reading the text files that users write: recipes, matrices and results tables."""

from pathlib import Path

import chardet

from .errors import InputError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""What editors and spreadsheets save. With more to choose from, short files would be misread."""
_END_OF_FILE = "\x1a"
"""Windows' `copy a+b` appends it."""


def read_text(path: Path, max_bytes: int, advice: str, errors: str = "strict") -> str:
    """A file's text, with `\\n` for line ends. `advice` says how to save one that is not text."""
    try:
        with path.open("rb") as file:
            # A pipe has no size.
            data = file.read(max_bytes + 1) if path.stat().st_size <= max_bytes else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if data is None or len(data) > max_bytes:
        raise InputError(f"{path} is over {max_bytes / 10**6:g} MB, which is the limit for such a file")
    found = chardet.detect(
        data.rstrip(_END_OF_FILE.encode()), max_bytes=max_bytes, include_encodings=_ENCODINGS
    )
    refusal = InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; {advice}")
    if found["encoding"] is None:
        raise refusal
    try:
        text = data.decode(found["encoding"], errors)
    except UnicodeDecodeError:
        raise refusal from None
    # Files that were joined end to end have a BOM in the middle.
    return text.replace("\ufeff", "").rstrip(_END_OF_FILE).replace("\r\n", "\n").replace("\r", "\n")
