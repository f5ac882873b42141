"""Running variants of a recipe over several seeds, and comparing their strength against a fixed panel."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from ...evaluation.intervals import gap_of_means, t_margin
from ...evaluation.matches.executor import LocalExecutor, check_players
from ...evaluation.matches.match import Match
from ...evaluation.matches.rules import differing, rules_of
from ...evaluation.outputs import check_output_folder
from ...evaluation.ratings.leaderboard import ANCHOR
from ...evaluation.versions import versions_of
from ..files.folder import SeasonFolder
from ..files.migrations import matrix_of_format_1
from ..files.shipped import find_toml
from ..files.toml_file import read_toml
from ..files.version import code_version
from ..players import load_player
from ..recipes.loading import differences, load_recipe, override
from ..recipes.recipe import BUDGET, Recipe
from ..season.run import run_season
from .budgets import Budget, begun_with, refuse_unequal, season_excess
from .exploit.run import Effort, run_exploit

SCORES_FORMAT = 2


class Matrix(Settings):
    """The variants, seeds and opponents of an ablation. The manual explains each key."""

    recipe: str = "default"
    base: dict[str, Any] = Field(default_factory=dict)
    variants: dict[str, dict[str, Any]] = Field(min_length=1)
    seeds: tuple[int, ...] = Field((0, 1, 2), min_length=2)
    panel: tuple[str, ...] = Field((ANCHOR,), min_length=1)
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
        """The variant that this one is compared with, or None if it is its own baseline."""
        baseline = self.against.get(variant, next(iter(self.variants)))
        return None if baseline == variant else baseline

    def part(self, variants: Sequence[str] = (), seeds: Sequence[int] = ()) -> Self:
        """The matrix with only these variants and seeds. An empty list keeps all. Baselines do not change."""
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
        """The verdict of Welch's test over the seeds, at the 5% level."""
        return _verdict(self.scores, other.scores, "stronger", "weaker")

    def exploitability_beside(self, other: "Strength") -> str:
        """The same test's verdict on the exploiters' scores. It is empty unless both were exploited."""
        if not self.exploiter or not other.exploiter:
            return ""
        return _verdict(self.exploiter, other.exploiter, "more exploitable", "less exploitable")


def difference(scores: Sequence[float], others: Sequence[float]) -> tuple[float, float, float]:
    """The difference of the means, and Welch's 95% interval, which is −1 to 1 if the scores do not vary."""
    gap, half = gap_of_means(scores, others)
    if half is None:
        return gap, -1.0, 1.0
    return gap, max(gap - half, -1.0), min(gap + half, 1.0)


def _verdict(scores: Sequence[float], others: Sequence[float], higher: str, lower: str) -> str:
    _, low, high = difference(scores, others)
    return higher if low > 0 else lower if high < 0 else "within the noise"


def over_seeds(scores: Sequence[float]) -> tuple[float, float, float]:
    """The mean and the ends of its 95% interval, by Student's t. One seed gives the interval 0 to 1."""
    mean = fmean(scores)
    if len(scores) == 1:
        return mean, 0.0, 1.0
    half = t_margin(stdev(scores) / len(scores) ** 0.5, len(scores) - 1)
    return mean, max(mean - half, 0.0), min(mean + half, 1.0)


def load_matrix(config: str | os.PathLike[str]) -> Matrix:
    """A TOML file, or the name of a shipped matrix."""
    path = find_toml(os.fspath(config), "matrix", "matrices/*.toml")
    return Matrix.parse(read_toml(path, matrix_of_format_1))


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
    panel = [load_player(name) for name in matrix.panel]
    engines = {each.env.engine for each in recipes.values()}
    if len(engines) > 1:
        raise InputError("results from different engines are never compared; give all variants the same one")
    check_players(panel, EnvConfig(engine=engines.pop(), entities=True))
    for name in matrix.exploited:  # so that a mistake in [exploit] is named before anything is trained
        Effort.parse(matrix.effort_for(recipes[name, matrix.seeds[0]])).recipe("from-random", panel[0])
    folders = {(name, seed): Path(out).expanduser() / name / f"seed-{seed}" for name, seed in recipes}
    for folder in folders.values():
        check_output_folder(folder, "--out")
    arms = _as_begun({folders[arm]: recipe for arm, recipe in recipes.items()})
    problems = [line for folder, recipe in arms.items() for line in _budget_problems(folder, recipe)]
    for (name, _), folder in folders.items():
        if name in matrix.exploited and begun_with(folder) == budget_of(arms[folder]):
            problems += _exploit_problems(matrix, folder)
    refuse_unequal(problems)
    scores: dict[str, list[float]] = {name: [] for name in matrix.variants}
    exploits: dict[str, list[float]] = {name: [] for name in matrix.variants}
    for number, ((name, seed), folder) in enumerate(folders.items(), 1):
        recipe, budget = arms[folder], budget_of(arms[folder])
        if (earlier := begun_with(folder)) and earlier != budget:
            note(f"{folder} began with a budget of {earlier}, and goes on to {budget}.")
        run_season(folder, recipe, workers=workers)
        agent = _judged(matrix, folder)
        scores[name].append(_score(folder, recipe, agent, panel, matrix.games, workers))
        if name in matrix.exploited:
            refuse_unequal(_exploit_problems(matrix, folder))  # more training may have changed the player
            study = _study_folder(folder, agent)
            exploits[name].append(run_exploit(agent.name, study, workers, **matrix.effort_for(recipe)).score)
        exploited = "".join(f", and its exploiter {score:.3f}" for score in exploits[name][-1:])
        note(f"{number} of {len(recipes)}: {name}, seed {seed}, scores {scores[name][-1]:.3f}{exploited}")
    return [Strength(name, tuple(scores[name]), tuple(exploits[name])) for name in matrix.variants]


