"""Laying recipes over the shipped defaults, and comparing them."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..bridge.errors import InputError
from .recipe import BUDGET, FREE_KEYS, Recipe, merged
from .toml_file import SHIPPED, find_toml, read_toml

__all__ = ["load_recipe", "override"]


def load_recipe(config: str | os.PathLike[str] = "default", overrides: Mapping[str, Any] = {}) -> Recipe:
    """A TOML file or a shipped recipe, with `overrides` such as `{"ppo.epochs": 4}`.

    What it leaves out comes from `default`, and on OpenRA from `openra` first.
    """
    path, changes = find_toml(os.fspath(config), "recipe", SHIPPED), _nested(overrides)
    own, values = read_toml(path), Recipe().model_dump()
    if isinstance(chosen := merged(own, changes).get("env"), dict) and chosen.get("engine") == "openra":
        values = merged(values, read_toml(SHIPPED / "openra.toml"))
    if "learners" in own:
        del values["learners"]  # a roster stands whole
    return Recipe.parse(merged(merged(values, own), changes))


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


def differences(old: Recipe, new: Recipe) -> list[str]:
    """A line for each key that differs and must not."""
    before, after = (
        dict(flattened(each.model_dump(mode="json", exclude=set(FREE_KEYS)))) for each in (old, new)
    )
    return [
        f"{key}: was {before.get(key, 'absent')!r}, is now {after.get(key, 'absent')!r}"
        for key in before | after
        if before.get(key) != after.get(key)
    ]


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
