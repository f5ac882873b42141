import re
from pathlib import Path

import pytest

from openra_league.bridge.errors import InputError
from openra_league.envs.config import DEFAULT_MAPS
from openra_league.league import SeasonFolder, load_player
from openra_league.league.files.shipped import shipped
from openra_league.league.recipes.loading import differences, load_recipe, parse_overrides
from openra_league.league.recipes.recipe import Recipe

TEXT = '# café\nsteps = 5000\n[ppo]\nepochs = 7\n[league]\nopponents = "bot:blitz"\n'


def from_text(tmp_path, text, encoding="utf-8", **overrides):
    (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    return load_recipe(tmp_path / "mine.toml", overrides)


def test_a_name_with_no_version_means_v1():
    recipes = {name: load_recipe(name) for name in shipped("*.toml")}
    for name in ("quick", "default", "exploiters", "openra", "champion"):
        assert recipes[name] == recipes[f"{name}:v1"]
        assert (recipes[name].spec, recipes[f"{name}:v0"].spec) == ("v1", "v0")
    roles = {learner.role for learner in recipes["exploiters"].learners.values()}
    assert roles == {"main", "main_exploiter", "league_exploiter"}
    assert load_recipe("default", {"env.engine": "openra"}) == recipes["openra"]
    assert load_recipe("default:v0", {"env.engine": "openra"}) == recipes["openra:v0"]


def test_the_default_recipe_of_v0_is_the_one_that_its_seasons_stored():
    stored = SeasonFolder(Path(__file__).parents[1] / "samples" / "season-1-half").recipe
    changed = {line.split(":")[0] for line in differences(Recipe.parse(stored), load_recipe("default:v0"))}
    assert not {key for key in changed if key.startswith(("spec", "env.shaping", "cloning.teacher"))}
    assert {key[4:] for key in changed if key.startswith("ppo.")} == {
        *("envs", "horizon", "minibatch", "final_shaping", "kl_to_initial")
    }


@pytest.mark.parametrize(("text", "base"), [("", "default:v1"), ("spec = 'V0'", "default:v0")])
def test_a_file_with_no_base_lies_over_the_default_recipe_of_its_spec(tmp_path, text, base):
    assert from_text(tmp_path, text) == load_recipe(base)


@pytest.mark.parametrize("name", ["quick", "default", "zero", "champion", "exploiters", "openra"])
def test_the_v1_recipes_train_against_v1_bots_only_and_never_meet_the_players_that_judge_them(name):
    recipe = load_recipe(name)
    assert (recipe.start_from, bool(recipe.cloning.teacher)) == ("", name == "openra")
    for season in (recipe.first_season(), recipe):
        met = {*season.league.opponents, *season.league.evolving, *season.evaluation.opponents}
        met |= {season.cloning.teacher} - {""}
        assert {load_player(each).spec.name for each in met if not each.startswith("openra:")} <= {"v1"}
        assert not [each for each in met if each.startswith(("bot:master", "champion"))]


def test_a_recipe_lies_over_its_base_and_that_over_its_own(tmp_path):
    recipe = from_text(tmp_path, "base = 'Quick:v1'\nminutes = 2\nppo.clip = 0.1\n[learners.mine]")
    assert (recipe.minutes, recipe.steps, recipe.ppo.clip, list(recipe.learners)) == (2, None, 0.1, ["mine"])
    assert (recipe.ppo.minibatch, recipe.ppo.horizon) == (2048, load_recipe("default:v1").ppo.horizon)
    with pytest.raises(InputError, match=r"base: .*did you mean 'default:v1'"):
        from_text(tmp_path, "base = 'defualt:v1'")


def test_there_is_one_set_of_defaults():
    assert Recipe() == load_recipe()
    assert Recipe(steps=5) == load_recipe("default", {"steps": 5})


def test_a_learners_own_keys_lie_over_the_recipes(tmp_path):
    text = "algorithm = 'grpo'\nppo.clip = 0.1\n[learners.a]\n[learners.b]\nnetwork = 'gru'\nppo.epochs = 9\n"
    recipe = from_text(tmp_path, text + "shaping.trade = 1\nalgorithm = 'ppo'")
    a, b = recipe.of("a"), recipe.of("b")
    assert (a.algorithm, a.network.encoder, a.ppo, a.env) == ("grpo", "mlp", recipe.ppo, recipe.env)
    assert (b.algorithm, b.network.encoder, b.ppo.epochs, b.ppo.clip) == ("ppo", "gru", 9, 0.1)
    assert (b.env.shaping.trade, b.env.shaping.lead) == (1, 1)


def test_a_file_lies_over_the_default_recipe_and_under_the_overrides(tmp_path):
    recipe, default = from_text(tmp_path, TEXT, seed=3), load_recipe()
    assert (recipe.steps, recipe.minutes, recipe.seed, recipe.ppo.epochs) == (5000, None, 3, 7)
    assert recipe.league.opponents == ("bot:blitz",) and recipe.cloning == default.cloning
    assert from_text(tmp_path, TEXT, minutes=2).steps is None
    assert list(from_text(tmp_path, "[learners.alpha]").learners) == ["alpha"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_the_same(tmp_path, encoding):
    assert from_text(tmp_path, TEXT.replace("\n", "\r\n"), encoding) == from_text(tmp_path, TEXT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[ppo]\nlerning_rate = 1",
            "ppo.lerning_rate: unknown key 'lerning_rate'; did you mean 'learning_rate'",
        ),
        ("[learners.a]\nrol = 'main'", "learners.a.rol: unknown key 'rol'; did you mean 'role'"),
        (
            "[network]\nencoder = 'deepset'",
            "network.encoder: unknown value 'deepset'; did you mean 'deepsets'",
        ),
        ("[learners.a]\ngoals = ['econmy']", "did you mean 'economy'"),
        ("[ppo]\ngamma = 1.5", "ppo.gamma: Input should be less than or equal to 1, not 1.5"),
        ("[league]\nhandicaps = [0, 12]", "league.handicaps: a handicap is a multiple of 5"),
        ("[league]\nself_play_handicaps = [7]", "league.self_play_handicaps: a handicap is a multiple of 5"),
        (
            "[league.handicaps_against]\n'bot:blitz' = 7",
            "handicaps_against.bot:blitz: a handicap is a multiple",
        ),
        ("[league]\nhandicaps = []", "league.handicaps: give at least one"),
        ("[league]\nself_play_share = 0.9", "add up to more than 1"),
        ("[learners.a]\nrole = 'main_exploiter'", "at least one learner"),
        ("[learners.'../a']", "cannot name a learner"),
        (
            "[learners.a]\n[learners.b]\nrole = 'main_exploiter'\ntarget = 'c'",
            "b's target 'c' is not one of a",
        ),
        ("minutes = 1\nsteps = 1", "either minutes or steps"),
        ("[env]\nengine = 'openra'\n[ppo]\nenvs = 256", "each is an OpenRA process"),
        ("[ppo\n", "mine.toml is not valid TOML"),
    ],
)
def test_a_bad_recipe_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        from_text(tmp_path, text)


