"""The list of actors that an observation may have."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from ..bridge.arrays import Array, Record
from ..bridge.calls import Call
from ..bridge.kernels import helper, kernel
from ..bridge.maps import GameMap
from ..bridge.units import BUILDING, CATCH_ALL, COST, KINDS, NAMES, Kind
from .commander.geography import across, along

MAX_ENTITIES = 128
"""The default number of rows."""
EntityKinds = Literal["v0", "v1"]
ENTITY_KINDS = 38
"""The number of kinds that `v0` knows."""
KIND_NAMES: dict[EntityKinds, tuple[str, ...]] = {"v0": NAMES[:ENTITY_KINDS], "v1": NAMES[:51]}
"""The kinds that each list tells apart."""


def folded(kinds: EntityKinds) -> Array:
    """By Kind: the Kind that a list shows for it, which is its Role's catch-all if the list lacks it."""
    return np.where(np.arange(KINDS) < len(KIND_NAMES[kinds]), np.arange(KINDS), CATCH_ALL).astype(np.uint8)


FOLDED = folded("v0")
ENTITY_FEATURES = ("kind", "enemy", "along", "across", "health", "value", "remembered", "idle")
"""`kind` is the Kind + 1, and 0 in an empty row. Positions are in spawn-to-spawn lengths from home."""
_ROW = np.dtype([(name, "f4") for name in ENTITY_FEATURES])
_LEAST_BUILDING = int(COST[Kind.POWER])


@dataclass(frozen=True)
class EntityList:
    """Own actors, then enemies. When they don't all fit, each side gets at least half of the rows.

    Then `v1`'s list leaves out a side's cheapest actors, and `v0`'s leaves out its last ones.
    """

    rows: int
    kinds: EntityKinds
    dtype: ClassVar[type[np.generic]] = np.float32

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows, len(ENTITY_FEATURES)

    @property
    def codes(self) -> Array:
        """The value in the column `kind`, by Kind + 1."""
        return np.append(0, folded(self.kinds) + 1).astype(np.float32)

    def writer(self, array: Array, running: Array, frames: Array, geographies: Array) -> "_Writer":
        return _Writer(
            running, frames, geographies, self.codes, int(self.kinds != "v0"), array.view(_ROW)[..., 0]
        )


class _Writer:
    def __init__(self, *arguments: int | Array) -> None:
        self.slots, self.rows = (Call(_write, seats, *arguments) for seats in (2, 1))

    def start(self, slot: int, game_map: GameMap) -> None:
        """The list keeps nothing from step to step."""


@kernel
def _write(
    first: int,
    last: int,
    seats: int,
    running: Array,
    frames: Array,
    geographies: Array,
    codes: Array,
    by_worth: int,
    lists: Array,
) -> None:
    for index in range(seats * first, seats * last):
        slot, seat = index >> 1, index & 1
        if not running[slot]:
            continue
        frame, geography, rows = frames[slot, seat], geographies[slot, seat], lists[slot, seat]
        own = min(frame.own_count, max(len(rows) // 2, len(rows) - frame.enemy_count))
        count = min(own + frame.enemy_count, len(rows))
        _list(rows[:own], frame.own[: frame.own_count if by_worth else own], False, geography, codes)
        enemies = frame.enemies[: frame.enemy_count if by_worth else count - own]
        _list(rows[own:count], enemies, True, geography, codes)
        for empty in range(count, len(rows)):
            row = rows[empty]
            row.kind = row.enemy = row.along = row.across = 0
            row.health = row.value = row.remembered = row.idle = 0


@helper
def _list(rows: Array, actors: Array, enemy: bool, geography: Record, codes: Array) -> None:
    """Fill the rows with the actors that are worth most, in the Frame's order."""
    least = _least_worth(actors, len(rows)) if len(actors) > len(rows) else -1
    ties = len(rows) - _dearer(actors, least) if least >= 0 else 0
    count = 0
    for index in range(len(actors)):
        actor = actors[index]
        ties -= worth(actor) == least
        if worth(actor) > least or (worth(actor) == least and ties >= 0):
            row = rows[count]
            row.kind, row.enemy = codes[actor.kind + 1], enemy
            row.health, row.value = actor.health / 100, actor.value / 2048
            row.along, row.across = along(geography, actor), across(geography, actor)
            row.remembered, row.idle = actor.remembered, actor.idle and not enemy
            count += 1


@helper
def _least_worth(actors: Array, room: int) -> int:
    """The lowest worth that at most `room` actors exceed, found by bisection."""
    low, high = 0, 2**16
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if _dearer(actors, middle) > room else (low, middle)
    return low


@helper
def _dearer(actors: Array, credits: int) -> int:
    count = 0
    for index in range(len(actors)):
        count += worth(actors[index]) > credits
    return count


@helper
def worth(actor: Record) -> int:
    """An actor's cost. A building that costs less than a power plant, such as a derrick, counts as one."""
    return max(int(np.int64(actor.value)), _LEAST_BUILDING * int(BUILDING[actor.kind]))
