"""Starting, resuming and ending a season."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from typing import Any

from filelock import FileLock, Timeout

from ...agents.storage import DamagedFileError
from ...bridge.errors import InputError
from ...bridge.paths import expanded
from ...evaluation.game_log import GameLog
from ...evaluation.ratings.leaderboard import Leaderboard, rate
from ..compute.backends import Compute, open_compute
from ..files.folder import SeasonFolder
from ..files.migrations import with_old_champion
from ..files.sources import keep_source
from ..files.version import code_version
from ..recipes.loading import Config, Request, differences, override
from ..recipes.recipe import Recipe
from .original import likeness
from .parts import blaming_users_code, load_code
from .plan import Plan, first_season, save_imports, write_record
from .roster import Roster, going_on_from
from .state import State, load_state
from .status import Observer

__all__ = ["run_season"]

_LOCK = ".lock"


def run_season(
    out: str | os.PathLike[str],
    recipe: Recipe | Config = None,
    overrides: Mapping[str, Any] = {},
    workers: int | None = None,
    observer: Observer | None = None,
    ray: str | None = None,
    learner_processes: int = 1,
) -> Leaderboard:
    """Play a season in the folder `out`, or resume the one that is there. Returns its leaderboard.

    `recipe` is a Recipe, or what `load_recipe` takes; the path of a `season.json` plays that season again.
    `overrides` change single keys, such as `{"minutes": 20}`. `ray` is the address of a cluster to work on.
    Each learner's games and updates are spread over `learner_processes`, which may differ from one call to
    the next.
    """
    folder, observer = SeasonFolder(expanded(out)), observer or Observer()
    asked = override(recipe, overrides) if isinstance(recipe, Recipe) else Request.read(recipe, overrides)
    original = asked.original if isinstance(asked, Request) else None
    if isinstance(asked, Request) and not _holds_season(folder):
        asked = asked.resolve()
    with open_compute(workers, ray, observer.note, learner_processes) as compute:
        board = _run(folder, asked, compute, observer, original)
    if original and (text := likeness(original, SeasonFolder(folder.path))):
        observer.note(text)
    return board


def _run(
    folder: SeasonFolder,
    asked: Recipe | Request,
    compute: Compute,
    observer: Observer,
    original: SeasonFolder | None = None,
) -> Leaderboard:
    with ExitStack() as stack:
        plan = None
        if isinstance(asked, Recipe) and not _holds_season(folder):
            compute.check(asked)
            plan = Plan.of(asked, original)
        stack.enter_context(_locked(folder))
        if plan and not _holds_season(folder):  # Another process may have begun it meanwhile.
            plan.write(folder)
        state = load_state(folder, observer.note)
        record = _record(folder, state, observer)
        stored = Recipe.parse(record["recipe"])
        trained = bool(state) or any(path.exists() for path in SeasonFolder(folder.first_path).state_paths)
        if upgraded := trained and record["code_version"] != code_version():
            observer.note(f"{folder.path} was begun by another version, and keeps the recipe that it stored.")
        recipe = _recipe_now(stored, asked, upgraded)
        changes = differences(stored, recipe)
        if changes and upgraded:  # A recipe file of format 1 now spells the old champion with its version.
            changes = differences(Recipe.parse(with_old_champion(record["recipe"])), recipe)
        if changes:
            if trained:
                raise InputError(
                    "\n  ".join((f"{folder.path} was started with another recipe:", *changes))
                    + "\nUse another --out for a new season, or leave out the recipe to resume this one."
                )
            record = Plan.of(recipe, original).write(folder)
        if recipe.first_share and state is None:
            record = _play_first(folder, recipe, record, compute, observer)
        log = stack.enter_context(_open_log(folder))
        done = state and state.finished(recipe.own_season()) and log.state("reported") == str(state.round)
        if done and _has_derived_files(folder, recipe):
            observer.note(f"{folder.path} is finished. More --minutes or --steps would continue it.")
        else:
            with blaming_users_code(recipe):
                _play(folder, recipe, record, state, log, compute, observer)
        return rate(log.scores(recipe.env.engine))


def _recipe_now(stored: Recipe, asked: Recipe | Request, upgraded: bool) -> Recipe:
    """The recipe that the user now asks for, for a season that has begun.

    If the package was `upgraded` since, its shipped recipes may have changed, so only the user's own keys
    count.
    """
    if upgraded or (isinstance(asked, Request) and asked.own is None):
        return override(stored, asked.stated)
    return asked.resolve(stored.spec) if isinstance(asked, Request) else asked


def _play_first(
    folder: SeasonFolder, recipe: Recipe, record: Mapping[str, Any], compute: Compute, observer: Observer
) -> dict[str, Any]:
    """Returns the folder's new record, in which each learner starts from its last snapshot there."""
    record = {**record, "recipe": recipe.model_dump(mode="json"), "budgets": _budgets(record, recipe, None)}
    write_record(folder, record)  # a resume keeps this budget
    observer.note(f"The first of two seasons takes {recipe.first_share:.0%} of the budget.")
    first = SeasonFolder(folder.first_path)
    _run(first, first_season(recipe, record["budgets"]), compute, observer)
    roster, imports = going_on_from(first, Roster(**record["roster"]))
    save_imports(folder, imports)
    write_record(folder, record := record | {"roster": asdict(roster)})
    observer.note(f"The second season goes on from {folder.first_path}.")
    return record


