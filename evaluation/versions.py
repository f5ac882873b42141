"""The versions under which a game is played: those of its engine, its config and each seat's commander."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..agents.player import Player

Versions = Mapping[str, Any]


def versions_of(fingerprint: Mapping[str, str], players: Iterable[Player]) -> dict[str, Any]:
    """An env's fingerprint, with the `commander` and `spaces` of each player in place of the env's own.

    Both are lists in the order of `players`. A stock bot has None in each, since the engine plays it.
    """
    specs = [None if player.stock_bot else player.spec for player in players]
    return {
        **fingerprint,
        "commander": [spec and spec.label for spec in specs],
        "spaces": [spec and spec.spaces for spec in specs],
    }


def spec_name(player: Player) -> str | None:
    """The name of the Spec that a player plays, or None for a stock bot."""
    return None if player.stock_bot else player.spec.name


def commanders(versions: Versions) -> dict[str, str]:
    """The commanders' labels by the name of their Spec, as in `{"v1": "v1-1"}`. A fingerprint has one."""
    labels = [versions["commander"]] if isinstance(versions["commander"], str) else versions["commander"]
    return {label.rpartition("-")[0]: label for label in labels if label}


def same_commanders(stored: Versions, now: Versions) -> bool:
    """Whether every Spec that both name has the same version in both."""
    then = commanders(stored)
    return all(then.get(name, label) == label for name, label in commanders(now).items())
