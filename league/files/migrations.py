"""Reading the recipes and matrices of earlier releases as they were meant."""

from collections.abc import Mapping
from typing import Any

_IMPLICIT: dict[str, Any] = {
    "first_share": 0,
    "first": {},
    "spec": "v0",
    "algorithm": "ppo",
    "optimiser": "adam",
    "reward": "shaping",
    "matchmaker": "prioritised",
    "options": {},
    "env": {"map_family": "generated"},
    "network": {"options": {}, "channels": 16},
    "ppo": {
        "group": 8,
        "critic": "own",
        "critic_lambda": 0.95,
        "critic_steps": 2,
        "annealing_power": 1,
        "final_discounting": 1,
        "kl_to_uniform": 0,
        "kl_to_average": 0,
        "average": 0,
        "timeout_cost": 0,
        "skip_forced": False,
    },
    "league": {
        "handicaps": [0],
        "handicaps_against": {},
        "self_play_handicaps": [0],
        "evolving": [],
        "evolving_share": 0.4,
        "evolving_handicaps": [0],
    },
    "evaluation": {"anchor": True},
}
"""Each key that came after the first release, with the value that says how seasons went before it."""


def stored_record(record: dict[str, Any]) -> dict[str, Any]:
    """A season's record in today's format.

    Up to format 2, the roster said whether anyone read the entities, and every Spec had `v0`'s list of them.
    """
    recipe, roster = _stored_recipe(record["recipe"]), dict(record.get("roster", {}))
    if roster.pop("entities", False):
        recipe["env"] = recipe["env"] | {"entity_kinds": "v0"}
    return record | {"recipe": recipe, "roster": roster}


def _stored_recipe(values: Mapping[str, Any]) -> dict[str, Any]:
    """A season's recipe with every key written out, so that today's defaults play no part in it."""
    tables = {key: table | values.get(key, {}) for key, table in _IMPLICIT.items() if isinstance(table, dict)}
    return _IMPLICIT | dict(values) | tables


def recipe_of_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """In format 1, whatever named no version meant `v0`."""
    base = {"base": _versioned(values["base"])} if "base" in values else {"spec": values.get("spec", "v0")}
    return dict(with_old_champion(values)) | base


def matrix_of_format_1(values: dict[str, Any]) -> dict[str, Any]:
    return dict(with_old_champion(values)) | {"recipe": _versioned(values.get("recipe", "default"))}


def _versioned(recipe: object) -> object:
    shipped = ("quick", "default", "exploiters", "openra", "champion")
    return f"{recipe}:v0" if str(recipe).lower() in shipped else recipe


def with_old_champion(value: Any) -> Any:
    """Before 0.2.0, the player `champion` was `champion:v0`."""
    if isinstance(value, dict):
        return {key: with_old_champion(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(with_old_champion, value))
    return "champion:v0" if value == "champion" else value
