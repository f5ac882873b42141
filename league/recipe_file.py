"""Reading recipes from TOML, laying them over the shipped defaults, and comparing them."""

import codecs
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..bridge.errors import InputError, unknown
from .recipe import FREE_KEYS, Recipe

__all__ = ["load_recipe", "override"]

SHIPPED = Path(__file__).parents[1] / "configs"
TOML_FORMAT = 1
"""A file may state it as `format`; one that does not has format 1."""
_BUDGET = {"minutes", "steps"}


def shipped_recipes(folder: Path = SHIPPED) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.toml"))


def load_recipe(config: str | os.PathLike[str] = "default", overrides: Mapping[str, Any] = {}) -> Recipe:
    """A TOML file or a shipped recipe, with `overrides` such as `{"ppo.epochs": 4}`.

    What it leaves out comes from `default`, and on OpenRA from `openra` first.
    """
    path, changes = find_toml(os.fspath(config), "recipe", SHIPPED), _nested(overrides)
    own = {} if path == SHIPPED / "default.toml" else read_toml(path)
    values, chosen = read_toml(SHIPPED / "default.toml"), _merged(own, changes).get("env")
    if isinstance(chosen, dict) and chosen.get("engine") == "openra":
        values = _merged(values, read_toml(SHIPPED / "openra.toml"))
    if "learners" in own:
        del values["learners"]  # a roster stands whole
    return Recipe.parse(_merged(_merged(values, own), changes))


def override(recipe: Recipe, overrides: Mapping[str, Any]) -> Recipe:
    """The recipe with some keys changed, such as `{"minutes": 20}`."""
    return Recipe.parse(_merged(recipe.model_dump(mode="json"), _nested(overrides)))


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """From `key=value` texts. A value is TOML, or else a plain word."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise InputError(f"cannot read {assignment!r}; write it like ppo.epochs=4")
        try:
            overrides[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            # A shell strips the quotes from ["bot:rush", "bot:tanks"].
            listed = text.startswith("[") and text.endswith("]")
            overrides[key] = [word.strip() for word in text[1:-1].split(",")] if listed else text
    return overrides


def differences(old: Recipe, new: Recipe) -> list[str]:
    """A line for each key that differs and must not."""
    before, after = (dict(_flat(each.model_dump(mode="json", exclude=set(FREE_KEYS)))) for each in (old, new))
    return [
        f"{key}: was {before.get(key, 'absent')!r}, is now {after.get(key, 'absent')!r}"
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def find_toml(config: str, what: str, shipped: Path) -> Path:
    """The file that `config` names, or the one of that name in the folder `shipped`."""
    path, name = Path(config).expanduser(), config.lower().removesuffix(".toml")
    if path.is_file():
        return path
    names = shipped_recipes(shipped)
    if name in names and not path.suffix:
        return shipped / f"{name}.toml"
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a {what}; to resume from it, use --out {path}")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"there is no file {path}; shipped with the package: {', '.join(names)}")
    raise unknown(what, config, names)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")  # as older Windows editors save
    try:
        values = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if (version := values.pop("format", 1)) not in (TOML_FORMAT, str(TOML_FORMAT)):
        raise InputError(
            f"{path} has format = {version!r}, and this release reads {TOML_FORMAT}; upgrade openra-league"
        )
    return values


def _nested(overrides: Mapping[str, Any]) -> dict[str, Any]:
    if overrides.keys() >= _BUDGET:
        raise InputError("give either minutes or steps, not both")
    values: dict[str, Any] = {}
    for key, value in overrides.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        values = _merged(values, value)
    return values


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge key by key. Setting `minutes` or `steps` clears the other."""
    cleared = _BUDGET if changes.keys() & _BUDGET else set()
    values = {key: value for key, value in base.items() if key not in cleared}
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(values.get(key), dict)
        values[key] = _merged(values[key], value) if both_tables else value
    return values


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
