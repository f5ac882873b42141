"""Finding and reading the TOML files that hold recipes and matrices."""

import re
import tomllib
from pathlib import Path
from typing import Any

from ..bridge.archives import read_unpacked
from ..bridge.errors import InputError, unknown
from ..bridge.text import UNDECODED, decode

SHIPPED = Path(__file__).parents[1] / "configs"
TOML_FORMAT = 1
"""A file may state it as `format`; one that does not has format 1."""
MAX_BYTES = 10_000_000
_STRING_OR_ODD_SPACE = re.compile(
    r'''(?P<kept>#.*|"""(?s:\\.|[^\\])*?"{3,5}|'{3}(?s:.)*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*')'''
    r"|[^\S\n\t ]|\u200b"
)


def shipped_files(folder: Path = SHIPPED) -> dict[str, Path]:
    """By name. Those for a later Spec lie in its folder: `v1/quick.toml` is `quick:v1`."""
    later = {f"{path.stem}:{path.parent.name}": path for path in sorted(folder.glob("v[0-9]*/*.toml"))}
    return later | {path.stem: path for path in sorted(folder.glob("*.toml"))}


def find_toml(config: str, what: str, shipped: Path) -> Path:
    """The file that `config` names, or the one of that name in the folder `shipped`."""
    path, name = Path(config).expanduser(), config.lower().removesuffix(".toml")
    if path.is_file():
        return path
    names = shipped_files(shipped)
    if not config.strip():
        raise InputError(f"the {what}'s name is empty; give a file, or one of {', '.join(names)}")
    if name in names and not path.suffix:
        return names[name]
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a {what}; to resume from it, use --out {path}")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"there is no file {path}; shipped with the package: {', '.join(names)}")
    raise unknown(what, config, names)


def read_toml(path: Path) -> dict[str, Any]:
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
    if (version := values.pop("format", 1)) not in (TOML_FORMAT, str(TOML_FORMAT)):
        raise InputError(
            f"{path} has format = {version!r}, and this release reads {TOML_FORMAT}; upgrade openra-league"
        )
    return values