def _play(
    folder: SeasonFolder,
    recipe: Recipe,
    record: dict[str, Any],
    state: State | None,
    log: GameLog,
    compute: Compute,
    observer: Observer,
) -> None:
    # These import torch, which a finished season does without.
    from ...agents.networks.devices import choose_device
    from ..report import LiveReport, finish_season
    from .training import Training
    from .warm_up import compile_kernels

    choose_device(recipe.device)
    compute.check(recipe)
    load_code(recipe)
    if (resolved := recipe.model_dump(mode="json")) != record["recipe"]:
        record = record | {"recipe": resolved, "budgets": _budgets(record, recipe, state)}
        write_record(folder, record)
    roster = Roster(**record["roster"])
    for name in roster.python_players:
        keep_source(folder, name)
    whole, recipe = recipe, recipe.own_season()
    if state:
        observer.note(f"Resuming {folder.path} after round {state.round}, at {state.steps:,} steps.")
        state.record = record
        state.save(folder)  # mends either copy, and writes any snapshot that an interruption held up
    compile_kernels(recipe)
    with compute.executor(recipe.evaluation_env()) as executor:
        state = state or State(record, dict(executor.fingerprint()))
        refresh = LiveReport(folder, observer.note).refresh
        for budget in record.get("budgets", []):
            if budget["steps"] is None or state.round > budget["round"]:
                continue
            earlier = override(whole, {"steps": budget["steps"]}).own_season()
            # A season that is played again has these still ahead, or may lack the play-off that ends one.
            if state.round < budget["round"] or state.ended == [None, earlier.steps]:
                Training(folder, earlier, state, log, executor, compute, observer).run(
                    refresh, budget["round"]
                )
                state = load_state(folder, observer.note) or state
        Training(folder, recipe, state, log, executor, compute, observer).run(refresh)
        finish_season(SeasonFolder(folder.path), executor)
    log.set_state("reported", str(state.round))


def _budgets(record: Mapping[str, Any], recipe: Recipe, state: State | None) -> list[dict[str, Any]]:
    """The season's earlier budgets, now that it goes on under `recipe`. One in minutes has no `steps`."""
    budgets: list[dict[str, Any]] = record.get("budgets", [])
    if recipe.steps == (steps := record["recipe"]["steps"]):
        return budgets
    if state is None:
        return []
    budgets = [*budgets, {"steps": steps, "round": state.round}]
    return [each | {"round": min(each["round"], state.round)} for each in budgets]


def _has_derived_files(folder: SeasonFolder, recipe: Recipe) -> bool:
    folders = [folder.path / "replays", *(folder.tensorboard_path / name for name in recipe.learners)]
    return folder.report_path.exists() and all(any(each.glob("*")) for each in folders)


def _holds_season(folder: SeasonFolder) -> bool:
    """Whether the folder holds a season. Raises InputError if it holds anything else."""
    if any(path.exists() for path in (folder.record_path, *folder.state_paths)):
        return True
    if folder.path.exists() and not folder.path.is_dir():
        raise InputError(f"{folder.path} is a file; a season needs a folder")
    names = {path.name for path in folder.path.glob("[!.]*")}
    if (folder.path / _LOCK).exists():  # a start that was interrupted
        names -= {folder.imports_path.name, folder.first_path.name}
    if names:
        raise InputError(f"{folder.path} holds other files, such as {min(names)}; use a new or empty folder")
    return False


@contextmanager
def _locked(folder: SeasonFolder) -> Iterator[None]:
    """Keep other processes out of the folder. The operating system frees the lock if its holder dies."""
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.path / _LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is running the season in {folder.path}") from None
    except (PermissionError, NotADirectoryError, FileNotFoundError) as error:
        raise InputError(f"cannot write to {folder.path}: {error.strerror}") from None
    with lock:
        yield


def _record(folder: SeasonFolder, state: State | None, observer: Observer) -> dict[str, Any]:
    try:
        return folder.record
    except InputError as error:
        if state is None or (folder.record_path.exists() and not isinstance(error, DamagedFileError)):
            raise
        observer.note(f"{error}; restored it from the saved state")
        write_record(folder, state.record)
        return folder.record


def _open_log(folder: SeasonFolder) -> GameLog:
    try:
        return GameLog(folder.log_path, write=True)
    except DamagedFileError as error:
        raise DamagedFileError(
            f"{error}; move it away, and the season will play its evaluation games again"
        ) from None
