import json

import pytest
from seasons import TINY

from openra_league.league import SeasonFolder, load_matrix
from openra_league.league.studies import ablation
from openra_league.league.studies.ablation import Matrix, Strength, over_seeds, run_ablation

BASE = "".join(f"{key} = {json.dumps(value)}\n" for key, value in TINY.items())
MATRIX = f"""seeds = [3, 4]
games = 2
exploited = ["cold"]
[base]
{BASE}
[variants]
plain = {{}}
cold = {{cloning.steps = 0}}
"""


def test_a_matrix_trains_each_variant_and_seed_and_is_resumed_without_playing_again(
    command, workplace, monkeypatch
):
    (workplace / "matrix.toml").write_text(MATRIX)
    first = command("ablate", "matrix.toml", "--out", "runs", "--steps", 100, "--json")
    assert [
        (each["variant"], len(each["scores"]), len(each["exploiter"])) for each in first.json["variants"]
    ] == [
        ("plain", 2, 0),
        ("cold", 2, 2),
    ]
    recipe = SeasonFolder("runs/cold/seed-4").recipe
    assert (recipe["seed"], recipe["steps"], recipe["cloning"]["steps"]) == (4, 100, 0)
    assert len(SeasonFolder("runs/cold/seed-4-exploiter").imports()) == 1
    monkeypatch.setattr(ablation, "Match", None)
    again = command("ablate", "matrix.toml", "--out", "runs", "--steps", 100)
    assert again.status == 0 and again.err == first.err and "within the noise" in again.out


def test_the_last_player_is_the_main_agents_final_snapshot_in_a_league_of_several(workplace):
    base = TINY | {"learners.raider": {"role": "league_exploiter", "updates": 1}}
    matrix = Matrix(base=base, variants={"league": {}}, seeds=(0, 1), games=2, judged="last")
    run_ablation("runs", matrix, workers=1)
    season = SeasonFolder("runs/league/seed-0")
    mains = [season.checkpoint(name) for name in season.players() if name.startswith("main")]
    assert list(season.players())[-1].startswith("raider") and mains[-1].info["steps"] > 0
    assert mains[-1].sha256 in (season.path / "ablation.json").read_text()


def test_a_mistake_in_the_last_variant_is_named_before_anything_is_trained(command, workplace):
    (workplace / "matrix.toml").write_text(MATRIX + "typo = {ppo.epoch = 3}\n")
    run = command("ablate", "matrix.toml", "--out", "runs")
    assert run.status == 2 and "variant typo" in run.err and "'epochs'" in run.err
    assert not (workplace / "runs").exists()


def test_a_variant_is_compared_with_the_first_unless_it_names_another(command, workplace, monkeypatch):
    gaps = {"first": 0, "small": 0.3, "large": 0.3, "worse": 0}
    results = [Strength(name, (0.5 + gap, 0.55 + gap, 0.6 + gap), ()) for name, gap in gaps.items()]
    monkeypatch.setattr(ablation, "run_ablation", lambda *args: results)
    variants = "[variants]\n" + "".join(f"{name} = {{}}\n" for name in gaps)
    (workplace / "matrix.toml").write_text(variants + '[against]\nlarge = "small"\nworse = "small"\n')
    rows = command("ablate", "matrix.toml", "--out", "runs", "--json").json["variants"]
    assert [(row["against"], row["verdict"]) for row in rows] == [
        (None, ""),
        ("first", "stronger"),
        ("small", "within the noise"),
        ("small", "weaker"),
    ]


@pytest.mark.parametrize("line", ['cold = "plian"', 'plian = "cold"'])
def test_a_misspelt_variant_in_a_comparison_is_named(command, workplace, line):
    (workplace / "matrix.toml").write_text(f"{MATRIX}[against]\n{line}\n")
    run = command("ablate", "matrix.toml", "--out", "runs")
    assert run.status == 2 and "`against`" in run.err and "'plian'" in run.err


def test_differences_are_judged_against_the_spread_between_seeds():
    usual, close, far = (Strength("", (0.5 + gap, 0.55 + gap, 0.6 + gap), ()) for gap in (0, 0.05, 0.3))
    assert [each.compared_with(usual) for each in (close, far)] == ["within the noise", "stronger"]
    assert usual.compared_with(far) == "weaker"
    assert over_seeds(usual.scores) == pytest.approx((0.55, 0.4258, 0.6742), abs=1e-4)


def test_each_shipped_variant_is_a_different_valid_recipe():
    matrix = load_matrix("defaults")
    assert len({matrix.recipe_of(name, 0).digest() for name in matrix.variants}) == len(matrix.variants)
