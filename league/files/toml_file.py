"""Reading the TOML files that hold recipes, matrices and scripts."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...bridge.archives import read_unpacked
from ...bridge.errors import InputError
from ...bridge.text import UNDECODED, decode

Values = dict[str, Any]
MAX_BYTES = 10_000_000
_STRING_OR_ODD_SPACE = re.compile(
    r'''(?P<kept>#.*|"""(?s:\\.|[^\\])*?"{3,5}|'{3}(?s:.)*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*')'''
    r"|[^\S\n\t ]|\u200b"
)


def read_toml(path: Path, *migrations: Callable[[Values], Values]) -> Values:
    """The nth of the `migrations` turns format n into the next. A file with no `format` has the newest."""
    text = decode(path, read_unpacked(path, MAX_BYTES), "save it as plain text in UTF-8")
    # A comment in some other encoding does no harm.
    code = _STRING_OR_ODD_SPACE.sub(lambda found: "" if found[0].startswith("#") else found[0], text)
    if byte := UNDECODED.search(code):
        line = code.count("\n", 0, byte.start()) + 1
        raise InputError(f"{path}, line {line}: the encoding is not UTF-8; save the file as UTF-8")
    try:
        # Text pasted from a web page has no-break spaces, which TOML forbids and nobody can see.
        values = tomllib.loads(_STRING_OR_ODD_SPACE.sub(lambda found: found["kept"] or " ", text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    formats = [str(number + 1) for number in range(len(migrations) + 1)]
    if str(version := values.pop("format", formats[-1])) not in formats:
        raise InputError(
            f"{path} has format = {version!r}, and this release reads {formats[-1]}; upgrade openra-league"
        )
    for migrate in migrations[int(version) - 1 :]:
        values = migrate(values)
    return values
