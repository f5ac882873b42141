"""Running variants of a recipe over several seeds, and comparing their strength against a fixed panel."""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ...agents.player import Player
from ...agents.storage import seal, unseal, write_atomically
from ...bridge.errors import EngineError, InputError, unknown
from ...envs.config import EnvConfig
from ...envs.settings import Settings
from ...evaluation.matches.executor import LocalExecutor, check_players
from ...evaluation.matches.intervals import gap_of_means, t_margin
from ...evaluation.matches.match import Match
from ...evaluation.matches.rules import differing, rules_of
from ..folder import SeasonFolder, is_season
from ..players import load_player
from ..recipe import Recipe
from ..recipe_file import load_recipe, override
from ..season.run import run_season
from ..toml_file import SHIPPED, find_toml, read_toml
from .exploit.run import Effort, run_exploit

SCORES_FORMAT = 1


class Matrix(Settings):
    """docs/seasons.md explains each key."""

    recipe: str = "default"
    base: dict[str, Any] = Field(default_factory=dict)
    variants: dict[str, dict[str, Any]] = Field(min_length=1)
    seeds: tuple[int, ...] = Field((0, 1, 2), min_length=2)
    panel: tuple[str, ...] = Field(("bot:balanced",), min_length=1)
    games: int = Field(100, ge=2)
    judged: Literal["best", "last"] = "best"
    exploited: tuple[str, ...] = ()
    exploit: Effort | None = None
    against: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds: each may appear only once")
        for name in self.variants:
            if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,59}", name):
                raise ValueError(
                    f"{name!r} cannot name a variant: use lower-case letters, digits, _, . and -"
                )
        for name in set(self.exploited) - set(self.variants):
            raise unknown("variant in `exploited`", name, self.variants)
        for name in {*self.against, *self.against.values()} - set(self.variants):
            raise unknown("variant in `against`", name, self.variants)
        return self

    def baseline_of(self, variant: str) -> str | None:
        """The variant that this one is compared with, unless that is itself."""
        baseline = self.against.get(variant, next(iter(self.variants)))
        return None if baseline == variant else baseline

    def part(self, variants: Sequence[str] = (), seeds: Sequence[int] = ()) -> Self:
        """With only these variants, each keeping its baseline, and these seeds. Either may be left out."""
        for name in set(variants) - set(self.variants):
            raise unknown("variant", name, self.variants)
        kept = {name: own for name, own in self.variants.items() if name in variants or not variants}
        exploited = tuple(name for name in self.exploited if name in kept)
        against = {name: self.baseline_of(name) or name for name in kept}
        chosen = tuple(dict.fromkeys(seeds)) or self.seeds
        return self.model_copy(
            update={"variants": kept, "exploited": exploited, "against": against, "seeds": chosen}
        )

    def recipe_of(self, variant: str, seed: int) -> Recipe:
        try:
            return override(load_recipe(self.recipe, self.base), self.variants[variant] | {"seed": seed})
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


@dataclass(frozen=True)
class Strength:
    variant: str
    scores: tuple[float, ...]
    """Each seed's mean score against the panel."""
    exploiter: tuple[float, ...]
    """For each seed, what the best exploiter scored against it; empty if none was sought."""

    def compared_with(self, other: "Strength") -> str:
        """By Welch's test over seeds, at 5%."""
        return _verdict(self.scores, other.scores, "stronger", "weaker")

    def exploitability_beside(self, other: "Strength") -> str:
        """By the same test. Empty unless both were exploited."""
        if not self.exploiter or not other.exploiter:
            return ""
        return _verdict(self.exploiter, other.exploiter, "more exploitable", "less exploitable")


def difference(scores: Sequence[float], others: Sequence[float]) -> tuple[float, float, float]:
    """Of the means, and the ends of its 95% interval by Welch. With no spread, it could be anything."""
    gap, half = gap_of_means(scores, others)
    if half is None:
        return gap, -1.0, 1.0
    return gap, max(gap - half, -1.0), min(gap + half, 1.0)


def _verdict(scores: Sequence[float], others: Sequence[float], higher: str, lower: str) -> str:
    _, low, high = difference(scores, others)
    return higher if low > 0 else lower if high < 0 else "within the noise"


def over_seeds(scores: Sequence[float]) -> tuple[float, float, float]:
    """The mean and the ends of its 95% interval, by Student's t. From one seed, it could be anything."""
    mean = fmean(scores)
    if len(scores) == 1:
        return mean, 0.0, 1.0
    half = t_margin(stdev(scores) / len(scores) ** 0.5, len(scores) - 1)
    return mean, max(mean - half, 0.0), min(mean + half, 1.0)


def load_matrix(config: str | os.PathLike[str]) -> Matrix:
    """A TOML file, or the name of a shipped matrix."""
    return Matrix.parse(read_toml(find_toml(os.fspath(config), "matrix", SHIPPED / "matrices")))


