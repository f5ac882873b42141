"""Resolving what a user asks for into a whole Recipe, and comparing recipes."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, Self

from ...agents.networks.inference import NetworkPolicy
from ...agents.settings import NEWEST
from ...agents.storage import DamagedFileError
from ...bridge.errors import InputError
from ...bridge.maps import is_generated
from ...bridge.paths import expanded
from ...envs import plugins
from ..files.folder import SeasonFolder
from ..files.migrations import recipe_of_format_1
from ..files.shipped import CONFIGS, find_shipped, find_toml, version_of
from ..files.toml_file import read_toml
from ..players import load_player, season_of
from .recipe import BUDGET, FREE_KEYS, Recipe, merged

__all__ = ["load_recipe", "override"]

Config = str | os.PathLike[str] | None
"""A TOML file, a season's `season.json`, or the name of a shipped recipe."""
_RECIPES = "*.toml"


def load_recipe(config: Config = None, overrides: Mapping[str, Any] = {}) -> Recipe:
    """A TOML file, a `season.json` or a shipped recipe, with `overrides` such as `{"ppo.epochs": 4}`.

    What a file leaves out comes from its `base`, on OpenRA from `openra` next, and last from `default`.
    With no `config`, it is the recipe of the season that `start_from` names, or else `default`.
    """
    return Request.read(config, overrides).resolve()


@dataclass(frozen=True)
class Request:
    """What the user asked for, before any default is filled in."""

    base: Path | None
    """The shipped recipe that they named."""
    own: dict[str, Any] | None
    """The keys in their file. It is None if they named neither a file nor a shipped recipe."""
    changes: dict[str, Any]
    version: str | None = None
    """The Spec that they put after the shipped recipe's name, such as `v1`."""
    original: SeasonFolder | None = None
    """The season whose `season.json` they named."""

    @classmethod
    def read(cls, config: Config, overrides: Mapping[str, Any]) -> Self:
        if config is None:
            return cls(None, None, nested(overrides))
        path = find_toml(name := os.fspath(config), "recipe", _RECIPES)
        if path.suffix.lower() == ".json":
            return cls(None, {}, nested(overrides), original=SeasonFolder.of_record(path))
        own = {"base": name} if path != expanded(name) else read_toml(path, recipe_of_format_1)
        if "base" not in own:
            return cls(None, own, nested(overrides))
        try:
            base = find_shipped(name := str(own.pop("base")), "shipped recipe", _RECIPES)
        except InputError as error:
            raise InputError(f"base: {error}") from None
        return cls(base, own, nested(overrides), version_of(base) if ":" in name else None)

    @property
    def stated(self) -> dict[str, Any]:
        """The keys that the user set. Unlike a shipped recipe's, they mean the same in every release."""
        return merged({"spec": self.version} if self.version else {}, merged(self.own or {}, self.changes))

    def resolve(self, spec: str | None = None) -> Recipe:
        """`spec` is used if none was asked for, in place of that of `start_from` or else the newest."""
        values = self._of_original(self.original) if self.original else self._of_layers(spec)
        return Recipe.parse(merged(values, self.changes)).stating(self.stated)

    def _of_original(self, season: SeasonFolder) -> dict[str, Any]:
        try:
            record = season.record
        except DamagedFileError as error:
            raise DamagedFileError(
                f"{error}. To vary a season, leave its file as it is and use --set"
            ) from None
        self._check_trust(season.record_path, [record["recipe"], record["roster"]])
        return season.recipe_as_meant

    def _of_layers(self, spec: str | None) -> dict[str, Any]:
        layers = [read_toml(self.base)] if self.base and self.base.stem != "default" else []
        asked = reduce(merged, (*layers, self.own or {}, self.changes), dict[str, Any]())
        start = str(asked.get("start_from") or "")
        spec = version_of(self.base) if self.base else asked.get("spec") or spec or _spec_of(start)
        env = asked.get("env")
        engine = env.get("engine") if isinstance(env, dict) else None
        if self.own is None and (values := _continued(start, spec, engine)):
            self._check_trust(start, merged(values, self.changes))
            return values
        return reduce(_laid_over, (*layers, self.own or {}), _defaults(spec, engine))

    def _check_trust(self, source: object, values: object) -> None:
        """A season may be a stranger's, so the code that it names runs only if the user trusts it."""
        for name in sorted(code_in(values) - code_in(self.changes)):
            plugins.load_for(source, name)


