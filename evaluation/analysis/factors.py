"""The factors by which a score is broken down, and the words for their levels."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple, Self

import numpy as np

from ...bridge.arrays import Array
from ...bridge.units import Faction
from .openings import openings
from .sides import Side

_FACTIONS = {faction: faction.name.lower() for faction in Faction}
_ARMIES = {"allies": "the Allies", "soviet": "the Soviets"}


class Levels(NamedTuple):
    """A factor's level in each game."""

    names: tuple[str, ...]
    codes: Array
    """For each game, an index into `names`, or −1 if its level is not known."""

    @classmethod
    def of(cls, labels: Sequence[str | None], order: Sequence[str] = ()) -> Self:
        present = {label for label in set(labels) if label is not None}
        names = tuple(sorted(present, key=order.index if order else _numbers_in_order))
        codes: dict[str | None, int] = {name: code for code, name in enumerate(names)}
        return cls(names, np.array([codes.get(label, -1) for label in labels], np.int64))

    def has(self, name: str) -> Array:
        """Whether each game has that level."""
        found: Array = self.codes == (self.names.index(name) if name in self.names else -2)
        return found

    def labels(self) -> list[str | None]:
        names = (*self.names, None)
        return [names[code] for code in self.codes.tolist()]


@dataclass(frozen=True)
class Factor:
    title: str
    levels: Callable[[Side], Levels]
    phrase: Callable[[str], str]
    """A level as part of a sentence, such as "as the Soviets"."""
    rest: str
    """The phrase for all the other levels together."""


def _numbers_in_order(name: str) -> tuple[str, int, str]:
    """A key that sorts `generated-9` before `generated-10`."""
    return name.rstrip("0123456789"), len(name), name


def _kind_of_map(title: str, field: str, limits: tuple[int, int], names: Sequence[str], words: str) -> Factor:
    """Three levels, cut from a field of the Course at the `limits`."""

    def levels(side: Side) -> Levels:
        rows = zip(side.courses[field].tolist(), side.courses["period"].tolist(), strict=True)
        return Levels.of(
            [names[bisect_right(limits, value)] if known else None for value, known in rows], names
        )

    return Factor(title, levels, words.format, "on the other maps")


def _factions(side: Side) -> list[str]:
    rows = zip(side.games, side.seats.tolist(), strict=True)
    return [_FACTIONS[game.game.seats[seat].faction] for game, seat in rows]


def _matchups(side: Side) -> Levels:
    return Levels.of(list(map(" v ".join, zip(_factions(side), _factions(side.other), strict=True))))


def _opponents(side: Side) -> Levels:
    return Levels.of(
        [game.names[1 - seat] for game, seat in zip(side.games, side.seats.tolist(), strict=True)]
    )


FACTORS = {
    "map": Factor(
        "Map",
        lambda side: Levels.of([game.game.map for game in side.games]),
        lambda level: f"on {PurePath(level).name}",
        "on the other maps",
    ),
    "map_size": _kind_of_map(
        "Size of map", "cells", (6500, 9500), ("small", "medium", "large"), "on {} maps"
    ),
    "map_distance": _kind_of_map(
        "Walk between the bases", "walk", (60, 80), ("short", "medium", "long"), "with a {} walk to the enemy"
    ),
    "map_ore": _kind_of_map(
        "Ore fields", "ore_fields", (7, 10), ("few", "several", "many"), "on maps with {} ore fields"
    ),
    "faction": Factor(
        "Its faction", lambda side: Levels.of(_factions(side)), lambda level: f"as {_ARMIES[level]}", ""
    ),
    "opponent_faction": Factor(
        "The opponent's faction",
        lambda side: Levels.of(_factions(side.other)),
        lambda level: f"facing {_ARMIES[level]}",
        "",
    ),
    "matchup": Factor(
        "Matchup, its own faction first",
        _matchups,
        lambda level: "as {} facing {}".format(*map(_ARMIES.get, level.split(" v "))),
        "in the other matchups",
    ),
    "seat": Factor(
        "Seat", lambda side: Levels.of(list(map(str, side.seats.tolist()))), "in seat {}".format, ""
    ),
    "opponent": Factor("Opponent", _opponents, "facing {}".format, "facing the others"),
    "opening": Factor(
        "Its opening",
        lambda side: Levels.of(openings(side)),
        'when it opens "{}"'.format,
        "with other openings",
    ),
    "opponent_opening": Factor(
        "The opponent's opening",
        lambda side: Levels.of(openings(side.other)),
        'facing the opening "{}"'.format,
        "facing other openings",
    ),
}
KINDS_OF_MAP = ("map_size", "map_distance", "map_ore")
