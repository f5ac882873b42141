"""Tiny ladders, and bots for them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from openra_league.agents.isolation.process import PlayerProcess
from openra_league.league import Ladder

TINY = {"max_ticks": 120, "maps": ["generated-0"], "move_timeout": 60}


@pytest.fixture(scope="module")
def fork_server():
    """Keeps one fork server for all of a file's tests, since each takes a second to start."""
    process = PlayerProcess()
    process.start()
    yield
    process.close()


def ladder_of(*players, path="cup", notes=None, **terms):
    """Each player is entered under the last part of its name."""
    ladder = Ladder(path, [].append if notes is None else notes.append)
    for player in players:
        ladder.add(str(player).rpartition(":")[2], player, **(TINY | terms))
    return ladder


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def bot(deed="pass", top="", name="Bot"):
    act = f"    def act(self, batch):\n        {deed}\n        return [0]\n"
    return f"{top}\nclass {name}:\n    spec = 'v1'\n{act}"


def players(standings):
    return {each["name"]: each for each in json.loads(json.dumps(standings.to_json()))["players"]}


def logged(ladder):
    """The two labels and the seed of each game, in order."""
    sql = """SELECT a.name, b.name, seed FROM games JOIN players AS a ON a.id = first
        JOIN players AS b ON b.id = second ORDER BY games.id"""
    with closing(sqlite3.connect(ladder.folder.log_path)) as log:
        return log.execute(sql).fetchall()