def override(recipe: Recipe, overrides: Mapping[str, Any]) -> Recipe:
    """The recipe with some keys changed, such as `{"minutes": 20}`."""
    changes = nested(overrides)
    changed = Recipe.parse(merged(recipe.model_dump(mode="json"), changes))
    return changed.stating(merged(recipe.stated, changes))


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Reads `key=value` texts. A value is TOML, or else a plain word."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise InputError(f"cannot read {assignment!r}; write it like ppo.epochs=4")
        try:
            overrides[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            # A shell strips the quotes from ["bot:blitz", "bot:armour"].
            listed = text.startswith("[") and text.endswith("]")
            overrides[key] = [word.strip() for word in text[1:-1].split(",")] if listed else text
    return overrides


def differences(old: Recipe, new: Recipe) -> list[str]:
    """A line for each of the `differing_keys`."""
    return [f"{key}: was {was!r}, is now {now!r}" for key, (was, now) in differing_keys(old, new).items()]


def differing_keys(old: Recipe, new: Recipe) -> dict[str, tuple[Any, Any]]:
    """Both values of each key that differs, of those that a season keeps when it is resumed."""
    before, after = (
        dict(flattened(each.model_dump(mode="json", exclude=set(FREE_KEYS)))) for each in (old, new)
    )
    pairs = {key: (before.get(key, "absent"), after.get(key, "absent")) for key in before | after}
    return {key: (was, now) for key, (was, now) in pairs.items() if was != now}


def nested(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Turns dotted keys into tables."""
    if all(overrides.get(key) is not None for key in BUDGET):
        raise InputError("give either minutes or steps, not both")
    values: dict[str, Any] = {}
    for key, value in overrides.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        values = merged(values, value)
    return values


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Turns tables into dotted keys."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _spec_of(start: str) -> str:
    # A player that does not load is reported when the season starts, once the recipe's code is imported.
    with suppress(InputError):
        if start and isinstance(policy := load_player(start).policy, NetworkPolicy):
            return policy.spec
    return NEWEST


def code_in(value: object) -> set[str]:
    """Every `py:` name among a recipe's keys and values."""
    if isinstance(value, dict | list | tuple):
        return set().union(*map(code_in, value.items() if isinstance(value, dict) else value))
    return {value} if isinstance(value, str) and value.strip().lower().startswith(plugins.PREFIX) else set()


def _shipped_for(spec: object, name: str) -> dict[str, Any]:
    """A user's own Spec takes the recipes of the newest."""
    versions = {path.name: path for path in CONFIGS.iterdir()}
    return read_toml(versions.get(str(spec).strip().lower(), CONFIGS / NEWEST) / f"{name}.toml")


def _defaults(spec: object, engine: object) -> dict[str, Any]:
    values = merged(Recipe().model_dump(), _shipped_for(spec, "default")) | {"spec": spec}
    return merged(values, _shipped_for(spec, "openra")) if engine == "openra" else values


def _continued(start: str, spec: object, engine: object) -> dict[str, Any] | None:
    """The recipe with which a player of a season goes on, or None if `start` is no such player of `spec`.

    On another engine, the keys that `openra` sets are those of that engine's default recipe instead.
    """
    if not (season := season_of(start)) or SeasonFolder(season).recipe["spec"] != spec:
        return None
    values: dict[str, Any] = SeasonFolder(season).recipe | {"first": {}, "first_share": 0}
    values["learners"] = {name: own | {"init": ""} for name, own in values["learners"].items()}
    if engine in (None, values["env"]["engine"]):
        return values
    defaults = dict(flattened(_defaults(spec, engine)))
    keys = [key for key, _ in flattened(_shipped_for(spec, "openra"))]
    sizes = {key: defaults[key] for key in keys if not key.startswith(("cloning.", "learners."))}
    sizes |= {f"learners.{name}.updates": defaults["learners.main.updates"] for name in values["learners"]}
    for table in ("env", "evaluation"):
        sizes[f"{table}.maps"] = [name for name in values[table]["maps"] if not is_generated(name)]
    return merged(values, nested(sizes))


def _laid_over(values: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """As `merged`, except that a `[learners]` table replaces the one below it whole."""
    return merged({key: value for key, value in values.items() if key != "learners" or key not in own}, own)
