"""The rules of a game: the keys of EnvConfig under which results cannot be compared if they differ."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ...agents.player import Player
from ...envs.config import EnvConfig
from ...envs.views import VIEW_KEYS

MAP_KEYS = ("maps", "map_family", "stock_rules")
"""These choose the maps. Each game records its own map, so they are not rules."""
RULES = tuple(key for key in EnvConfig.model_fields if key not in (*MAP_KEYS, "shaping", *VIEW_KEYS))
_MEANT_TO_TRANSFER = ("engine", "randomisation")
"""Players train on the varied simulator in order to play the plain one, and OpenRA."""
_NAMED = 3


def rules_of(config: EnvConfig) -> dict[str, Any]:
    return {key: getattr(config, key) for key in RULES}


def differing(rules: Mapping[str, Any], config: EnvConfig) -> dict[str, Any]:
    """The entries of `rules` for which `config` has another value."""
    return {key: rules[key] for key in RULES if key in rules and rules[key] != getattr(config, key)}


def spelled(rules: Mapping[str, Any], between: str = ", ") -> str:
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in rules.items()}
    return between.join(f"{key}={text}" for key, text in texts.items())


def as_flags(rules: Mapping[str, Any]) -> str:
    return "--set " + spelled(rules, " --set ")


def contrast(rules: Mapping[str, Any], config: EnvConfig) -> str:
    """The values that `config` has for the keys of `rules`, as text."""
    return spelled({key: getattr(config, key) for key in rules})


def training_notes(players: Iterable[Player], config: EnvConfig) -> list[str]:
    """Warnings for the players that were trained under other rules than those of `config`."""
    groups: dict[tuple[tuple[str, Any], ...], dict[str, None]] = defaultdict(dict)
    for player in players:
        changed = differing(player.rules, config).items()
        groups[tuple(each for each in changed if each[0] not in _MEANT_TO_TRANSFER)][player.name] = None
    groups.pop((), None)
    notes = []
    for other, names in groups.items():
        who = ", ".join(list(names)[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
        notes.append(
            f"Warning: {who} trained with {spelled(dict(other))}, and these games have "
            f"{contrast(dict(other), config)}. To play as in training: {as_flags(dict(other))}"
        )
    return notes
