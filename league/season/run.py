"""Starting, resuming and ending a season."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...agents.checkpoint import CHECKPOINT_FORMAT, SUFFIX, Checkpoint
from ...agents.storage import DamagedFileError, seal, write_atomically
from ...bridge.errors import InputError
from ...evaluation import game_log
from ...evaluation.game_log import GameLog
from ...evaluation.ratings.leaderboard import Leaderboard, rate
from ..backends import open_compute
from ..compute import Compute
from ..folder import SEASON_FORMAT, SeasonFolder
from ..players import load_player
from ..recipe import FREE_KEYS, Recipe
from ..recipe_file import differences, load_recipe, override
from ..recipe_revisions import revised_since
from ..version import code_version
from .parts import blaming_users_code, load_code
from .roster import Roster, recruit
from .state import State, load_state
from .status import Observer

__all__ = ["run_season"]

_LOCK = ".lock"


def run_season(
    out: str | os.PathLike[str],
    recipe: Recipe | None = None,
    overrides: Mapping[str, Any] = {},
    workers: int | None = None,
    observer: Observer | None = None,
    ray: str | None = None,
    learner_processes: int = 1,
) -> Leaderboard:
    """Play a season in the folder `out`, or resume the one that is there. Returns its leaderboard.

    Without a `recipe`, a new season takes `default` and an old one keeps its own. `overrides` change single
    keys, such as `{"minutes": 20}`. `ray` is the address of a cluster to work on. Each learner's
    games and updates are spread over `learner_processes`, which may differ from one call to the next.
    """
    folder, observer = SeasonFolder(Path(out).expanduser()), observer or Observer()
    new = not _holds_season(folder)
    recipe = override(recipe, overrides) if recipe else load_recipe("default", overrides) if new else None
    with open_compute(workers, ray, observer.note, learner_processes) as compute:
        return _run(folder, recipe, overrides, compute, observer)


def _run(
    folder: SeasonFolder,
    recipe: Recipe | None,
    overrides: Mapping[str, Any],
    compute: Compute,
    observer: Observer,
) -> Leaderboard:
    with ExitStack() as stack:
        if recipe:
            compute.check(recipe)
        plan = _plan(recipe) if recipe and not _holds_season(folder) else None
        stack.enter_context(_locked(folder))
        if plan and not _holds_season(folder):  # else another process was quicker
            _write_plan(folder, *plan)
        state = load_state(folder, observer.note)
        record = _record(folder, state, observer)
        recipe = recipe or override(record["recipe"], overrides)
        trained = state or any(path.exists() for path in SeasonFolder(folder.first_path).state_paths)
        if not trained and recipe.model_dump(mode="json") != record["recipe"]:
            record, imports = _plan(recipe)
            _write_plan(folder, record, imports)
        stored = Recipe.parse(record["recipe"])
        if record["code_version"] != code_version() and revised_since(stored, recipe):
            observer.note(
                f"{folder.path} keeps its recipe, which has since been revised. A new --out gets the new one."
            )
            recipe = override(stored, recipe.model_dump(include=set(FREE_KEYS), exclude_none=True))
        if changes := differences(stored, recipe):
            raise InputError(
                "\n  ".join((f"{folder.path} was started with another recipe:", *changes))
                + "\nUse another --out for a new season, or leave out the recipe to resume this one."
            )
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


def _play_first(
    folder: SeasonFolder, recipe: Recipe, record: Mapping[str, Any], compute: Compute, observer: Observer
) -> dict[str, Any]:
    """Returns the folder's new record, in which each learner starts from its last snapshot there."""
    _write_record(folder, {**record, "recipe": recipe.model_dump(mode="json")})  # a resume keeps this budget
    observer.note(f"The first of two seasons takes {recipe.first_share:.0%} of the budget.")
    _run(SeasonFolder(folder.first_path), recipe.first_season(), {}, compute, observer)
    snapshots = SeasonFolder(folder.first_path).players()
    inits = {f"learners.{name.rpartition('-')[0]}.init": str(path) for name, path in snapshots.items()}
    planned, imports = _plan(override(recipe, inits))
    planned["recipe"] = recipe.model_dump(mode="json")
    _write_plan(folder, planned, imports)
    observer.note(f"The second season goes on from {folder.first_path}.")
    return planned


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
    from ..report import finish_season
    from .training import Training
    from .warm_up import compile_kernels

    choose_device(recipe.device)
    compute.check(recipe)
    load_code(recipe)
    if (resolved := recipe.model_dump(mode="json")) != record["recipe"]:
        record = record | {"recipe": resolved}
        _write_record(folder, record)
    recipe = _with_entities(recipe.own_season(), Roster(**record["roster"]))
    if state:
        observer.note(f"Resuming {folder.path} after round {state.round}, at {state.steps:,} steps.")
        state.record = record
        state.save(folder)  # mends either copy, and writes any snapshot that an interruption held up
    compile_kernels(recipe)
    with compute.executor(recipe.evaluation_env()) as executor:
        state = state or State(record, dict(executor.fingerprint()))
        Training(folder, recipe, state, log, executor, compute, observer).run()
        finish_season(SeasonFolder(folder.path), executor)
    log.set_state("reported", str(state.round))


