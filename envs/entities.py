"""The list of actors that an observation may have. It is the same for every Spec."""

import numpy as np

from ..bridge.arrays import Array, Record
from ..bridge.kernels import helper
from ..bridge.units import CATCH_ALL, KINDS, NAMES
from .commander.geography import across, along

MAX_ENTITIES = 128
ENTITY_KINDS = 38
"""Checkpoints hold an embedding of this many kinds. Later ones are folded into their Role's catch-all."""
ENTITY_KIND_NAMES = NAMES[:ENTITY_KINDS]
FOLDED = np.where(np.arange(KINDS) < ENTITY_KINDS, np.arange(KINDS), CATCH_ALL).astype(np.uint8)
ENTITY_FEATURES = ("kind", "enemy", "along", "across", "health", "value", "remembered", "idle")
"""`kind` is the FOLDED Kind + 1, and 0 in an empty row. Positions are in spawn-to-spawn lengths from home."""
ENTITY_RECORD = np.dtype([(name, "f4") for name in ENTITY_FEATURES])


@helper
def write_entities(rows: Array, frame: Record, geography: Record) -> None:
    """Own actors, then enemies. When they don't all fit, each side gets at least half of the rows."""
    own = min(frame.own_count, max(MAX_ENTITIES // 2, MAX_ENTITIES - frame.enemy_count))
    count = min(own + frame.enemy_count, MAX_ENTITIES)
    for index in range(count):
        row, actor = rows[index], frame.own[index] if index < own else frame.enemies[index - own]
        row.kind, row.enemy = FOLDED[actor.kind] + 1, index >= own
        row.health, row.value = actor.health / 100, actor.value / 2048
        row.along, row.across = along(geography, actor), across(geography, actor)
        row.remembered, row.idle = actor.remembered, actor.idle and index < own
    for index in range(count, MAX_ENTITIES):
        row = rows[index]
        row.kind = row.enemy = row.along = row.across = row.health = row.value = row.remembered = row.idle = 0