def test_goals_are_called_too_few_only_when_they_are(tmp_path):
    with pytest.raises(InputError, match="econmy") as misspelt:
        from_text(tmp_path, "[learners.a]\ngoals = ['econmy']")
    assert "at least" not in str(misspelt.value)
    with pytest.raises(InputError, match="give at least one"):
        from_text(tmp_path, "[learners.a]\ngoals = []")


def test_one_handicap_needs_no_list(tmp_path):
    assert from_text(tmp_path, "[league]\nhandicaps = 25").league.handicaps == (25,)


def test_a_misspelt_recipe_name_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean 'quick'"):
        load_recipe("quik")


def test_overrides_are_toml_values_or_plain_words():
    texts = [
        "ppo.epochs = 4",
        "ppo.timeouts=draw",
        "network.hidden=[8, 8]",
        "league.opponents=[bot:a, bot:b]",
    ]
    assert list(parse_overrides(texts).values()) == [4, "draw", [8, 8], ["bot:a", "bot:b"]]


def test_only_time_and_hardware_may_differ_on_resuming():
    changed = load_recipe("default", {"steps": 9, "device": "cpu", "threads": 4, "ppo.epochs": 9, "seed": 1})
    assert [line.split(":")[0] for line in differences(load_recipe(), changed)] == ["seed", "ppo.epochs"]


def test_training_evaluation_and_matches_use_different_maps_and_only_training_is_shaped():
    recipe = load_recipe()
    pools = [recipe.training_env().map_pool, recipe.evaluation_env().map_pool, DEFAULT_MAPS["varied"]]
    assert len(set().union(*pools)) == sum(map(len, pools))
    assert recipe.training_env().shaping.lead > recipe.evaluation_env().shaping.lead == 0


def test_a_learners_recipe_is_resolved_once():
    recipe = load_recipe("default", {"learners.other.ppo.epochs": 9})
    assert recipe.of("main") is recipe and recipe.of("other") is recipe.of("other")
    assert recipe.own_season().of("other").ppo.epochs == 9
