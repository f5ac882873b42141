"""A script's file: TOML, so that people can read and change its numbers."""

from pathlib import Path

from ...agents.scripts import FAMILIES, Script
from ...agents.storage import write_atomically
from ...bridge.errors import InputError
from .toml_file import read_toml

SCRIPT_SUFFIX = ".toml"
SCRIPT_FORMAT = 1


def read_script(path: Path) -> Script:
    values = read_toml(path)
    if "numbers" not in values:
        raise InputError(f"{path} is not a script: it has no [numbers] table")
    try:
        return Script.parse(values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_script(path: Path, script: Script) -> None:
    ranges = FAMILIES[script.spec].ranges
    lines = [f"format = {SCRIPT_FORMAT}", f'spec = "{script.spec}"', "", "[numbers]"]
    for name, value in script.numbers.items():
        setting = f"{name} = {value!r}".removesuffix(".0")
        lines.append("{:<32}# {:g} to {:g}".format(setting, *ranges[name]))
    write_atomically(path, "\n".join((*lines, "")).encode())
