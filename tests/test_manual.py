"""Holds the manual's tables, examples and links to the code."""

import re
import shlex
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from seasons import LEAGUE, SMALL, play_tiny
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from openra_league import evaluation, league
from openra_league.agents.bots import BOTS
from openra_league.envs import planes
from openra_league.envs.adapters.seating import ParallelConfig
from openra_league.envs.config import EnvConfig
from openra_league.envs.measures import MEASURES
from openra_league.envs.rewards.shaping import COMPONENTS
from openra_league.envs.spec import find_spec, spec_of
from openra_league.envs.v0 import features as v0_features
from openra_league.envs.v1 import features as v1_features
from openra_league.envs.v1.descriptions import DESCRIPTIONS
from openra_league.league.recipes.loading import flattened
from openra_league.league.studies.matrix import Matrix

ROOT = Path(__file__).parents[1]
PAGES = {
    path.stem: path for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))
}
TABLES = ("league", "evaluation", "network", "cloning", "ppo")


def text(page, heading=None):
    """A page, or the part of it from a heading to the next."""
    whole = PAGES[page].read_text(encoding="utf-8")
    return whole.split(f"# {heading}\n")[1].split("\n#")[0] if heading else whole


def rows(page, heading=None):
    """For each row that begins with a name, what each of its cells holds in backticks."""
    lines = re.findall(r"^\| (`.*)\|$", text(page, heading), re.MULTILINE)
    return [[re.findall(r"`(.*?)`", cell) for cell in line.split("|")] for line in lines]


def names(page, heading):
    return tuple(name for row in rows(page, heading) for name in row[0])


def example(page, language="python"):
    return text(page).split(f"```{language}\n")[1].split("```")[0]


def defaults(table):
    """The keys of a table with their defaults. An empty cell gives None."""
    return {
        key: value and tomllib.loads(f"value = {value}")["value"]
        for keys, values, *_ in table
        for key, value in zip(keys, values or [None] * len(keys), strict=True)
    }


def assert_defaults(shown, values):
    assert shown.keys() == values.keys()
    assert shown == {key: value if shown[key] is not None else value or None for key, value in values.items()}


@pytest.mark.parametrize(("page", "spec"), [("env", "v1"), ("v0", "v0")])
def test_a_specs_page_lists_its_actions_and_bots(page, spec):
    assert names(page, "Actions") == find_spec(spec).actions
    assert names(page, "Bots") == tuple(name for name, bot in BOTS.items() if spec_of(bot).name == spec)


def test_the_actions_are_described_as_for_a_language_model():
    for row in re.findall(r"^\| (`.*?) \| (.*?)\|", text("env", "Actions"), re.MULTILINE):
        told = dict.fromkeys(DESCRIPTIONS[name] for name in re.findall(r"`(.*?)`", row[0]))
        assert re.findall(r"\*(.*?)\*", row[1]) == list(told)


def test_the_language_models_example_gives_only_legal_replies(capsys):
    exec(example("language"), {})
    assert re.fullmatch(r"Counter\({'asked': \d+}\)\n", capsys.readouterr().out)


def test_the_features_are_described_as_the_code_does():
    new, old = (
        [f"| `{name}{'_*' if parts else ''}` | {unit} | {meaning} |" for name, unit, parts, meaning in table]
        for table in (v1_features.TABLE, v0_features.TABLE)
    )
    for page, expected in (("env", new), ("v0", [row for row in old if row not in new])):
        assert re.findall(r"^\| `.*", text(page, "Observations"), re.MULTILINE) == expected


def test_the_planes_are_described_as_the_code_does():
    lines = [
        f"| `{name}` | {unit if unit >= 1 else f'1/{1 / unit:.0f}'} | {meaning} |"
        for name, unit, meaning in planes.TABLE
    ]
    assert re.findall(r"^\| `.*", text("env", "The minimap"), re.MULTILINE) == lines


def test_the_envs_page_lists_every_setting_default_and_potential():
    assert names("env", "Settings") == tuple(ParallelConfig.model_fields)
    assert names("env", "Rewards") == COMPONENTS
    shown = defaults(rows("env", "Settings")[: len(EnvConfig.model_fields)])
    assert_defaults(shown, dict(EnvConfig()) | {"shaping": None})


