import json
import shutil
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from filelock import FileLock
from networks import opinionated
from seasons import LEAGUE, SMALL, TINY, Notes, outcome, play_tiny, watch_handicaps
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from openra_league.agents.networks import recurrence
from openra_league.bridge.errors import InputError
from openra_league.envs.goals import GOALS
from openra_league.league.cli.main import main
from openra_league.league.files.folder import SeasonFolder
from openra_league.league.players import best_player
from openra_league.league.recipes.loading import load_recipe
from openra_league.league.report import write_report
from openra_league.league.season.run import run_season
from openra_league.league.season.state import load_state
from openra_league.league.season.warm_up import compile_kernels


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    return play_tiny(tmp_path_factory.mktemp("league"), LEAGUE)


def contents(folder):
    return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("network", "calls"), [("mlp", 0), ("gru", 1)])
def test_the_kernels_of_a_learners_gru_are_compiled_before_the_clock_starts(monkeypatch, network, calls):
    monkeypatch.setattr(recurrence, "_backwards", spy := Mock(wraps=recurrence._backwards))
    compile_kernels(load_recipe("default", {"learners.main.network": network}))
    assert spy.call_count == calls


def test_a_season_records_what_it_takes_to_repeat_it(league):
    record = league.record
    assert (record["recipe"]["seed"], record["recipe"]["ppo"]["gamma"] > 0.9) == (0, True)
    assert record["formats"].keys() == {"season", "checkpoint", "game_log"}
    assert record["fingerprint"]["engine"] and "+" in record["code_version"]
    assert (record["teacher"]["name"], len(record["teacher"]["sha256"])) == ("bot:steady", 64)
    assert league.checkpoint(best_player(league)).info["engine"] == "sim" and league.report_path.is_file()
    assert (
        league.checkpoint("main-002").goal == GOALS["economy"]
        and league.checkpoint("hunter-000").goal is None
    )


def test_metrics_reach_tensorboard(league):
    events = EventAccumulator(str(league.tensorboard_path / "main")).Reload()
    rounds = [each for each in league.rounds() if each.learner == "main" and each.round]
    logged = [(event.step, event.value) for event in events.Scalars("loss/kl_to_teacher")]
    assert logged == [(each.steps, pytest.approx(each.metrics["loss/kl_to_teacher"])) for each in rounds]
    assert league.record["teacher"]["sha256"] in str(events.Tensors("teacher"))
    tags = set(events.Tags()["scalars"])
    assert tags >= {
        f"reward/{name}" for name in ("gross_production", "net_asset_change", "army_value_alive", "trade")
    }
    assert tags >= {
        "cloning/accuracy",
        "cloning/decision_accuracy",
        "loss/kl_to_initial",
    }
    assert {"cloning_precision", "cloning_recall"} <= {tag.split("/")[0] for tag in tags}


def test_an_exploiter_is_reset_and_its_snapshot_keeps_what_it_learned(league):
    state, clone = load_state(league, print), league.checkpoint("main-001").weights["policy.weight"]
    last = [name for name in league.players() if name.startswith("hunter")][-1]
    assert np.array_equal(state.tensors["hunter/weights/policy.weight"], clone)
    kept, critic = state.part("hunter/optimiser/"), "critic:weights:"
    assert all(name.startswith(critic) for name in kept), "no optimiser has any state"
    assert np.array_equal(
        kept[f"{critic}value.weight"], league.checkpoint("main-001").weights["value.weight"]
    )
    assert not np.array_equal(league.checkpoint(last).weights["policy.weight"], clone)
    assert not np.array_equal(state.tensors["main/weights/policy.weight"], clone)


def test_the_result_depends_on_the_seed_but_not_on_the_workers(league, tmp_path):
    assert outcome(play_tiny(tmp_path / "a", LEAGUE, workers=3)) == outcome(league)
    other = play_tiny(tmp_path / "b", LEAGUE | {"seed": 1, "steps": 0})
    assert other.checkpoint("main-001").sha256 != league.checkpoint("main-001").sha256


