"""The file that describes an ablation: its variants, seeds and opponents."""

import os
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from ...bridge.errors import InputError, unknown
from ...envs.config import EnvConfig
from ...envs.settings import Settings
from ...evaluation.matches.rules import differing, rules_of
from ...evaluation.ratings.leaderboard import ANCHOR
from ..files.migrations import matrix_of_format_1
from ..files.shipped import find_toml
from ..files.toml_file import read_toml
from ..recipes.loading import flattened, load_recipe, nested, override
from ..recipes.recipe import Recipe, merged
from .exploit.run import Effort
from .grid import checked_grid, points_of


class Variant(NamedTuple):
    """One row of an ablation: a table of `[variants]`, at a point of the grid. Either name may be empty."""

    table: str
    point: str
    values: dict[str, Any]
    """The point's value for each key of the grid."""


def _name(table: str, point: str) -> str:
    return ",".join(filter(None, (table, point)))


class Matrix(Settings):
    """The variants, seeds and opponents of an ablation. The manual explains each key."""

    recipe: str = "default"
    base: dict[str, Any] = Field(default_factory=dict)
    variants: dict[str, dict[str, Any]] = Field(default_factory=dict)
    grid: dict[str, Any] = Field(default_factory=dict)
    seeds: tuple[int, ...] = Field((0, 1, 2), min_length=2)
    panel: tuple[str, ...] = Field((ANCHOR,), min_length=1)
    games: int = Field(100, ge=2)
    judged: Literal["best", "last"] = "best"
    exploited: tuple[str, ...] = ()
    exploit: Effort | None = None
    against: dict[str, str] = Field(default_factory=dict)
    _all: dict[str, Variant] = PrivateAttr()
    _only: Sequence[str] = PrivateAttr(())

    _checked_grid = field_validator("grid")(checked_grid)

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        if not self.variants and not self.grid:
            raise ValueError("a matrix needs [variants], a [grid], or both")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds: each may appear only once")
        for name, own in self.variants.items():
            if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,59}", name):
                raise ValueError(
                    f"{name!r} cannot name a variant: use lower-case letters, digits, _, . and -"
                )
            if both := dict(flattened(own)).keys() & self.grid.keys():
                raise ValueError(f"variant {name} and the grid both set {min(both)}")
        points = points_of(self.grid).items()
        self._all = {
            _name(table, point): Variant(table, point, values)
            for table in self.variants or [""]
            for point, values in points
        }
        self._named(self.exploited, "variant in `exploited`")
        for name in {*self.against, *self.against.values()} - set(self.variants or self._all):
            raise unknown("variant in `against`", name, self.variants or self._all)
        return self

    @property
    def rows(self) -> dict[str, Variant]:
        """The variants to play, by name: each table of `[variants]` at each point of the grid."""
        return {name: self._all[name] for name in self._only or self._all}

    def is_exploited(self, variant: str) -> bool:
        return variant in self.exploited or self._all[variant].table in self.exploited

    def baseline_of(self, variant: str) -> str | None:
        """The variant that this one is compared with, or None if it is its own baseline.

        A table of `[variants]` is compared with its baseline at the same point of the grid. The points of
        a table that has no baseline are compared with its first.
        """
        own, first = self._all[variant], next(iter(self._all.values()))
        if not own.table:
            baseline = self.against.get(variant, first.point)
        else:
            table = self.against.get(own.table, first.table)
            baseline = _name(table, first.point if table == own.table else own.point)
        return None if baseline == variant else baseline

    def part(self, variants: Sequence[str] = (), seeds: Sequence[int] = ()) -> Self:
        """The matrix with only these variants and seeds. An empty list keeps all. Baselines do not change."""
        part = self.model_copy(update={"seeds": tuple(dict.fromkeys(seeds)) or self.seeds})
        part._only = self._named(variants, "variant") or self._only
        return part

    def recipe_of(self, variant: str, seed: int) -> Recipe:
        own = self._all[variant]
        try:
            changes = merged(nested(self.variants.get(own.table, {})), nested(own.values))
            return override(load_recipe(self.recipe, self.base), changes | {"seed": seed})
        except InputError as error:
            raise InputError(f"variant {variant}: {error}") from None

    def effort_for(self, recipe: Recipe) -> dict[str, Any]:
        """The arguments of `run_exploit` for a season's player. Every variant's has the same budget."""
        effort, base = self.exploit or Effort(), load_recipe(self.recipe, self.base)
        defaults = {"games": self.games * len(self.panel)}
        budget = {"minutes": base.minutes} if base.minutes else {"steps": base.steps or 1}
        own = effort.model_dump(exclude_defaults=True) | {"seed": effort.seed + recipe.seed}
        rules = differing(rules_of(recipe.evaluation_env()), EnvConfig())
        overrides = {f"env.{key}": value for key, value in rules.items()} | effort.overrides
        return defaults | ({} if effort.minutes or effort.steps else budget) | own | {"overrides": overrides}

    def _named(self, names: Sequence[str], what: str) -> list[str]:
        """The variants that have these names. The name of a table stands for all its points."""
        for name in set(names) - {*self._all, *self.variants}:
            raise unknown(what, name, self.variants | dict.fromkeys(self._all))
        return [name for name, own in self._all.items() if name in names or own.table in names]


def load_matrix(config: str | os.PathLike[str]) -> Matrix:
    """A TOML file, or the name of a shipped matrix."""
    path = find_toml(os.fspath(config), "matrix", "matrices/*.toml")
    return Matrix.parse(read_toml(path, matrix_of_format_1))
