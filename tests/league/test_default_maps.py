"""`v1` plays on `varied-N` wherever no map is named, while `v0` and stored seasons keep `generated-N`."""

from pathlib import Path

import pytest

from openra_league.envs import red_alert_v0, red_alert_v1
from openra_league.league import Ranking, SeasonFolder, load_recipe
from openra_league.league.recipes.recipe import Recipe

SAMPLES = Path(__file__).parents[1] / "samples"


def families(*configs):
    return {name.partition("-")[0] for config in configs for name in config.map_pool}


@pytest.mark.parametrize(
    ("module", "settings", "family"),
    [
        (red_alert_v1, {}, "varied"),
        (red_alert_v1, {"map_family": "generated"}, "generated"),
        (red_alert_v0, {}, "generated"),
    ],
)
def test_every_form_of_the_env_has_the_maps_of_its_spec(module, settings, family):
    vector = module.vector_env(1, "self", **settings)
    vector.reset(seed=0)
    assert vector._arena.game(0).map.startswith(family)
    assert families(module.parallel_env(**settings).config, module.batch_env(1, **settings).config) == {
        family
    }


@pytest.mark.parametrize(
    ("arguments", "family"),
    [
        (("bot:blitz", "bot:rush"), "varied"),
        (("bot:blitz", "bot:rush", "--set", "env.map_family=generated"), "generated"),
        (("bot:tanks", "bot:rush"), "generated"),
    ],
)
def test_a_match_keeps_the_old_maps_only_between_players_of_v0(command, arguments, family):
    run = command("match", *arguments, "--games", 2, "--max-ticks", 40, "--json")
    assert {game["map"].partition("-")[0] for game in run.json["results"]} == {family}


def test_a_ranking_has_the_maps_of_its_players_or_of_its_season():
    assert families(Ranking(["bot:blitz", "bot:rush"]).config) == {"varied"}
    assert families(Ranking(["bot:tanks", "bot:rush"]).config) == {"generated"}
    assert families(Ranking([SAMPLES / "season-2-quick", "bot:blitz"]).config) == {"generated"}
    other = Ranking([SAMPLES / "season-2-quick"], map_family="varied")
    assert families(other.config) == {"varied"} and not len(other.scores)


def test_a_season_stores_its_family_and_one_from_before_keeps_the_old_maps():
    def of(recipe):
        return families(recipe.training_env(), recipe.evaluation_env(), recipe.cloning_env())

    assert of(load_recipe("quick")) == of(Recipe()) == {"varied"}
    assert of(load_recipe("quick:v0")) == of(Recipe(spec="v0")) == {"generated"}
    assert Recipe(env={"fog": False}).model_dump()["env"]["map_family"] == "varied"
    stored = Recipe.parse(SeasonFolder(SAMPLES / "season-2-quick").recipe)
    assert stored.spec == "v1" and of(stored) == {"generated"}