def run_ablation(
    out: str | os.PathLike[str],
    matrix: Matrix,
    workers: int | None = None,
    note: Callable[[str], None] = lambda text: None,
) -> list[Strength]:
    """Play or resume one season for each variant and seed, in `out/VARIANT/seed-N`, and judge it."""
    recipes = {
        (name, seed): matrix.recipe_of(name, seed) for seed in matrix.seeds for name in matrix.variants
    }
    panel, engines = (
        [load_player(name) for name in matrix.panel],
        {each.env.engine for each in recipes.values()},
    )
    if len(engines) > 1:
        raise InputError("results from different engines are never compared; give all variants the same one")
    check_players(panel, EnvConfig(engine=engines.pop(), entities=True))
    for name in matrix.exploited:  # so that a mistake in [exploit] is named before anything is trained
        Effort.parse(matrix.effort_for(recipes[name, matrix.seeds[0]])).recipe("from-random", panel[0])
    # The first release trained one exploiter for each season. Its scores are not those of `exploit`.
    if as_begun := not matrix.exploit and any(
        map(is_season, Path(out).expanduser().glob("*/seed-*-exploiter"))
    ):
        note(f"{out} goes on with one trained exploiter a season; an [exploit] table would change that.")
    scores: dict[str, list[float]] = {name: [] for name in matrix.variants}
    exploits: dict[str, list[float]] = {name: [] for name in matrix.variants}
    for number, ((name, seed), recipe) in enumerate(recipes.items(), 1):
        folder = Path(out).expanduser() / name / f"seed-{seed}"
        run_season(folder, recipe, workers=workers)
        agent = load_player(folder) if matrix.judged == "best" else _last(folder, recipe)
        scores[name].append(_score(folder, recipe, agent, panel, matrix.games, workers))
        if name in matrix.exploited and not as_begun:
            study = folder.with_name(f"{folder.name}-exploit") / agent.name.rpartition("@")[2]
            exploits[name].append(run_exploit(agent.name, study, workers, **matrix.effort_for(recipe)).score)
        elif name in matrix.exploited:
            lair = folder.with_name(f"{folder.name}-exploiter")
            hunt, games = _exploiting(matrix, seed, agent), matrix.games * len(panel)
            run_season(lair, hunt, workers=workers)
            exploits[name].append(_score(lair, recipe, _last(lair, hunt), [agent], games, workers))
        exploited = "".join(f", and its exploiter {score:.3f}" for score in exploits[name][-1:])
        note(f"{number} of {len(recipes)}: {name}, seed {seed}, scores {scores[name][-1]:.3f}{exploited}")
    return [Strength(name, tuple(scores[name]), tuple(exploits[name])) for name in matrix.variants]


def _last(folder: Path, recipe: Recipe) -> Player:
    """The first main agent, as the season left it."""
    snapshots = [
        name for name in SeasonFolder(folder).players() if name.rpartition("-")[0] == recipe.first_main
    ]
    return load_player(f"{folder}@{snapshots[-1]}")


def _exploiting(matrix: Matrix, seed: int, target: Player) -> Recipe:
    """The base recipe, with `target` as the only opponent."""
    folder, _, member = target.name.rpartition("@")
    league = dict.fromkeys(("scripted_share", "self_play_share", "forgotten_share"), 0)
    never = dict.fromkeys(("snapshot_steps", "snapshot_min_steps"), 2**62)
    opponents = [f"{Path(folder).resolve()}@{member}"]
    changes = {"seed": seed, "league": league | never | {"opponents": opponents}}
    return override(load_recipe(matrix.recipe, matrix.base), changes)


def _score(
    folder: Path, recipe: Recipe, player: Player, opponents: Sequence[Player], games: int, workers: int | None
) -> float:
    """On the default maps of a match, which no season trains on. It is kept in the season's folder."""
    entities = any(each.needs_entities for each in (player, *opponents))
    config = recipe.evaluation_env().model_copy(update={"maps": (), "entities": entities})
    path, keys = folder / "ablation.json", [each.key for each in (player, *opponents)]
    with LocalExecutor(config, workers) as executor:
        terms = {"players": keys, "games": games, "versions": dict(executor.fingerprint())}
        kept = unseal(path, path.read_bytes(), "ablation", SCORES_FORMAT) if path.exists() else {}
        if all(keys) and kept.get("terms") == terms:
            return fmean(kept["scores"])
        matches = [Match(player, other, games=games).play(executor) for other in opponents]
    scores = [match.estimate.score for match in matches if match.complete and match.estimate]
    if len(scores) < len(matches):
        raise EngineError(f"some of {player.name}'s games failed; run the same command again")
    write_atomically(
        path, json.dumps(seal("ablation", SCORES_FORMAT, {"terms": terms, "scores": scores})).encode()
    )
    return fmean(scores)
