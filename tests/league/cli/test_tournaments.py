import csv
import json
import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from seasons import TINY

from openra_league.agents.isolation import policy as isolation
from openra_league.bridge.errors import InputError
from openra_league.envs.config import EnvConfig
from openra_league.envs.goals import Goal
from openra_league.evaluation import LocalExecutor, Match
from openra_league.league.players import close_players, load_player

SHORT = ("--max-ticks", 200, "--map", "generated-0", "--workers", 1)
MAIN = "from openra_league.league.cli.main import main; main()"
AMPLE = 60
"""Seconds that no honest move takes, however busy the machine is."""
ENTRANTS = """
import os, signal, subprocess, sys, time
from openra_league.envs.goals import Goal

def at_tick_80(deed):
    class Bot:
        version = 1

        def act(self, batch):
            return deed(batch) if (batch.feature("tick") == 80).any() else [0] * len(batch)
    return Bot

def break_pipe(batch):
    raise BrokenPipeError("my engine went away")

Good = at_tick_80(lambda batch: [0] * len(batch))
Raises, Exits = at_tick_80(break_pipe), at_tick_80(lambda batch: sys.exit(0))
Illegal = at_tick_80(lambda batch: [True] * len(batch))

class Wayward:
    '''Each game meets the next fate, counted in a file since the process does not last.'''

    memory_size = 1

    def act(self, batch):
        batch.memory[:] += 1
        if batch.memory[0, 0] == 3:
            with open("fates", "a") as file:
                fate = file.tell()
                file.write(".")
            if fate == 1:
                os._exit(0)
            if fate == 2:
                os.kill(os.getpid(), signal.SIGKILL)
            if fate == 3:
                sys.exit(3)
            if fate == 4:
                return [-1]
            if fate == 5:
                1 / 0
        return [0]

class Hangs:
    def act(self, batch):
        nap = [sys.executable, "-c", "import time; time.sleep(600)"]
        children = [subprocess.Popen(nap, start_new_session=apart).pid for apart in (False, True)]
        with open("pids", "a") as file:
            print(os.getpid(), *children, file=file)
        time.sleep(600)

class Stuck:
    def __init__(self):
        time.sleep(600)

class Particular:
    memory_size, needs_entities, goal = 2, True, Goal(harvesters=3)
    needs_minimap, minimap_size, entity_rows = True, 6, 4

    def act(self, batch):
        batch.memory[:, 1] += batch.minimap.sum(axis=(1, 2, 3)) % 7 + batch.entities.shape[1]
        batch.memory[:, 1] += 1 + batch.entities.any(axis=(1, 2))
        drawn = (batch.memory[:, 1] + 40 * batch.random[:, 0]).astype(int)
        return drawn % batch.action_mask.shape[1]

class Loud(Good):
    def __init__(self):
        import atexit
        atexit.register(print, "at exit")
        subprocess.run([sys.executable, "-c", "print('from a child')"])
        os.write(1, b"from C")
        sys.__stdout__.write("buffered")
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(autouse=True)
def entrants(workplace):
    Path("entrants.py").write_text(ENTRANTS)


def wait_until(done):
    deadline = time.monotonic() + AMPLE
    while not done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def survivors():
    return [pid for pid in Path("pids").read_text().split() if Path("/proc", pid).exists()]


def play(a, b="bot:idle", games=2, max_ticks=200):
    config = EnvConfig(max_ticks=max_ticks, maps="generated-0")
    with LocalExecutor(config, 1) as executor:
        try:
            return Match(a, load_player(b), games=games).play(executor)
        finally:
            close_players([a])


@pytest.mark.parametrize("verb", ["match", "rank"])
@pytest.mark.parametrize(
    ("name", "kind"), [("Exits", "exited"), ("Raises", "raised"), ("Illegal", "illegal")]
)
def test_without_a_clock_a_fault_ends_the_command_with_1_and_all_that_is_known(command, verb, name, kind):
    run = command(verb, f"py:entrants:{name}", "bot:idle", "--games", 2, "--json", *SHORT)
    error = run.json["error"]
    assert (run.status, run.json["complete"], error["kind"]) == (1, False, kind)
    assert f"py:entrants:{name} failed on generated-0 with seed {error['seed']}: {error['cause']}" in run.err
    assert ('entrants.py", line' in run.err) == (kind != "illegal")


def test_the_games_before_a_fault_are_printed(command):
    late = "class Late(Good):\n    calls = 0\n    def act(self, batch):\n        self.calls += 1\n"
    late += "        return [0] * len(batch) if self.calls <= 5 else sys.exit()"
    Path("entrants.py").write_text(ENTRANTS + late)
    run = command("match", "py:entrants:Late", "bot:idle", "--games", 130, *SHORT)
    assert (run.status, "INCOMPLETE: 2 of 130" in run.out, "timeouts 128" in run.out) == (1, True, True)


def test_each_kind_of_fault_costs_one_game_and_the_others_go_on_with_their_memory():
    match = play(load_player("py:entrants:Wayward", move_timeout=AMPLE), games=8)
    kinds = [fault and fault.kind for fault in (game.result.forfeits[game.seat] for game in match.games)]
    assert kinds == [None, "exited", "died", "exited", "illegal", "raised", None, None]
    report = match.to_json()
    counts = [report[key] for key in ("forfeits", "losses", "failed", "timeouts", "complete", "score")]
    assert counts == [5, 0, 0, 3, True, 1.5 / 8]
    first = report["conduct"]["a"]["first_forfeit"]
    assert (first["seed"], report["results"][1]["outcome"]) == (report["results"][1]["seed"], "forfeit")


@linux
def test_a_player_that_hangs_forfeits_and_its_children_end_with_it(monkeypatch):
    monkeypatch.setattr(isolation, "WARM_UP_SECONDS", 2)
    conduct = play(load_player("py:entrants:Hangs", move_timeout=0.05)).conduct(0)
    assert (conduct.forfeits, conduct.first_forfeit[0].kind, survivors()) == (2, "overran", [])


@linux
def test_a_players_processes_end_when_the_command_is_killed():
    code = "from openra_league.league import load_player as l; from openra_league.evaluation import Match;"
    code += "Match(l('py:entrants:Hangs', move_timeout=600), l('bot:idle'), games=2).play()"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        try:
            wait_until(lambda: Path("pids").exists() and Path("pids").read_text())
            assert len(survivors()) == 3
        finally:
            os.kill(process.pid, signal.SIGKILL)
    wait_until(lambda: not survivors())


def test_a_player_that_hangs_as_it_is_made_forfeits_every_game(monkeypatch):
    monkeypatch.setattr(isolation, "LOAD_SECONDS", 0.2)
    conduct = play(load_player("py:entrants:Stuck", move_timeout=0.1), games=4).conduct(0)
    assert (conduct.forfeits, conduct.first_forfeit[0].cause) == (4, "took more than 0.2 s to load")


def test_a_player_in_its_own_process_plays_the_same_games_and_stays_on_this_machine():
    here, apart = (load_player("py:entrants:Particular", move_timeout=clock) for clock in (None, AMPLE))
    assert (apart.policy.goal, apart.policy.needs_entities) == (Goal(harvesters=3), True)
    results = [[game.result for game in play(each, max_ticks=2000).games] for each in (here, apart)]
    assert results[0] == results[1]
    with pytest.raises(InputError, match="not on Ray"):
        pickle.dumps(apart)


def test_a_round_robin_of_good_and_bad_entrants_gives_a_leaderboard_and_keeps_no_clocked_game(command):
    Path("dies.py").write_text("import os; os._exit(7)")
    field = ("py:entrants:Raises", "py:dies:Bot", "bot:idle", "bot:blitz")
    run = command(
        "rank", *field, "--round-robin", 2, "--move-timeout", AMPLE, "--json", "--csv", "o.csv", *SHORT
    )
    players = {each["name"]: each for each in run.json["players"]}
    keys = ("games", "draws", "losses", "forfeits", "opponent_forfeits")
    assert (run.status, run.json["failed"], list(players)[2:]) == (0, 0, list(field[:2]))
    assert [[players[name][key] for key in keys] for name in field] == [
        [6, 0, 0, 4, 2],
        [6, 0, 0, 6, 0],
        *[[6, 2, 0, 0, 4]] * 2,
    ]
    assert "status 7 while it loaded" in players["py:dies:Bot"]["first_forfeit"]["cause"]
    assert players["bot:blitz"]["move_seconds"]["mean"] > 0 < players[field[0]]["move_seconds"]["mean"]
    row = list(csv.DictReader(Path("o.csv").read_text(encoding="utf-8-sig").splitlines()))[2]
    assert (row["forfeits"], row["forfeit_cause"]) == ("4", "BrokenPipeError: my engine went away")
    assert command("rank", field[0], *field[2:], "--games", 0, "--json", *SHORT).json["games"] == 2


def test_two_forfeits_at_once_are_no_win_for_either(command):
    run = command(
        "match", "py:entrants:Exits", "py:entrants:Illegal", "--games", 2, "--move-timeout", AMPLE, *SHORT
    )
    assert "wins 0  losses 0  draws 0  timeouts 0  failed 0  forfeits 2  opponent's forfeits 0" in run.out
    assert (run.status, run.out.count("first forfeited on generated-0 with seed")) == (0, 2)


def test_a_name_that_stands_for_nothing_is_the_users_mistake_and_no_forfeit(command):
    run = command("match", "py:entrants:Goood", "bot:idle", "--move-timeout", AMPLE)
    assert (run.status, "did you mean 'Good'" in run.err) == (2, True)


def test_nothing_that_a_policy_writes_reaches_the_json():
    arguments = map(str, ("match", "py:entrants:Loud", "bot:idle", "--games", 2, "--json", *SHORT))
    run = subprocess.run([sys.executable, "-c", MAIN, *arguments], capture_output=True, text=True, check=True)
    assert json.loads(run.stdout)["games"] == 2
    assert all(text in run.stderr for text in ("from a child", "from C", "buffered", "at exit"))


def test_an_opponent_that_exits_ends_a_season_with_1_and_its_name(command):
    changes = TINY | {"league.opponents": ["py:entrants:Exits"], "evaluation.opponents": ["bot:idle"]}
    flags = [word for key, value in changes.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    run = command("season", "--out", "a", "--workers", 1, "--json", *flags)
    error = run.json["error"]
    assert (run.status, run.json["complete"], error["player"]) == (1, False, "py:entrants:Exits")
    assert f"{error['map']} with seed {error['seed']}" in run.err and "sys.exit(0)" in run.err
