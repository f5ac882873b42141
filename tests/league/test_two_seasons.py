import pytest
from seasons import LEAGUE, Stop, outcome, play_tiny

from openra_league.bridge.errors import InputError
from openra_league.league.files.folder import SeasonFolder
from openra_league.league.recipes.loading import load_recipe
from openra_league.league.season.run import run_season

TWO = {"steps": 1000, "first_share": 0.6, "ppo.gamma": 0.999, "first.ppo.gamma": 0.9}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return play_tiny(tmp_path_factory.mktemp("two"), TWO)


def test_one_command_trains_what_two_would(whole, tmp_path):
    first = play_tiny(tmp_path / "first", {"steps": 600, "ppo.gamma": 0.9})
    second = play_tiny(
        tmp_path / "second", {"steps": 400, "ppo.gamma": 0.999, "start_from": f"{first.path}@last"}
    )
    assert outcome(SeasonFolder(whole.first_path)) == outcome(first)
    assert outcome(whole)["players"] == outcome(second)["players"]


def test_an_interruption_in_either_season_changes_nothing(whole, tmp_path):
    folder = SeasonFolder(tmp_path / "run")
    with pytest.raises(KeyboardInterrupt):
        play_tiny(folder.path, TWO, observer=Stop(2))
    with pytest.raises(InputError, match=r"first.ppo.gamma: was 0.9, is now 0.8"):
        play_tiny(folder.path, TWO | {"first.ppo.gamma": 0.8})
    while not folder.players():
        with pytest.raises(KeyboardInterrupt):
            run_season(folder.path, workers=1, observer=Stop(2))
    run_season(folder.path, workers=1)
    assert outcome(folder) == outcome(whole)


def test_a_larger_budget_goes_on_with_the_second_season_alone(tmp_path):
    folder = play_tiny(tmp_path, TWO)
    first = outcome(SeasonFolder(folder.first_path))
    run_season(tmp_path, overrides={"steps": 2000}, workers=1)
    assert outcome(SeasonFolder(folder.first_path)) == first and 800 <= folder.rounds()[-1].steps < 1000


def test_each_learner_goes_on_from_its_own_last_snapshot(tmp_path):
    folder = play_tiny(tmp_path, LEAGUE | {"first_share": 0.7})
    first, inits = SeasonFolder(folder.first_path), folder.record["roster"]["inits"]
    assert len(inits) == 3
    for learner, name in inits.items():
        last = max(each for each in first.players() if each.startswith(learner))
        assert folder.checkpoint(name).sha256 == first.checkpoint(last).sha256


def test_minutes_are_shared_too():
    recipe = load_recipe("default", {"minutes": 10, "first_share": 0.6})
    assert (recipe.first_season().minutes, recipe.own_season().minutes) == pytest.approx((6, 4))
