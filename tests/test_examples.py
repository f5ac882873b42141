"""Runs each file of examples/ as a user would, from a copy of that folder."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import ray_nodes
import torch
from seasons import TINY

from openra_league import league
from openra_league.envs import red_alert_v1
from openra_league.envs.arena import Fixture
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play
from openra_league.envs.v1.actions import ACTION_NAMES
from openra_league.evaluation import Player
from openra_league.evaluation.matches.terms import Terms

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(workplace, monkeypatch, capsys):
    shutil.copytree(EXAMPLES, workplace, dirs_exist_ok=True)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
        runpy.run_path(str(workplace / arguments[0]), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_minimaps_picture_is_drawn(example):
    example("draw_minimap.py", "planes.png")
    assert Path("planes.png").read_bytes().startswith(b"\x89PNG")


def test_an_sb3_model_trains_and_enters_a_match_and_a_ranking(example, command):
    example("train_sb3.py", "--steps", 512, "--workers", 2)
    short = ("--games", 2, "--max-ticks", 4000, "--json")
    match = command("match", "py:train_sb3:trained", "bot:idle", *short).json
    assert match["complete"] and match["measures"]["a"]["masked_actions"] == 0
    assert match["measures"]["a"]["gross_assets"] > match["measures"]["b"]["gross_assets"]
    players = command("rank", "py:train_sb3:trained", "bot:idle", *short).json["players"]
    assert {each["name"]: each["games"] for each in players} == {"py:train_sb3:trained": 2, "bot:idle": 2}


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrl_trains_both_networks_within_the_mask(example):
    weights = []
    for steps in (40, 60):
        torch.manual_seed(0)
        assert example("train_torchrl.py", "--steps", steps).endswith("masked 0\n")
        weights.append(torch.load("torchrl_model.pt"))
    first, second = weights
    assert all(first[key].isfinite().all() and not first[key].equal(second[key]) for key in first)


@pytest.mark.skipif(not ray_nodes.available(), reason="RLlib starts Ray: needs root, unshare, nsenter and ip")
def test_rllib_trains_and_saves_a_module(tmp_path):
    node = ray_nodes.Node(tmp_path / "home")
    try:
        out = node.run(sys.executable, EXAMPLES / "train_rllib.py", "--steps", 100, cwd=tmp_path)
        assert node.calls_outside() == 0
    finally:
        node.kill()
    entropy, divergence = map(float, re.search(r"entropy (.*), KL (.*)", out).groups())
    assert 0 < entropy < np.log(len(ACTION_NAMES) / 2), "most actions are masked"
    assert divergence > 0 and list((tmp_path / "rllib_model").iterdir())


def test_the_late_attack_beats_the_older_champion_and_loses_to_the_newer(command):
    maps = ("--set", "map_family=generated")  # on which it was found
    older, newer = (
        command("match", EXAMPLES / "late-attack.toml", name, "--games", 12, *maps, "--json").json
        for name in ("champion:v0", "champion:v1")
    )
    assert older["wins"] >= 8 and newer["losses"] >= 8


def test_a_bot_of_30_lines_wins_games_and_joins_a_season(example, command):
    assert len(Path("my_bot.py").read_text().splitlines()) <= 30
    assert command("match", "py:my_bot:Riflemen", "bot:pest", "--games", 12, "--json").json["wins"] >= 9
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
    assert "observations" in example("export_games.py", "bot:pest", "games.npz")
    with np.load("games.npz") as file:
        data = dict(file)
    assert data["action_mask"][np.arange(len(data["action"])), data["action"]].all()
    assert tuple(data["action_names"]) == ACTION_NAMES and set(data["opponent"]) == {
        "bot:blitz",
        "bot:armour",
    }
    steps = iter(np.flatnonzero(data["game"] == 1))

    class Replay:
        spec = "v1"

        def act(self, batch):
            step = next(steps)
            assert np.array_equal(batch.observation[0], data["observation"][step])
            return data["action"][step : step + 1]

    pairing = Terms().pairing(1, Player("replay", Replay()), Player.bot("blitz"), EnvConfig())
    with red_alert_v1.batch_env(1) as env:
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