def test_a_finished_season_is_left_alone_and_a_changed_recipe_is_refused_by_key(league):
    before, notes = contents(league), Notes()
    assert run_season(league.path, observer=notes)["main-001"].games >= 2 and "is finished" in notes.text
    with pytest.raises(InputError, match=r"(?s)seed: was 0, is now 4.*ppo\.clip: was 0.2, is now 0.1"):
        play_tiny(league.path, LEAGUE | {"ppo.clip": 0.1, "seed": 4})
    assert contents(league) == before


def test_more_steps_or_time_continue_a_season(tmp_path):
    first = outcome(folder := play_tiny(tmp_path))
    run_season(tmp_path, overrides={"steps": 700}, workers=2)
    second, seconds = outcome(folder), folder.rounds()[-1].seconds
    assert first["players"].items() < second["players"].items() and 700 <= folder.rounds()[-1].steps < 770
    run_season(tmp_path, overrides={"minutes": (seconds + 0.3) / 60})
    assert second["players"].items() < outcome(folder)["players"].items()


def test_deleted_tensorboard_files_and_replays_are_written_again(league, tmp_path):
    folder = shutil.copytree(league.path, tmp_path / "copy")
    for name in ("tensorboard", "replays"):
        before = sorted((folder / name).rglob("*"))
        shutil.rmtree(folder / name)
        run_season(folder, workers=1)
        assert sorted((folder / name).rglob("*")) == before


def test_a_folder_in_which_nothing_was_trained_takes_another_recipe(tmp_path):
    class Stop(Notes):
        def progress(self, status):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_tiny(tmp_path, {"cloning.steps": 130, "league.opponents": ["champion"]}, observer=Stop())
    folder = play_tiny(tmp_path, {"steps": 0})
    assert folder.recipe["cloning"]["steps"] == 120 and not folder.imports()


def test_too_much_cloning_for_the_machines_memory_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=16e9))
    with pytest.raises(InputError, match=r"this machine has 16 GB; lower cloning\.steps"):
        play_tiny(tmp_path / "out", {"cloning.steps": 20_000_000})
    assert not list(tmp_path.iterdir())


def test_a_second_process_is_refused(league):
    with FileLock(league.path / ".lock"), pytest.raises(InputError, match="another process"):
        run_season(league.path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"league.opponents": ["bot:armor"]}, "league.opponents: .*did you mean 'armour'"),
        ({"league.opponents": ["openra:normal"]}, "only on OpenRA"),
        ({"league.evolving": ["bot:armor"]}, "league.evolving: .*did you mean 'armour'"),
        ({"league.evolving": ["champion"]}, "league.evolving: champion has no numbers to vary"),
        ({"league.handicaps_against.bot:armor": 5}, "league.handicaps_against: .*did you mean 'armour'"),
        ({"league.handicaps_against.champion": 5}, "league.handicaps_against: champion is a network"),
        ({"start_from": "bot:blitz"}, "start_from: bot:blitz is not a network"),
        ({"env.maps": ["nowhere"]}, "env.maps: "),
        ({"device": "cuda"}, "cuda"),
    ],
)
def test_nothing_is_written_for_a_season_that_cannot_start(tmp_path, monkeypatch, changes, message):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(InputError, match=message):
        play_tiny(tmp_path / "out", changes)
    assert not list(tmp_path.iterdir())


