"""A season that has begun goes on from its own folder, whatever has become of the files that it named."""

import shutil
import sys

import pytest
from seasons import Stop, outcome, play_small

from openra_league.bridge.errors import InputError
from openra_league.league import SeasonFolder, run_season
from openra_league.league.players import CHAMPIONS
from openra_league.league.recipes.recipe import Recipe
from openra_league.league.season import run

BOT = """
from habits import ACTION

class Bot:
    spec = "v1"

    def act(self, batch):
        return [ACTION] * len(batch)
"""


def write_players(folder):
    folder.mkdir()
    (folder / "mine.py").write_text(BOT)
    (folder / "habits.py").write_text("ACTION = 1")
    (folder / "secrets.py").write_text("KEY = 'not for sharing'")
    (folder / "wall.toml").write_text("spec = 'v1'\n[numbers]\nattack_at = 30000")
    shutil.copy(CHAMPIONS["champion"], folder / "guest.safetensors")


def forget(folder):
    shutil.rmtree(folder)
    for name in [name for name in sys.modules if name.startswith(("_folder_", f"{folder.name}"))]:
        del sys.modules[name]


@pytest.mark.parametrize("seasons", [{}, {"first_share": 0.5}], ids=["one season", "two seasons"])
def test_it_needs_no_players_file_outside_its_folder(workplace, seasons):
    write_players(outside := workplace / "guests")
    names = ["guests/guest.safetensors", "guests/wall.toml", "py:guests/mine.py:Bot"]
    changes = {"league.opponents": names, "league.evolving": names[1], "start_from": names[0], "steps": 400}
    changes |= {"cloning.teacher": names[2], "ppo.kl_to_teacher": 0.1, "env.max_ticks": 400} | seasons
    whole = outcome(play_small(workplace / "whole", changes))
    with pytest.raises(KeyboardInterrupt):
        play_small(workplace / "run", changes, observer=Stop(2))
    forget(outside)
    folder = play_small(workplace / "run", changes)
    assert outcome(folder) == whole
    assert {path.name for path in folder.imports_path.rglob("*.py")} == {"mine.py", "habits.py"}


def test_a_bot_that_was_mended_takes_the_place_of_its_copy(workplace):
    write_players(outside := workplace / "guests")
    folder = play_small(workplace / "run", {"league.opponents": "py:guests/mine.py:Bot", "steps": 64})
    forget(outside)
    write_players(outside)
    (outside / "habits.py").write_text("ACTION = 0  # mended")
    run_season(folder.path, overrides={"steps": 128}, workers=1)
    assert "mended" in next(folder.imports_path.rglob("habits.py")).read_text()


def test_fewer_steps_than_it_has_done_end_it_with_a_snapshot_of_all_that_it_learned(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        play_small(tmp_path, {"steps": 5000, "league.snapshot_steps": 5000}, observer=Stop(3))
    done = SeasonFolder(tmp_path).rounds()[-1].steps
    board, folder = run_season(tmp_path, overrides={"steps": 50}, workers=1), SeasonFolder(tmp_path)
    assert folder.checkpoint("main-001").info["steps"] == folder.rounds()[-1].steps > done > 50
    assert board["main-001"].games and folder.report_path.exists()


def test_another_shipped_recipe_is_refused_by_its_keys(tmp_path):
    play_small(tmp_path, {"steps": 0}, "quick")
    with pytest.raises(InputError, match=r"league\.snapshot_min_steps: was 2000000, is now 2500000"):
        play_small(tmp_path, {"steps": 0}, "default")


def test_after_an_upgrade_a_recipe_of_format_1_still_names_the_champion_that_it_stored(
    workplace, monkeypatch
):
    (workplace / "old.toml").write_text("format = 1\n[evaluation]\nopponents = ['champion']")
    play_small("run", {"steps": 0, "spec": "v0", "evaluation.opponents": ["champion"], "cloning.steps": 0})
    monkeypatch.setattr(run, "code_version", lambda: "later")
    assert play_small("run", {"steps": 64}, "old.toml").rounds()[-1].steps >= 64


def test_after_an_upgrade_a_recipe_made_in_python_still_gives_its_budget(tmp_path, monkeypatch):
    values = play_small(tmp_path, {"steps": 0}).recipe
    monkeypatch.setattr(run, "code_version", lambda: "later")
    run_season(tmp_path, Recipe.parse(values | {"steps": 64}), workers=1)
    assert SeasonFolder(tmp_path).rounds()[-1].steps >= 64