def budget_of(recipe: Recipe) -> Budget:
    return Budget.given(recipe.minutes, recipe.steps)


def _stored(folder: Path) -> Recipe:
    return Recipe.parse(SeasonFolder(folder).recipe)


def _as_begun(arms: Mapping[Path, Recipe]) -> dict[Path, Recipe]:
    """The recipe for each season's folder, given those that the matrix stands for today.

    The shipped recipes may have changed since another release began a variant. All its seeds then take the
    recipe that it stored, and it is compared only with variants that the same release began.
    """
    now, releases, recipes = code_version(), dict[Path, dict[str, Path]](), {}
    for variant in {folder.parent for folder in arms}:
        begun = [each for each in sorted(variant.glob("seed-*[0-9]")) if begun_with(each)]
        releases[variant] = {SeasonFolder(each).record["code_version"]: each for each in begun}
    one_release = set.intersection(*map(set, releases.values()))
    for folder, today in arms.items():
        older = next((each for release, each in releases[folder.parent].items() if release != now), None)
        recipe = override(_stored(older), today.stated) if older and one_release else today
        model = folder if begun_with(folder) else older
        if model and (changes := differences(override(_stored(model), {"seed": recipe.seed}), recipe)):
            raise InputError(
                "\n  ".join((f"{model} was started with another recipe:", *changes))
                + "\nGive the matrix those values again, or use another --out."
            )
        recipes[folder] = override(recipe, today.model_dump(include=set(BUDGET), exclude_none=True))
    return recipes


def _budget_problems(folder: Path, recipe: Recipe) -> Iterator[str]:
    budget, earlier = budget_of(recipe), begun_with(folder)
    if used := season_excess(folder, budget):
        yield f"{folder}: {used} are used, of a budget of {earlier}, and its budget is now {budget}"
    elif recipe.first_share and earlier not in (None, budget):
        yield f"{folder}: its first season had a share of {earlier}, and cannot be given one of {budget}"


def _exploit_problems(matrix: Matrix, folder: Path) -> list[str]:
    agent = _judged(matrix, folder)
    return Effort.parse(matrix.effort_for(_stored(folder))).excesses(agent, _study_folder(folder, agent))


def _study_folder(folder: Path, agent: Player) -> Path:
    return folder.with_name(f"{folder.name}-exploit") / agent.name.rpartition("@")[2]


def _judged(matrix: Matrix, folder: Path) -> Player:
    """The season's best player, or the last snapshot of its first main agent."""
    if matrix.judged == "best":
        return load_player(folder)
    main = _stored(folder).first_main
    snapshots = [name for name in SeasonFolder(folder).players() if name.rpartition("-")[0] == main]
    return load_player(f"{folder}@{snapshots[-1]}")


def _score(
    folder: Path, recipe: Recipe, player: Player, opponents: Sequence[Player], games: int, workers: int | None
) -> float:
    """The mean score on a match's default maps, which no season trains on. The season's folder keeps it."""
    entities = any(each.needs_entities for each in (player, *opponents))
    config = recipe.evaluation_env().model_copy(update={"maps": (), "entities": entities})
    path, keys = folder / "ablation.json", [each.key for each in (player, *opponents)]
    with LocalExecutor(config, workers) as executor:
        terms = {
            "players": keys,
            "games": games,
            "versions": versions_of(executor.fingerprint(), (player, *opponents)),
        }
        # Format 1 stored the fingerprint itself, and left the version of any other Spec to the keys.
        earlier = terms | {"versions": dict(executor.fingerprint())}
        kept = unseal(path, path.read_bytes(), "ablation", SCORES_FORMAT) if path.exists() else {}
        if all(keys) and kept.get("terms") in (terms, earlier):
            return fmean(kept["scores"])
        matches = [Match(player, other, games=games).play(executor) for other in opponents]
    scores = [match.estimate.score for match in matches if match.complete and match.estimate]
    if len(scores) < len(matches):
        raise EngineError(f"some of {player.name}'s games failed; run the same command again")
    write_atomically(
        path, json.dumps(seal("ablation", SCORES_FORMAT, {"terms": terms, "scores": scores})).encode()
    )
    return fmean(scores)
