"""Runs each file of examples/ as a user would, from a copy of that folder."""

import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from seasons import TINY

from openra_league import league
from openra_league.envs.arena import Fixture, play
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.v0.actions import ACTION_NAMES
from openra_league.evaluation import Player
from openra_league.evaluation.matches.terms import Terms

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(workplace, monkeypatch, capsys):
    shutil.copytree(EXAMPLES, workplace, dirs_exist_ok=True)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
        runpy.run_path(arguments[0], run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("cpus", [0, 2])
def test_an_sb3_model_trains_and_enters_a_match_and_a_ranking(example, command, cpus):
    example("train_sb3.py", "--steps", 512, "--cpus", cpus)
    short = ("--games", 2, "--max-ticks", 4000, "--json")
    match = command("match", "py:train_sb3:trained", "bot:idle", *short).json
    assert match["complete"] and match["measures"]["a"]["masked_actions"] == 0
    assert match["measures"]["a"]["gross_assets"] > match["measures"]["b"]["gross_assets"]
    players = command("rank", "py:train_sb3:trained", "bot:idle", *short).json["players"]
    assert {each["name"]: each["games"] for each in players} == {"py:train_sb3:trained": 2, "bot:idle": 2}


def test_a_bot_of_30_lines_wins_games_and_joins_a_season(example, command):
    assert len(Path("my_bot.py").read_text().splitlines()) <= 30
    assert command("match", "py:my_bot:Riflemen", "bot:random", "--games", 4, "--json").json["wins"] >= 3
    small = {key: value for key, value in TINY.items() if key != "league.opponents"}
    board = league.run_season(
        "run", league.load_recipe("my_season.toml", small | {"league.scripted_share": 0.6})
    )
    assert board["py:my_bot:Riflemen"].games > 0
    assert any("score/py:my_bot:Riflemen" in each.metrics for each in league.SeasonFolder("run").rounds())


def test_the_other_forms_play_to_the_end(example):
    outcomes = [line.split()[-1] for line in example("other_forms.py").splitlines()]
    assert outcomes[0] == "loss" and sorted(outcomes[1:]) in (["loss", "win"], ["timeout", "timeout"])


def test_exported_actions_played_again_meet_the_exported_observations(example):
    assert "observations" in example("export_games.py", "bot:random", "games.npz")
    with np.load("games.npz") as file:
        data = dict(file)
    assert data["action_mask"][np.arange(len(data["action"])), data["action"]].all()
    assert tuple(data["action_names"]) == ACTION_NAMES and set(data["opponent"]) == {"bot:rush", "bot:tanks"}
    steps = iter(np.flatnonzero(data["game"] == 1))

    class Replay:
        def act(self, batch):
            step = next(steps)
            assert np.array_equal(batch.observation[0], data["observation"][step])
            return data["action"][step : step + 1]

    pairing = Terms().pairing(1, Player("replay", Replay()), Player.bot("rush"), EnvConfig())
    with BatchEnv(EnvConfig(), 1) as env:
        [(_, result)] = play(env, [Fixture(pairing.game, tuple(each.policy for each in pairing.players))])
    assert result.outcomes[1] == data["outcome"][1] and not list(steps)


def test_a_season_a_match_and_a_ranking_from_python(example, monkeypatch):
    load = league.load_recipe
    monkeypatch.setattr(
        league, "load_recipe", lambda name, changes: load(name, TINY | changes), raising=False
    )
    lines = example("from_python.py", "run", 200).splitlines()
    assert lines[1].startswith("match: ") and "games=20" in lines[1]
    assert {line.split()[0] for line in lines[2:]} >= {"bot:balanced", "main-000", "main-002"}