def test_the_measures_are_described_as_the_code_does():
    assert "".join(f"| `{name}` | {meaning} |\n" for name, meaning in MEASURES.items()) in text("ratings")


def test_the_recipes_page_gives_every_key_with_its_default():
    recipe = league.load_recipe()
    values = recipe.model_dump(mode="json")
    for table in TABLES:
        assert_defaults(defaults(rows("recipes", table)), values.pop(table))
    assert_defaults(defaults(rows("recipes", "learners.NAME")), values.pop("learners")["main"])
    values["env"] = recipe.env.model_dump(mode="json", exclude_defaults=True)
    assert_defaults(defaults(rows("recipes", "All keys")), values)


def test_the_dozen_keys_that_matter_exist():
    keys = {key for key, _ in flattened(league.load_recipe().model_dump())}
    dozen = set(names("recipes", "The keys that matter"))
    assert len(dozen) == 12 and dozen <= keys | {key.rpartition(".")[0] for key in keys}


def test_the_ablations_page_gives_every_key_with_its_default():
    values = Matrix(variants={"one": {}}).model_dump(mode="json")
    assert_defaults(defaults(rows("ablations")), values | {"variants": None})


def test_the_seasons_page_gives_each_shipped_recipe_with_its_budget():
    shown = re.findall(r"^\| `(\w+)` \| (\d+ (?:minutes|million steps)) ", text("seasons"), re.MULTILINE)
    recipes = {path.stem: league.load_recipe(path.stem) for path in ROOT.glob("configs/v1/*.toml")}
    assert dict(shown) == {
        name: f"{each.minutes:g} minutes" if each.minutes else f"{each.steps / 1e6:g} million steps"
        for name, each in recipes.items()
    }


def test_every_metric_that_a_season_logs_is_explained(tmp_path):
    season = play_tiny(tmp_path, LEAGUE | {"ppo.kl_to_average": 0.1})
    tags = EventAccumulator(str(season.tensorboard_path / "main")).Reload().Tags()["scalars"]
    listed = set(names("seasons", "Metrics"))
    logged = {tag if tag in listed else f"{tag.split('/')[0]}/…" for tag in tags}
    assert logged == listed - {"policy/tied_games"}, "only GRPO logs that one"


def test_the_public_api_is_listed_whole_and_exists():
    table = rows("python", "The public API")
    for modules, members, *_ in table:
        for name in members:
            assert any(hasattr(import_module(f"openra_league.{each}"), name) for each in modules), name
    assert {name for row in table for name in row[1]} >= {*evaluation.__all__, *league.__all__}


def test_the_envs_example_plays_a_game(capsys):
    exec(example("env"), {})
    assert capsys.readouterr().out.strip() in ("win", "loss", "timeout")


@pytest.mark.usefixtures("workplace")
def test_the_python_example_plays_a_match_and_a_ranking(capsys):
    exec(example("python"), {})
    score, *players = (line.split()[0] for line in capsys.readouterr().out.splitlines())
    assert 0 <= float(score) <= 1
    assert sorted(players) == ["bot:armour", "bot:blitz", "bot:steady"]


def test_the_example_recipe_loads(tmp_path):
    (path := tmp_path / "recipe.toml").write_text(example("recipes", "toml"))
    assert list(league.load_recipe(path).learners) == ["main", "hunter"]


@pytest.mark.usefixtures("workplace")
def test_the_first_page_leads_from_runs_season_to_a_ranked_bot(command):
    assert (ROOT / "examples" / "my_bot.py").read_text().endswith(example("start"))
    Path("my_bot.py").write_text(example("start"))
    recipe, folder = re.search(r"set -- season (\S+) --out (\S+)", (ROOT / "run").read_text()).groups()
    league.run_season(folder, recipe, SMALL, workers=1)
    *matches, ranking = (
        command(*shlex.split(line), "--games", 8, "--max-ticks", 2000, "--json").json
        for line in re.findall(r"^\./run (.+)", text("start"), re.MULTILINE)
    )
    assert [match["complete"] for match in matches] == [True, True]
    assert {each["name"]: each["games"] for each in ranking["players"]}["py:my_bot:Riflemen"] > 0


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text(page)):
        file = PAGES[page].parent / target if target else PAGES[page]
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [each.lower().replace(" ", "-") for each in headings], f"{target}#{anchor}"
