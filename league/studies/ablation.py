"""Running variants of a recipe over several seeds, and comparing their strength against a fixed panel."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import fmean

from ...agents.player import Player
from ...agents.storage import seal, unseal, write_atomically
from ...bridge.errors import EngineError, InputError
from ...bridge.paths import expanded
from ...envs.config import EnvConfig
from ...evaluation.matches.executor import LocalExecutor, check_players
from ...evaluation.matches.match import Match
from ...evaluation.outputs import check_output_folder
from ...evaluation.versions import versions_of
from ..compute.backends import open_compute
from ..files.ablation_summary import write_summary
from ..files.folder import SeasonFolder
from ..files.version import code_version
from ..players import load_player
from ..recipes.loading import code_in, differences, override
from ..recipes.recipe import BUDGET, Recipe
from ..season.parts import load_code
from ..season.run import run_season
from .budgets import begun_with, budget_of, is_spent, refuse_unequal, season_excess
from .exploit.run import Effort, run_exploit
from .matrix import Matrix, load_matrix
from .side_by_side import Job, Room, side_by_side
from .strength import Strength, summary

__all__ = ["load_matrix", "run_ablation"]

SCORES_FORMAT = 2


def run_ablation(
    out: str | os.PathLike[str],
    matrix: Matrix,
    workers: int | None = None,
    note: Callable[[str], None] = lambda text: None,
    ray: str | None = None,
) -> list[Strength]:
    """Play or resume one season for each variant and seed, in `out/VARIANT/seed-N`, and judge it.

    The seasons share out `workers`, which by default are all the cores, or all the CPUs of the cluster at the
    address `ray`. Exploiters are sought on this machine. `write_report(out)` then shows the scores.
    """
    out = expanded(out)
    folders = {(name, seed): out / name / f"seed-{seed}" for seed in matrix.seeds for name in matrix.rows}
    recipes = _checked(matrix, folders)
    # Another process cannot import the code that a script or a notebook defines itself.
    code = code_in([matrix.panel, *(each.model_dump() for each in recipes.values())])
    alone = any(name.startswith("py:__main__:") for name in code)
    seasons, studies = dict[Path, Job](), dict[Path, Job]()
    for (name, _), folder in folders.items():
        recipe, budget = recipes[folder], budget_of(recipes[folder])
        if (earlier := begun_with(folder)) and earlier != budget:
            note(f"{folder} began with a budget of {earlier}, and goes on to {budget}.")
        play = partial(_play, matrix, folder, recipe, ray)
        seasons[folder] = Job(play, recipe, budget.timed, is_spent(folder, recipe))
        if matrix.is_exploited(name):
            timed = Effort.parse(matrix.effort_for(recipe)).budget().timed
            studies[folder] = Job(partial(_exploit, matrix, folder, recipe), recipe, timed)
    titles = {folder: f"{name}, seed {seed}" for (name, seed), folder in folders.items()}
    scores, exploits = dict[Path, float](), dict[Path, float]()
    for folder, score in side_by_side(seasons, Room.of(workers, ray, alone), note):
        scores[folder] = score
        note(f"{len(scores)} of {len(seasons)}: {titles[folder]}, scores {score:.3f}")
    # More training may have changed the players.
    refuse_unequal([line for folder in studies for line in _exploit_problems(matrix, folder)])
    for folder, score in side_by_side(studies, Room.of(None if ray else workers, None, alone), note):
        exploits[folder] = score
        note(f"{len(exploits)} of {len(studies)}: the exploiter of {titles[folder]}, scores {score:.3f}")

    def by_seed(results: Mapping[Path, float], name: str) -> tuple[float, ...]:
        return tuple(results[folders[name, seed]] for seed in matrix.seeds if folders[name, seed] in results)

    strengths = [Strength(name, by_seed(scores, name), by_seed(exploits, name)) for name in matrix.rows]
    write_summary(out, summary(matrix, strengths))
    return strengths


def _checked(matrix: Matrix, folders: Mapping[tuple[str, int], Path]) -> dict[Path, Recipe]:
    """The recipe for each folder. Whatever is wrong with the matrix is named before anything is trained."""
    recipes = {folder: matrix.recipe_of(name, seed) for (name, seed), folder in folders.items()}
    exploited = [folder for (name, _), folder in folders.items() if matrix.is_exploited(name)]
    panel = [load_player(name) for name in matrix.panel]
    engines = {each.env.engine for each in recipes.values()}
    if len(engines) > 1:
        raise InputError("results from different engines are never compared; give all variants the same one")
    check_players(panel, EnvConfig(engine=engines.pop()))
    for folder in exploited:
        Effort.parse(matrix.effort_for(recipes[folder])).recipe("from-random", panel[0])
    for folder, recipe in recipes.items():
        load_code(recipe)
        check_output_folder(folder, "--out")
    recipes = _as_begun(recipes)
    problems = [line for folder, recipe in recipes.items() for line in _budget_problems(folder, recipe)]
    for folder in exploited:
        if begun_with(folder) == budget_of(recipes[folder]):
            problems += _exploit_problems(matrix, folder)
    refuse_unequal(problems)
    return recipes


def _play(matrix: Matrix, folder: Path, recipe: Recipe, ray: str | None, workers: int) -> float:
    run_season(folder, recipe, workers=workers, ray=None if is_spent(folder, recipe) else ray)
    return _score(matrix, folder, recipe, ray, workers)


def _exploit(matrix: Matrix, folder: Path, recipe: Recipe, workers: int) -> float:
    agent = _judged(matrix, folder)
    return run_exploit(agent.name, _study_folder(folder, agent), workers, **matrix.effort_for(recipe)).score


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


def _score(matrix: Matrix, folder: Path, recipe: Recipe, ray: str | None, workers: int) -> float:
    """The mean score on a match's default maps, which no season trains on. The season's folder keeps it."""
    player, opponents, games = _judged(matrix, folder), list(map(load_player, matrix.panel)), matrix.games
    config = recipe.evaluation_env().model_copy(update={"maps": ()})
    path, keys = folder / "ablation.json", [each.key for each in (player, *opponents)]
    with LocalExecutor(config, 1) as local:
        terms = {
            "players": keys,
            "games": games,
            "versions": versions_of(local.fingerprint(), (player, *opponents)),
        }
        # Format 1 stored the fingerprint itself, and left the version of any other Spec to the keys.
        earlier = terms | {"versions": dict(local.fingerprint())}
    kept = unseal(path, path.read_bytes(), "ablation", SCORES_FORMAT) if path.exists() else {}
    if all(keys) and kept.get("terms") in (terms, earlier):
        return fmean(kept["scores"])
    with open_compute(workers, ray) as compute, compute.executor(config) as executor:
        matches = [Match(player, other, games=games).play(executor) for other in opponents]
    scores = [match.estimate.score for match in matches if match.complete and match.estimate]
    if len(scores) < len(matches):
        raise EngineError(f"some of {player.name}'s games failed; run the same command again")
    write_atomically(
        path, json.dumps(seal("ablation", SCORES_FORMAT, {"terms": terms, "scores": scores})).encode()
    )
    return fmean(scores)
