"""A new season's record, and its copies of outside players. Both are written before anything is trained."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any, Self

from ...agents.checkpoint import CHECKPOINT_FORMAT, SUFFIX, Checkpoint
from ...agents.storage import seal, write_atomically
from ...bridge.errors import InputError
from ...envs.batch import BatchEnv
from ...envs.spec import find_spec
from ...evaluation import game_log
from ..files.folder import SEASON_FORMAT, SeasonFolder, is_season
from ..files.sources import keep_source
from ..files.version import code_version
from ..players import load_player
from ..recipes.loading import override
from ..recipes.recipe import Recipe
from .original import earlier_budgets, kept_roster
from .parts import blaming_users_code, load_code
from .roster import Roster, recruit


@dataclass(frozen=True)
class Plan:
    record: dict[str, Any]
    imports: dict[str, Checkpoint]
    first: "Plan | None"
    """The plan of the season that is played before this one, if there is one."""

    @classmethod
    def of(cls, recipe: Recipe, original: SeasonFolder | None = None) -> Self:
        """Raises InputError unless all of the recipe's parts, players, device, engine and maps are there.

        `original` is the season that this one plays again.
        """
        from ...agents.networks.devices import choose_device  # these import torch
        from .warm_up import check_learners

        load_code(recipe)
        kept = original and kept_roster(original, recipe)
        roster, imports = kept or recruit(recipe)
        budgets = earlier_budgets(original, recipe) if original else []
        choose_device(recipe.device)
        with blaming_users_code(recipe):
            check_learners(recipe, {learner: imports[name] for learner, name in roster.inits.items()})
        before = SeasonFolder(original.first_path) if original and is_season(original.first_path) else None
        try:
            first = cls.of(first_season(recipe, budgets), before) if recipe.first_share else None
        except InputError as error:
            raise InputError(f"first.{error}") from None
        teacher = original.record["teacher"] if original and kept else _teacher(roster, recipe, imports)
        record = {
            "recipe": recipe.model_dump(mode="json"),
            "roster": asdict(roster),
            "teacher": teacher,
            "budgets": budgets,
            "code_version": code_version(),
            "fingerprint": check_engine(recipe) | _versions(recipe, roster, imports),
            "formats": {
                "season": SEASON_FORMAT,
                "checkpoint": CHECKPOINT_FORMAT,
                "game_log": game_log.FORMAT,
            },
        }
        return cls(record, imports, first)

    def write(self, folder: SeasonFolder) -> dict[str, Any]:
        """Returns the record."""
        if self.first:
            folder.first_path.mkdir(exist_ok=True)
            self.first.write(SeasonFolder(folder.first_path))
        save_imports(folder, self.imports)
        for name in Roster(**self.record["roster"]).python_players:
            keep_source(folder, name)
        write_record(folder, self.record)
        for name in folder.imports().keys() - self.imports.keys():
            folder.imports()[name].unlink()
        return self.record


def save_imports(folder: SeasonFolder, imports: Mapping[str, Checkpoint]) -> None:
    for name, checkpoint in imports.items():
        folder.imports_path.mkdir(exist_ok=True)
        checkpoint.save(folder.imports_path / f"{name}{SUFFIX}")


def write_record(folder: SeasonFolder, record: Mapping[str, Any]) -> None:
    write_atomically(folder.record_path, json.dumps(seal("season", SEASON_FORMAT, record), indent=2).encode())


def first_season(recipe: Recipe, budgets: Sequence[Mapping[str, Any]]) -> Recipe:
    """The first of two seasons has a share of the earliest budget, since later ones leave it as it is."""
    return (override(recipe, {"steps": budgets[0]["steps"]}) if budgets else recipe).first_season()


def check_engine(recipe: Recipe) -> dict[str, str]:
    """Raises InputError if the engine or a named map is missing. Returns the training env's fingerprint."""
    with closing(BatchEnv(recipe.training_env(), 1)) as env:
        named = {
            "env.maps": recipe.env.maps,
            "evaluation.maps": recipe.evaluation.maps and recipe.evaluation_env().maps,
        }
        for key, maps in named.items():
            try:
                for name in maps:
                    env.engine.load_map(name)
            except InputError as error:
                raise InputError(f"{key}: {error}") from None
        return env.fingerprint()


def _versions(recipe: Recipe, roster: Roster, imports: Mapping[str, Checkpoint]) -> dict[str, list[str]]:
    """The `commander` and `spaces` of each Spec that plays in the season. A stock bot has none."""
    names = [recipe.of(learner).spec for learner in recipe.learners if learner not in roster.inits]
    names += [each.spec for each in imports.values()]
    names += [each["spec"] for each in (*roster.scripts.values(), *roster.ancestors.values())]
    others = map(load_player, {*roster.opponents, *roster.panel} - {*imports, *roster.scripts})
    specs = [*map(find_spec, names), *(each.spec for each in others if not each.stock_bot)]
    spaces = dict(sorted((spec.label, spec.spaces) for spec in specs))
    return {"commander": list(spaces), "spaces": list(spaces.values())}


def _teacher(
    roster: Roster, recipe: Recipe, imports: Mapping[str, Checkpoint]
) -> dict[str, str | None] | None:
    """The SHA-256 is of a network's weights, or of the key that stands for a script's version."""
    if not (name := roster.teacher):
        return None
    if name in imports:
        return {"name": name, "sha256": imports[name].sha256}
    key = load_player(recipe.cloning.teacher).key
    return {"name": name, "sha256": key and hashlib.sha256(key.encode()).hexdigest()}
