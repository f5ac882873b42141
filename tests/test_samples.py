"""Files as released versions wrote them. The log and the replay are opened beside their own tests."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from seasons import Notes

from openra_league.agents.checkpoint import Checkpoint
from openra_league.bridge.errors import InputError
from openra_league.envs.config import EnvConfig
from openra_league.envs.goals import parse_goal
from openra_league.evaluation import LocalExecutor, Match, Player, export_games
from openra_league.evaluation.migrations import declared_versions
from openra_league.league import Ranking, SeasonFolder, load_matrix, load_player, load_recipe, run_season
from openra_league.league.recipes.loading import flattened
from openra_league.league.recipes.recipe import Recipe

SAMPLES = Path(__file__).with_name("samples")
SHORT = EnvConfig(max_ticks=400)


@pytest.fixture
def season(tmp_path):
    return SeasonFolder(shutil.copytree(SAMPLES / "season-1", tmp_path / "season"))


def test_a_checkpoint_of_format_1_plays_when_copied_alone(tmp_path):
    path = shutil.copy(SAMPLES / "season-1" / "players" / "main-002.safetensors", tmp_path)
    checkpoint = Checkpoint.load(path)
    assert (checkpoint.info["steps"], checkpoint.goal) == (502, parse_goal("economy"))
    with LocalExecutor(SHORT, 1) as executor:
        assert Match(load_player(path), Player.bot("idle"), games=2).play(executor).complete


def test_a_season_of_format_1_is_read_whole(season):
    assert [(each.round, each.steps) for each in season.rounds()] == [(0, 0), (1, 306), (2, 502)]
    games = {each.name: each.games for each in Ranking([season.path]).leaderboard()}
    assert games == {"bot:balanced": 10, "bot:random": 2, "main-000": 2, "main-001": 2, "main-002": 4}


def test_a_season_of_format_1_resumes(season):
    before = {name: path.read_bytes() for name, path in season.players().items()}
    run_season(season.path, overrides={"steps": 700}, workers=1)
    after = {name: path.read_bytes() for name, path in season.players().items()}
    assert after.pop("main-003") and after == before
    assert [each.round for each in season.rounds()] == [0, 1, 2, 3]


def test_a_season_of_format_2_resumes_with_its_spec_memory_and_averaged_weights(tmp_path):
    season = SeasonFolder(shutil.copytree(SAMPLES / "season-2", tmp_path / "season"))
    checkpoint = Checkpoint.load(season.players()["main-001"])
    assert (checkpoint.spec, checkpoint.architecture.encoder) == ("v1", "gru")
    run_season(season.path, overrides={"steps": 500}, workers=1)
    assert [each.round for each in season.rounds()] == [1, 2]
    assert list(season.players()) == ["main-000", "main-001", "main-002"]


@pytest.mark.parametrize(("sample", "kinds"), [("season-2-entities", "v0"), ("season-3", None)])
def test_a_season_resumes_with_the_views_that_it_learned_on(tmp_path, sample, kinds):
    season = SeasonFolder(shutil.copytree(SAMPLES / sample, tmp_path / "season"))
    run_season(season.path, overrides={"steps": 500}, workers=1)
    before, after = (SeasonFolder(season.path).checkpoint(name) for name in ("main-001", "main-002"))
    assert before.sha256 != after.sha256 and before.architecture == after.architecture
    assert (after.spec, after.architecture.entity_kinds) == ("v1", kinds)
    assert SeasonFolder(season.path).recipe["env"].get("entity_kinds") == kinds


@pytest.mark.parametrize(
    "form", [lambda *asked: asked, lambda *asked: [load_recipe(*asked)]], ids=["name", "Recipe"]
)
def test_the_command_that_began_a_season_resumes_it_after_its_shipped_recipe_was_revised(tmp_path, form):
    season, notes = SeasonFolder(shutil.copytree(SAMPLES / "season-2-quick", tmp_path / "season")), Notes()
    changes = {"steps": 300, "training_maps": 2, "env.max_ticks": 400, "network.hidden": [2], "ppo.envs": 2}
    changes |= {"ppo.horizon": 16, "league.opponents": ["bot:balanced"]}
    changes |= {"evaluation.games": 2, "evaluation.final_games": 0}
    with pytest.raises(InputError, match=r"ppo.clip: was 0.2, is now 0.1"):
        run_season(season.path, *form("quick:v1", changes | {"ppo.clip": 0.1}))
    with pytest.raises(InputError, match=r"spec: was 'v1', is now 'v0'"):
        run_season(season.path, *form("quick:v0", changes))
    run_season(season.path, *form("quick:v1", changes), workers=1, observer=notes)
    assert "keeps the recipe that it stored" in notes.text and season.rounds()[-1].steps >= 300
    recipe = Recipe.parse(SeasonFolder(season.path).recipe)
    assert (recipe.env.shaping.trade, recipe.env.shaping.lead, recipe.ppo.critic) == (0.25, 0, "own")


@pytest.mark.parametrize("name", ["quick", "default", "mine.toml"])
def test_a_season_of_v0_resumes_under_the_name_that_now_means_v1(season, workplace, name):
    (workplace / "mine.toml").write_text("cloning.steps = 120\nleague.scripted_share = 0.7")
    run_season(season.path, name, workers=1)
    assert SeasonFolder(season.path).recipe == season.recipe and season.recipe["spec"] == "v0"
    assert season.rounds()[-1].steps == 502


@pytest.mark.parametrize("sample", ["season-1-half", "season-2", "season-2-quick"])
def test_a_stored_recipe_is_read_with_every_key_so_that_no_default_of_today_enters_it(sample):
    stored = SeasonFolder(SAMPLES / sample).recipe
    keys = {key for key, _ in flattened(Recipe.parse(stored).model_dump(exclude={"learners"}))}
    assert keys <= {key for key, _ in flattened(stored)}


def test_games_that_the_first_release_kept_still_count(workplace):
    shutil.copytree(SAMPLES / "rankings-1", workplace / "cache" / "rankings")
    names = ["champion:v0", "bot:rush", "bot:tanks"]
    ranking = Ranking(names, max_ticks=20_000).play(0)
    assert ranking.leaderboard().games == 12 and any("earlier version" in note for note in ranking.notes)
    assert Ranking(names, max_ticks=20_000).play(2).leaderboard().games == 14
    assert Ranking(names, max_ticks=20_000).play(0).leaderboard().games == 14
    assert Ranking(names, max_ticks=10_000).play(0).leaderboard().games == 0


def test_games_kept_under_version_2_of_the_simulator_count_unless_a_bot_has_changed(workplace):
    shutil.copytree(SAMPLES / "rankings-2", workplace / "cache" / "rankings")
    rules = {"max_ticks": 20_000, "map_family": "generated"}
    assert Ranking(["bot:rush", "bot:tanks"], **rules).play(0).leaderboard().games == 2
    assert Ranking(["bot:rush", "bot:air"], **rules).play(0).leaderboard().games == 0


def test_the_first_releases_hashes_stand_for_version_1(workplace):
    season = SeasonFolder(shutil.copytree(SAMPLES / "season-1-half", workplace / "season"))
    versions = declared_versions(season.record["fingerprint"], {"engine": "sim-2"})
    assert (versions["engine"], versions["commander"]) == ("sim-1", "v0-1")
    assert [note for note in Ranking([season.path]).play(0).notes if "another version" in note]


def test_a_recipe_and_a_matrix_of_format_1_load():
    recipe, matrix = load_recipe(SAMPLES / "recipe-1.toml"), load_matrix(SAMPLES / "matrix-1.toml")
    assert (recipe.steps, recipe.network.hidden, recipe.learners["main"].goals) == (500, (4,), ("economy",))
    assert (recipe.spec, recipe.cloning.teacher, matrix.recipe) == ("v0", "bot:turtle", "quick:v0")
    deep = matrix.recipe_of("deep", 1)
    assert (deep.steps, deep.ppo.epochs, deep.seed) == (1000, 4, 1)


def test_a_recipe_and_a_matrix_of_format_2_load():
    recipe, matrix = load_recipe(SAMPLES / "recipe-2.toml"), load_matrix(SAMPLES / "matrix-2.toml")
    assert (recipe.spec, recipe.league.opponents, recipe.steps) == ("v1", ("bot:blitz", "champion"), 500)
    assert (matrix.recipe_of("deep", 1).spec, matrix.recipe_of("deep", 1).ppo.epochs) == ("v1", 4)


@pytest.mark.parametrize(("number", "steps"), [(1, 56_000_000), (2, 84_000_000)])
def test_recipes_that_lie_over_a_versioned_base_load(number, steps):
    recipe = load_recipe(SAMPLES / f"recipe-champion-{number}.toml")
    assert (recipe.spec, recipe.steps, recipe.league.opponents[0]) == ("v1", steps, "bot:rush")


@pytest.mark.parametrize("number", [1, 2])
def test_an_export_still_has_every_array_of_each_format(tmp_path, number):
    config = SHORT.model_copy(update={"entities": True, "minimap": True})
    export_games(Player.bot("rush"), [Player.bot("idle")], tmp_path / "now.npz", 2, config=config, workers=1)
    with np.load(SAMPLES / f"export-{number}.npz") as old, np.load(tmp_path / "now.npz") as new:
        assert old["format"] == number and len(old["action"]) == 20
        for name in old.files:
            assert (old[name].ndim, old[name].dtype.kind) == (new[name].ndim, new[name].dtype.kind)
