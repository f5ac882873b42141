"""A matrix's grid, and playing its seasons side by side."""

import re
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from seasons import outcome

from openra_league.bridge.errors import InputError
from openra_league.league import SeasonFolder, load_recipe
from openra_league.league.files.ablation_summary import read_summary
from openra_league.league.report.ablation import key_table
from openra_league.league.studies import side_by_side
from openra_league.league.studies.matrix import Matrix
from openra_league.league.studies.side_by_side import Job, Room
from openra_league.league.studies.strength import Strength, over_seeds, summary

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests" / "samples" / "ablation-grid-1"
GRID = {"ppo": {"epochs": [1, 2]}, "network.hidden": [[8], [8, 4]]}


def test_the_manuals_grid_gives_a_recipe_for_each_combination():
    text = (ROOT / "docs" / "ablations.md").read_text(encoding="utf-8")
    matrix = Matrix.parse(tomllib.loads(text.split("```toml\n")[1].split("```")[0]))
    recipe = matrix.recipe_of("hidden=256x128,learning_rate=0.001", 7)
    assert (recipe.network.hidden, recipe.ppo.learning_rate, recipe.seed) == ((256, 128), 0.001, 7)
    assert len({matrix.recipe_of(name, 0).digest() for name in matrix.rows}) == 6


def test_names_outlast_a_grid_that_grows_or_is_reordered_and_any_value_gets_a_folder_of_its_own():
    grown = Matrix(grid={"network": {"hidden": [[2], [8, 4], [8]]}, "ppo.epochs": [2, 1]})
    assert set(Matrix(grid=GRID).rows) < set(grown.rows)
    odd = ["../a", "../A", "a@b", "a:b", "", "..", "名", "x" * 300, "x" * 301, ["bot:blitz"], {"a": 1}]
    names = Matrix(grid={"start_from": odd, "ppo.envs": [1], "cloning.envs": [2]}).rows
    assert len({name.lower() for name in names}) == len(odd)
    assert all(re.fullmatch(r"cloning.envs=2,ppo.envs=1,start_from=[a-z0-9-]{1,150}", each) for each in names)


def test_variants_are_crossed_with_the_grid_and_compared_at_the_same_point():
    variants = {"plain": {}, "soap": {"optimiser": "soap", "ppo.gamma": 0.9}}
    matrix = Matrix(variants=variants, grid={"ppo.epochs": [1, 2]}, exploited=["soap"])
    assert {name: (matrix.baseline_of(name), matrix.is_exploited(name)) for name in matrix.rows} == {
        "plain,epochs=1": (None, False),
        "plain,epochs=2": ("plain,epochs=1", False),
        "soap,epochs=1": ("plain,epochs=1", True),
        "soap,epochs=2": ("plain,epochs=2", True),
    }
    recipe = matrix.recipe_of("soap,epochs=2", 0)
    assert (recipe.optimiser, recipe.ppo.gamma, recipe.ppo.epochs) == ("soap", 0.9, 2)
    assert list(matrix.part(["soap"]).rows) == ["soap,epochs=1", "soap,epochs=2"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", r"needs \[variants\], a \[grid\]"),
        ("grid.ppo.epochs = 2", "grid: ppo.epochs needs a list"),
        ("grid.ppo.epochs = []", "grid: ppo.epochs needs a list"),
        ("grid.ppo.gamma = [1, 1.0]", "has the value 1.0 twice"),
        ("grid.seed = [1, 2]", "list the seeds in `seeds`"),
        ("grid.ppo.epochs = [1]\nvariants.a.ppo.epochs = 2", "a and the grid both set ppo.epochs"),
        ("".join(f"grid.k{key} = [1, 2]\n" for key in range(40)), "1,099,511,627,776 combinations"),
    ],
    ids=["none", "scalar", "empty", "twice", "seed", "clash", "huge"],
)
def test_a_bad_grid_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Matrix.parse(tomllib.loads(text))


def test_a_values_score_is_the_mean_over_the_other_keys_with_an_interval_over_the_seeds():
    matrix = Matrix(grid=GRID, seeds=(0, 1))
    scores = [(0.1, 0.2), (0.3, 0.2), (0.5, 0.7), (0.9, 0.8)]
    strengths = [Strength(name, own, ()) for name, own in zip(matrix.rows, scores, strict=True)]
    grid = summary(matrix, strengths)["grid"]
    assert {key: [(each["value"], round(each["score"], 3)) for each in own] for key, own in grid.items()} == {
        "ppo.epochs": [(1, 0.2), (2, 0.725)],
        "network.hidden": [([8], 0.375), ([8, 4], 0.55)],
    }
    assert grid["ppo.epochs"][1]["interval"] == pytest.approx(over_seeds((0.7, 0.75))[1:])
    assert summary(matrix.part(list(matrix.rows)[:3]), strengths[:3])["grid"] == {}


def test_seasons_side_by_side_end_as_they_do_in_turn_and_the_page_shows_each_key(command):
    shutil.copy(SAMPLE / "matrix.toml", ".")
    ablate = ("ablate", "matrix.toml", "--seed", 0, "--json")
    beside, in_turn = (command(*ablate, "--out", f"runs-{count}", "--workers", count) for count in (2, 1))
    assert "2 at a time" in beside.err and "at a time" not in in_turn.err
    assert beside.json == in_turn.json | {"report": str(Path("runs-2/report.html"))}
    for name in ("epochs=1", "epochs=2"):
        first, second = (outcome(SeasonFolder(f"runs-{count}/{name}/seed-0")) for count in (2, 1))
        assert first == second
    assert "at a time" not in command(*ablate, "--out", "runs-2", "--workers", 2).err
    page = Path("runs-2/report.html").read_text(encoding="utf-8")
    assert f"ppo.epochs = 2: {beside.json['grid']['ppo.epochs'][1]['score']:.3f}" in page
    assert command("report", "runs-2").status == 0
    assert Path("runs-2/report.html").read_text(encoding="utf-8") == page


def test_a_stored_summary_opens():
    assert [row[:2] for row in key_table(read_summary(SAMPLE)).rows] == [("ppo.epochs", "1"), ("", "2")]


@pytest.mark.parametrize(
    ("workers", "seasons", "gigabytes", "in_steps", "in_minutes"),
    [
        (2, 6, 100, (2, 1), (1, 2)),
        (20, 3, 100, (3, 6), (2, 10)),
        (20, 1, 100, (1, 20), (1, 10)),
        (64, 64, 2, (2, 32), (2, 8)),
    ],
)
def test_steps_share_out_the_workers_and_minutes_always_get_the_same_number(
    monkeypatch, workers, seasons, gigabytes, in_steps, in_minutes
):
    memory = SimpleNamespace(available=gigabytes * 10**9)
    monkeypatch.setattr(side_by_side.psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(side_by_side, "season_bytes", lambda recipe: 10**9)
    job, room = Job(float, load_recipe("quick", {"device": "cpu"}), False), Room.of(workers, None, False)
    assert room.divide([job] * seasons) == in_steps
    assert room.divide([replace(job, timed=True)] * seasons) == in_minutes
