"""What a season that is played again takes from the original, beside its recipe."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...agents.checkpoint import Checkpoint
from ...bridge.errors import InputError
from ..files.folder import SeasonFolder
from ..files.version import code_version
from ..recipes.loading import differing_keys
from ..recipes.recipe import Recipe
from .roster import IMPORTED, Roster, is_scripted

_ROSTER_KEYS = (
    *("start_from", "spec", "network.encoder", "env.engine", "learners.", "first_share", "cloning.teacher"),
    *("league.opponents", "league.evolving", "league.handicaps_against.", "league.inherited_players"),
    *("evaluation.opponents", "evaluation.anchor"),
)
"""The keys that decide who takes part in a season."""


def kept_roster(original: SeasonFolder, recipe: Recipe) -> tuple[Roster, dict[str, Checkpoint]] | None:
    """The original's roster and its copies of checkpoints, since their sources may have changed or gone.

    It is None if `recipe` names other players, or if the record came without those copies.
    """
    if any(
        key.startswith(_ROSTER_KEYS) for key in differing_keys(Recipe.parse(original.recipe_as_meant), recipe)
    ):
        return None
    roster = Roster(**original.record["roster"])
    if recipe.first_share:  # The first season is played again too, and then provides these.
        own = f"{IMPORTED}{original.first_path.name}."
        inits = {learner: name for learner, name in roster.inits.items() if not name.startswith(own)}
        roster = replace(roster, inits=inits)
    names = {*roster.opponents, *roster.panel, roster.teacher, *roster.inits.values()} - {""}
    try:
        return roster, {name: original.checkpoint(name) for name in names if not is_scripted(name)}
    except InputError:
        return None


def earlier_budgets(original: SeasonFolder, recipe: Recipe) -> list[dict[str, Any]]:
    """The budgets that the original had before its last, if they and `recipe` can give the same weights.

    Schedules run over the budget, so a season that was extended differs from one that had it all at once.
    """
    budgets: list[dict[str, Any]] = original.record.get("budgets", [])
    in_steps = recipe.steps is not None and all(each["steps"] is not None for each in budgets)
    return budgets if in_steps and recipe.steps == original.recipe["steps"] else []


def likeness(original: SeasonFolder, again: SeasonFolder) -> str | None:
    """A sentence on whether their weights are the same. It is None unless both played the same recipe."""
    ours, theirs = Recipe.parse(again.recipe), Recipe.parse(original.recipe_as_meant)
    if differing_keys(theirs, ours) or (ours.minutes, ours.steps) != (theirs.minutes, theirs.steps):
        return None
    if ours.minutes is not None:
        return f"The budget is in minutes, so the weights need not be those of {original.path}."
    if not original.players() or original.path.resolve() == again.path.resolve():
        return None
    with suppress(InputError):  # A damaged snapshot leaves nothing to compare.
        if all(
            name in again.players() and original.checkpoint(name).sha256 == again.checkpoint(name).sha256
            for name in original.players()
        ):
            return f"Every snapshot of {original.path} has the same weights here."
        cause = "They repeat only on the simulator, with the same hardware, learner processes and py: code."
        if (version := original.record["code_version"]) != code_version():
            cause = f"That was begun by version {version}, and this is {code_version()}."
        return f"The weights differ from those of {original.path}. {cause}"
    return None