def _plan(recipe: Recipe) -> tuple[dict[str, Any], dict[str, Checkpoint]]:
    """A new season's record and imports, once its parts, players, device, engine and maps have been found."""
    from ...agents.networks.devices import choose_device
    from .warm_up import check_engine, check_learners

    load_code(recipe)
    roster, imports = recruit(recipe)
    choose_device(recipe.device)
    with blaming_users_code(recipe):
        check_learners(recipe, {learner: imports[name] for learner, name in roster.inits.items()})
    if recipe.first_share:
        try:
            _plan(recipe.first_season())
        except InputError as error:
            raise InputError(f"first.{error}") from None
    record = {
        "recipe": recipe.model_dump(mode="json"),
        "roster": asdict(roster),
        "teacher": _teacher(roster.teacher, recipe.cloning.teacher, imports),
        "code_version": code_version(),
        "fingerprint": check_engine(_with_entities(recipe, roster)),
        "formats": {"season": SEASON_FORMAT, "checkpoint": CHECKPOINT_FORMAT, "game_log": game_log.FORMAT},
    }
    return record, imports


def _write_plan(folder: SeasonFolder, record: Mapping[str, Any], imports: Mapping[str, Checkpoint]) -> None:
    for name, checkpoint in imports.items():
        folder.imports_path.mkdir(exist_ok=True)
        checkpoint.save(folder.imports_path / f"{name}{SUFFIX}")
    _write_record(folder, record)
    for name in folder.imports().keys() - imports.keys():
        folder.imports()[name].unlink()


def _has_derived_files(folder: SeasonFolder, recipe: Recipe) -> bool:
    folders = [folder.path / "replays", *(folder.tensorboard_path / name for name in recipe.learners)]
    return folder.report_path.exists() and all(any(each.glob("*")) for each in folders)


def _teacher(name: str, source: str, imports: Mapping[str, Checkpoint]) -> dict[str, str | None] | None:
    """The SHA-256 is of a network's weights, or of the key that stands for a script's version."""
    if not name:
        return None
    if name in imports:
        return {"name": name, "sha256": imports[name].sha256}
    key = load_player(source).key
    return {"name": name, "sha256": key and hashlib.sha256(key.encode()).hexdigest()}


def _with_entities(recipe: Recipe, roster: Roster) -> Recipe:
    return override(recipe, {"env.entities": True}) if roster.entities else recipe


def _holds_season(folder: SeasonFolder) -> bool:
    """False if a new one may be started there."""
    if any(path.exists() for path in (folder.record_path, *folder.state_paths)):
        return True
    if folder.path.exists() and not folder.path.is_dir():
        raise InputError(f"{folder.path} is a file; a season needs a folder")
    names = {path.name for path in folder.path.glob("[!.]*")}
    if (folder.path / _LOCK).exists():  # a start that was interrupted
        names.discard(folder.imports_path.name)
    if names:
        raise InputError(f"{folder.path} holds other files, such as {min(names)}; use a new or empty folder")
    return False


@contextmanager
def _locked(folder: SeasonFolder) -> Iterator[None]:
    """The operating system frees the lock when its holder dies."""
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
        _write_record(folder, state.record)
        return state.record


def _write_record(folder: SeasonFolder, record: Mapping[str, Any]) -> None:
    write_atomically(folder.record_path, json.dumps(seal("season", SEASON_FORMAT, record), indent=2).encode())


def _open_log(folder: SeasonFolder) -> GameLog:
    try:
        return GameLog(folder.log_path, write=True)
    except DamagedFileError as error:
        raise DamagedFileError(
            f"{error}; move it away, and the season will play its evaluation games again"
        ) from None
