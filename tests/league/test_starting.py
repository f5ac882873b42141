"""What a new season starts from: another season's player and recipe, or a teacher."""

import numpy as np
import pytest
from seasons import SMALL, play_small

from openra_league.bridge.errors import InputError
from openra_league.evaluation import Match
from openra_league.league import load_player, load_recipe
from openra_league.league.recipes.loading import differences

OWN = {
    "ppo.gamma": 0.98,
    "env.shaping.trade": 0.5,
    "env.randomisation": 0.1,
    "learners.main.goals": "economy",
}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return play_small(tmp_path_factory.mktemp("old"), OWN, "quick")


@pytest.mark.parametrize("ending", ["", "@last", "@main-001", "/players/main-001.safetensors"])
def test_a_season_from_anothers_player_keeps_that_seasons_recipe(old, ending):
    recipe = load_recipe(None, {"start_from": f"{old.path}{ending}"})
    changes = differences(load_recipe("quick", SMALL | OWN), recipe)
    assert [line.split(":")[0] for line in changes] == ["start_from"] and recipe.steps == SMALL["steps"]


def test_on_another_engine_it_keeps_what_it_aims_for_and_takes_that_engines_sizes(old):
    recipe, sizes = (
        load_recipe(None, {"start_from": str(old.path), "env.engine": "openra"}),
        load_recipe("openra"),
    )
    assert (recipe.ppo.gamma, recipe.env.shaping.trade, recipe.network.hidden) == (0.98, 0.5, (16,))
    assert (recipe.minutes, recipe.ppo.envs, recipe.league.opponents) == (60, 4, sizes.league.opponents)
    assert (recipe.env.randomisation, recipe.evaluation.maps, recipe.cloning.teacher) == (0, (), "")


@pytest.mark.parametrize("version", ["v0", "v1"])
def test_a_lone_checkpoint_goes_on_under_the_default_recipe_of_its_spec(version):
    start = {"start_from": f"champion:{version}"}
    assert load_recipe(None, start) == load_recipe(f"default:{version}", start)


@pytest.mark.parametrize(("recipe", "theirs"), [("default:v0", "v1"), ("default", "v0")])
def test_a_player_never_goes_on_under_another_specs_recipe(tmp_path, recipe, theirs):
    with pytest.raises(InputError, match=f"plays {theirs}, so .* name a recipe such as default:{theirs}"):
        play_small(tmp_path, {"start_from": f"champion:{theirs}"}, recipe)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"cloning.teacher": "bot:turtle", "cloning.steps": 100},
            "bot:turtle plays v0, so it cannot teach main",
        ),
        ({"cloning.teacher": "champion:v0", "ppo.kl_to_teacher": 1}, "plays v0, so it cannot teach main"),
        ({"cloning.teacher": "bot:siege"}, "nobody would learn from bot:siege; set cloning.steps"),
        (
            {"cloning.teacher": "bot:siege", "cloning.steps": 100, "start_from": "champion"},
            "nobody would learn from bot:siege; a checkpoint takes the clone's place",
        ),
        (
            {"cloning.teacher": "bot:siege", "cloning.steps": 100, "learners.other.spec": "v0"},
            "cannot teach other, which plays v0; .* or set learners.other.cloning.steps",
        ),
    ],
)
def test_a_teacher_that_a_learner_cannot_use_is_an_error(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        play_small(tmp_path / "out", changes)
    assert not list(tmp_path.iterdir())


def test_a_learner_of_another_spec_can_go_without_the_teacher(tmp_path):
    changes = {"cloning": {"teacher": "bot:siege", "steps": 100, "envs": 2}, "steps": 0}
    folder = play_small(tmp_path, changes | {"learners.other": {"spec": "v0", "cloning": {"steps": 0}}})
    assert list(folder.players()) == ["main-000", "main-001", "other-000"]


def test_a_clone_of_a_v1_bot_plays_as_it_does_and_wins(tmp_path):
    changes = {"cloning": {"teacher": "bot:blitz", "steps": 24_000, "envs": 48, "minibatch": 128}, "steps": 0}
    folder = play_small(tmp_path, changes | {"env.max_ticks": 10_000, "network.hidden": [64]})
    assert folder.rounds()[0].metrics["cloning/decision_accuracy"] > 0.7
    clone = load_player(f"{tmp_path}@main-001")
    match = Match(clone, load_player("bot:idle"), games=10).play().to_json()
    teacher = Match(load_player("bot:blitz"), load_player("bot:idle"), games=10).play().to_json()
    assert match["wins"] == 10
    assert match["action_mix"]["a"]["train_e1"] == pytest.approx(
        teacher["action_mix"]["a"]["train_e1"], rel=0.5
    )


def test_kl_to_a_v1_teacher_draws_the_learner_towards_it(tmp_path):
    def divergences(weight):
        changes = {
            "cloning.teacher": "bot:blitz",
            "ppo.kl_to_teacher": weight,
            "ppo.final_kl": 1,
            "optimiser": "adam",
            "steps": 8000,
        }
        folder = play_small(
            tmp_path / str(weight), changes | {"ppo.learning_rate": 0.01, "league.snapshot_steps": 8000}
        )
        return [each.metrics["loss/kl_to_teacher"] for each in folder.rounds()]

    strong, faint = divergences(1), divergences(1e-9)
    assert np.mean(strong[-5:]) < 0.6 * np.mean(faint[-5:])
