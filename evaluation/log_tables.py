"""The game log's tables, and what their cells may hold."""

import json
from collections.abc import Callable
from typing import Any

from ..envs.config import EnvConfig
from ..envs.course import COURSE
from ..envs.results import Outcome

SCHEMA = """
CREATE TABLE players (id INTEGER PRIMARY KEY, name TEXT NOT NULL, key TEXT NOT NULL, UNIQUE (name, key));
CREATE TABLE conditions (
    id INTEGER PRIMARY KEY, engine TEXT NOT NULL, config TEXT NOT NULL, versions TEXT NOT NULL,
    UNIQUE (engine, config, versions)
);
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    purpose TEXT NOT NULL CHECK (purpose IN ('training', 'evaluation')),
    conditions INTEGER NOT NULL REFERENCES conditions,
    first INTEGER NOT NULL REFERENCES players, second INTEGER NOT NULL REFERENCES players,
    map TEXT NOT NULL, seed INTEGER NOT NULL, seats TEXT NOT NULL,
    outcome TEXT NOT NULL, ticks INTEGER NOT NULL, digest TEXT NOT NULL, round INTEGER, error TEXT,
    measures TEXT, actions TEXT,
    UNIQUE (purpose, conditions, first, second, map, seed, seats)
);
CREATE TABLE state (name TEXT PRIMARY KEY, value NOT NULL)
"""
TO_FORMAT_3 = """
ALTER TABLE games ADD COLUMN course BLOB;
ALTER TABLE games ADD COLUMN forfeits TEXT;
CREATE INDEX games_by_first ON games (first, id, second, outcome) WHERE purpose = 'evaluation';
CREATE INDEX games_by_second ON games (second) WHERE purpose = 'evaluation'
"""
"""What format 3 adds to the SCHEMA of formats 1 and 2. The first index holds all that a rating needs."""
_CELLS_OF_FORMAT_3 = {
    "course": f"course ISNULL OR typeof(course) = 'blob' AND length(course) <= {COURSE.itemsize}",
    "forfeits": "json_valid(ifnull(forfeits, 0))",
}
_CELLS = {
    "outcome": f"outcome IN {tuple(outcome.value for outcome in Outcome)}",
    "ticks": "typeof(ticks) = 'integer'",
    "players": "first IN (SELECT id FROM players) AND second IN (SELECT id FROM players)",
    "conditions": "conditions IN (SELECT id FROM conditions)",
    **{cell: f"json_valid(ifnull({cell}, 0))" for cell in ("seats", "measures", "actions")},
}


def damage(query: Callable[[str], list[Any]], version: int) -> str | None:
    """What is wrong with the log, if anything. SQLite itself checks only the cells that an index copies."""
    if query("PRAGMA integrity_check(1)") != [("ok",)]:
        return "is damaged"
    cells = _CELLS | (_CELLS_OF_FORMAT_3 if version >= 3 else {})
    cases = " ".join(f"WHEN NOT ({check}) THEN '{cell}'" for cell, check in cells.items())
    for game, cell in query(f"SELECT id, CASE {cases} END AS cell FROM games WHERE cell NOTNULL LIMIT 1"):
        return f"is damaged, in the {cell} of game {game}"
    if not all(_readable(*row) for row in query("SELECT engine, config, versions FROM conditions")):
        return "is damaged in its conditions, or is from a newer release"
    return None


def _readable(engine: str, config: str, versions: str) -> bool:
    try:
        stored = json.loads(versions)
        labels = [stored["commander"]] * 2 if isinstance(stored["commander"], str) else stored["commander"]
        named = (
            "engine" in stored and len(labels) == 2 and all(isinstance(each, str | None) for each in labels)
        )
        return named and EnvConfig.parse(json.loads(config)).engine == engine
    except (ValueError, TypeError, KeyError):
        return False
