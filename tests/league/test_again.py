"""Playing a season again from its season.json."""

import json
import shutil
from pathlib import Path

import pytest
from networks import opinionated
from seasons import SMALL, Stop, outcome, play_small

from openra_league.league import SeasonFolder, load_recipe
from openra_league.league.season.plan import write_record

SAMPLES = Path(__file__).parents[1] / "samples"
SHORT = {"steps": 200, "env.max_ticks": 400}
SAME = "Every snapshot of old has the same weights here."


@pytest.fixture
def again(command):
    return lambda *flags: command("season", "old/season.json", "--out", "new", "--workers", 1, *flags)


def test_it_ends_with_the_same_weights_although_its_outside_players_have_changed(again):
    opinionated(seed=1).save("rival.safetensors")
    outside = {"start_from": "rival.safetensors", "league.opponents": ["rival.safetensors", "bot:blitz"]}
    old = play_small("old", SHORT | outside | {"seed": 5})
    opinionated(seed=2).save("rival.safetensors")
    assert SAME in again().err and outcome(SeasonFolder("new")) == outcome(old)
    assert "new is finished" in again().err


@pytest.mark.parametrize("changes", [{}, {"first_share": 0.3}], ids=["one season", "two in one"])
def test_a_budget_that_was_raised_is_raised_at_the_same_rounds(again, changes):
    play_small("old", SHORT | changes)
    with pytest.raises(KeyboardInterrupt):
        play_small("old", SHORT | changes | {"steps": 900}, observer=Stop(1))
    old = play_small("old", SHORT | changes | {"steps": 600})
    with pytest.raises(KeyboardInterrupt):
        play_small("new", SHORT | {"steps": 600}, "old/season.json", Stop(2))
    assert SAME in again().err and outcome(SeasonFolder("new")) == outcome(old)


def test_weights_that_differ_are_reported(again):
    play_small("old", SHORT)
    old = play_small("old", SHORT | {"steps": 400})
    write_record(old, old.record | {"budgets": [], "code_version": "0.1.0+abc"})
    assert "The weights differ from those of old. That was begun by version 0.1.0+abc" in again().err


def test_flags_vary_the_season_and_may_name_other_players(again):
    old = play_small("old", SHORT)
    run, new = again("--seed", 3, "--set", "league.opponents=bot:pest"), SeasonFolder("new")
    assert run.status == 0 and "weights" not in run.err and new.record["roster"]["opponents"] == ["bot:pest"]
    assert new.recipe | {"seed": 0, "league": old.recipe["league"]} == old.recipe and new.recipe["seed"] == 3


def test_a_record_alone_and_under_another_name_finds_its_players_anew(command):
    opinionated().save("rival.safetensors")
    old = play_small("old", SHORT | {"league.opponents": ["rival.safetensors"]})
    shutil.copy(old.record_path, "theirs.JSON")
    assert command("season", "theirs.JSON", "--out", "new", "--workers", 1).status == 0
    assert outcome(SeasonFolder("new")) == outcome(old)


def test_the_first_releases_record_means_what_it_meant(workplace):
    old = SeasonFolder(shutil.copytree(SAMPLES / "season-1", "old"))
    write_record(old, old.record | {"recipe": old.recipe | {"start_from": "champion"}})
    recipe = load_recipe("old/season.json")
    assert (recipe.spec, recipe.start_from, recipe.cloning.teacher) == ("v0", "champion:v0", "bot:turtle")


def test_a_strangers_code_is_not_run_and_an_edited_record_is_refused(again):
    Path("theirs.py").write_text("open('ran', 'w')")
    (old := SeasonFolder("old")).path.mkdir()
    recipe = load_recipe(None, SMALL | {"reward": "py:theirs:Reward"}).model_dump(mode="json")
    write_record(old, {"recipe": recipe, "roster": {}, "code_version": "0.2.0"})
    assert "add --trust py:theirs:Reward" in again().err and not Path("ran").exists()
    old.record_path.write_text(old.record_path.read_text().replace('"seed": 0', '"seed": 1'))
    assert (run := again()).status == 2 and "use --set" in run.err and not Path("new").exists()
    old.record_path.write_text(json.dumps(recipe))
    assert "cannot be read as a season" in again().err
