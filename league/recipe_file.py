"""Laying recipes over the shipped defaults, and comparing them."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..bridge.errors import InputError, unknown
from .recipe import BUDGET, FREE_KEYS, Recipe, merged
from .toml_file import SHIPPED, find_toml, read_toml, shipped_files

__all__ = ["load_recipe", "override"]


def load_recipe(config: str | os.PathLike[str] = "default", overrides: Mapping[str, Any] = {}) -> Recipe:
    """A TOML file or a shipped recipe, with `overrides` such as `{"ppo.epochs": 4}`.

    What it leaves out comes from its `base`, on OpenRA from `openra` next, and last from `default`.
    """
    own, changes = _over_its_base(find_toml(os.fspath(config), "recipe", SHIPPED)), _nested(overrides)
    values = Recipe().model_dump()
    if isinstance(chosen := merged(own, changes).get("env"), dict) and chosen.get("engine") == "openra":
        values = merged(values, read_toml(SHIPPED / "openra.toml"))
    return Recipe.parse(merged(_laid_over(values, own), changes))


def override(recipe: Recipe | Mapping[str, Any], overrides: Mapping[str, Any]) -> Recipe:
    """The recipe with some keys changed, such as `{"minutes": 20}`."""
    values = recipe.model_dump(mode="json") if isinstance(recipe, Recipe) else recipe
    return Recipe.parse(merged(values, _nested(overrides)))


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


def fixed_keys(recipe: Recipe) -> dict[str, Any]:
    """The values that a season keeps when it is resumed, by dotted key."""
    return dict(flattened(recipe.model_dump(mode="json", exclude=set(FREE_KEYS))))


def changed_keys(old: Recipe, new: Recipe) -> dict[str, tuple[Any, Any]]:
    """Both values of each key that differs and must not. None stands for a key that is absent."""
    before, after = fixed_keys(old), fixed_keys(new)
    pairs = {key: (before.get(key), after.get(key)) for key in before | after}
    return {key: (was, now) for key, (was, now) in pairs.items() if was != now}


def differences(old: Recipe, new: Recipe) -> list[str]:
    """A line for each of the `changed_keys`."""
    return [
        "{}: was {!r}, is now {!r}".format(key, *("absent" if value is None else value for value in values))
        for key, values in changed_keys(old, new).items()
    ]


def _over_its_base(path: Path) -> dict[str, Any]:
    own = read_toml(path)
    if "base" not in own:
        return own
    name, shipped = str(own.pop("base")).strip().lower(), shipped_files()
    if name not in shipped:
        raise InputError(f"base: {unknown('shipped recipe', name, shipped)}")
    return _laid_over(_over_its_base(shipped[name]), own)


def _laid_over(values: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """A roster of learners stands whole."""
    return merged({key: value for key, value in values.items() if key != "learners" or key not in own}, own)


def _nested(overrides: Mapping[str, Any]) -> dict[str, Any]:
    if overrides.keys() >= BUDGET:
        raise InputError("give either minutes or steps, not both")
    values: dict[str, Any] = {}
    for key, value in overrides.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        values = merged(values, value)
    return values


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