def test_an_opponent_may_have_handicaps_of_its_own(tmp_path, monkeypatch):
    met, script = watch_handicaps(monkeypatch), tmp_path / "wall.toml"
    script.write_text("spec = 'v1'\n[numbers]\nattack_at = 30000")
    league = {
        "opponents": ["bot:idle", "bot:blitz", str(script)],
        "handicaps": [10],
        "handicaps_against": {"Bot:Blitz": [35, 50], str(script): 0, "bot:armour": 5},
    }
    play_tiny(tmp_path / "out", {"league": league, "steps": 800, "env.max_ticks": 400, "cloning.steps": 0})
    scripted = {name: percents for name, percents in met.items() if ":" in name}
    assert scripted == {"bot:idle": {10}, "bot:blitz": {35, 50}, "script:wall": {0}}


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match=r"thesis\.txt"):
        play_tiny(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_season_starts_from_anothers_players_and_then_stands_alone(league, tmp_path):
    source = shutil.copytree(league.path, tmp_path / "old")
    opinionated("attention").save(tmp_path / "guest.safetensors")
    guest = str(tmp_path / "guest.safetensors")
    changes = {"start_from": str(source), "league.inherited_players": 2, "steps": 100, "evaluation.games": 12}
    changes |= {"league.opponents": [guest], "cloning.teacher": guest, "ppo.kl_to_teacher": 1}
    folder = play_tiny(tmp_path / "new", changes)
    started, best = (
        each.weights["layers.0.weight"]
        for each in (folder.checkpoint("main-000"), league.checkpoint(best_player(league)))
    )
    assert np.array_equal(started, best) and len(folder.imports()) == 3
    assert folder.record["teacher"] == {"name": "import.guest", "sha256": opinionated("attention").sha256}
    shutil.rmtree(source)
    (tmp_path / "guest.safetensors").unlink()
    board = run_season(folder.path, overrides={"steps": 200})
    assert {player.name for player in board} >= {*folder.imports(), "main-002"}


def test_an_entity_network_trains_and_is_rated(tmp_path):
    folder = play_tiny(tmp_path, {"network.encoder": "transformer", "network.entity_width": 4, "steps": 64})
    before, after = (folder.checkpoint(name).weights["entities.kinds"] for name in ("main-001", "main-002"))
    assert not np.array_equal(before, after) and best_player(folder)


def test_the_command_prints_plain_progress_and_the_leaderboard(tmp_path, capsys):
    changes = [part for key, value in TINY.items() for part in ("--set", f"{key}={json.dumps(value)}")]
    with pytest.raises(SystemExit) as stop:
        main(["season", "--out", str(tmp_path), *changes, "--steps", "300", "--seed", "5"])
    out, err = capsys.readouterr()
    assert stop.value.code == 0 and "\x1b" not in out + err
    assert "bot:balanced" in out and f"): {tmp_path}@main-" in out and "Best snapshot (" in out
    assert "100%  round 2" in err and "steps/s  0:00 left" in err and "held-out accuracy" in err


@pytest.mark.openra
def test_a_simulator_season_goes_on_in_openra_against_its_own_bots(league, tmp_path):
    changes = {
        "env.engine": "openra",
        "start_from": str(league.path),
        "league.inherited_players": 1,
        "steps": 60,
    }
    changes |= {"ppo.envs": 1, "league.opponents": ["openra:normal"], "evaluation.maps": ["singles"]}
    folder = play_tiny(tmp_path, changes)
    board = run_season(tmp_path, overrides={"steps": 100}, workers=1)
    assert board.engine == "openra" and board["openra:normal"].games >= 2
    assert folder.checkpoint("main-002").info["engine"] == "openra"


def test_no_script_takes_part_in_a_season_from_zero(tmp_path):
    small = {key: value for key, value in SMALL.items() if key != "league.opponents"}
    board = run_season(tmp_path, load_recipe("zero:v1", small | {"steps": 750}), workers=1)
    folder = SeasonFolder(tmp_path)
    assert {each.name for each in board} == set(folder.players()) and len(folder.players()) > 2
    met = {key for each in folder.rounds() for key in each.metrics if key.startswith("score/")}
    assert "score/self" in met and met <= {"score/self", "score/snapshots"}
    assert "not anchored" in write_report(tmp_path).read_text(encoding="utf-8")
