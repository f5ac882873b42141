import json
import shutil
from pathlib import Path

import pytest
from scipy import stats
from seasons import TINY

from openra_league.envs.spec import find_spec
from openra_league.league import SeasonFolder, load_matrix, load_player
from openra_league.league.studies import ablation, side_by_side
from openra_league.league.studies.ablation import run_ablation
from openra_league.league.studies.exploit import verdict
from openra_league.league.studies.matrix import Matrix
from openra_league.league.studies.strength import Strength, difference, over_seeds

SAMPLES = Path(__file__).parents[1] / "samples"
QUICK = (SAMPLES / "ablation-1" / "matrix.toml").read_text()
BASE = "".join(f"{key} = {json.dumps(value)}\n" for key, value in TINY.items())
MATRIX = f"""seeds = [3, 4]
games = 2
exploited = ["cold"]
[base]
{BASE}
[exploit]
method = "scripts"
[variants]
plain = {{}}
cold = {{cloning.steps = 0}}
"""


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """The seasons then take turns in this process."""
    monkeypatch.setattr(side_by_side, "usable_cores", lambda: 1)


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
    (study,) = workplace.glob("runs/cold/seed-4-exploit/*/exploit.json")
    found = json.loads(study.read_text())["content"]
    assert found["terms"]["env.max_ticks"] == 2000 and found["terms"]["seed"] == 4
    assert found["verdict"]["estimate"]["score"] == first.json["variants"][1]["exploiter"][1]
    monkeypatch.setattr(ablation, "Match", None)
    again = command("ablate", "matrix.toml", "--out", "runs", "--steps", 100)
    assert again.status == 0 and again.err == first.err and "within the noise" in again.out


def test_a_matrix_is_run_in_parts_which_a_later_call_puts_together(command, workplace, monkeypatch):
    (workplace / "matrix.toml").write_text(MATRIX + "unasked = {}\n")
    ablate = ("ablate", "matrix.toml", "--out", "runs", "--steps", 100, "--json", "--seed", 9)
    cold, plain = (command(*ablate, "--variant", name).json["variants"][0] for name in ("cold", "plain"))
    assert sorted(each.parent.name for each in workplace.glob("runs/*/seed-?")) == ["cold", "plain"]
    assert (cold["against"], cold["interval"], len(cold["exploiter"])) == (None, [0, 1], 1)
    monkeypatch.setattr(ablation, "Match", None)
    both = command(*ablate, "--seed", 9, "--variant", "cold", "--variant", "plain").json
    assert both["seeds"] == [9]
    assert both["variants"] == [plain, cold | {"against": "plain", "verdict": "within the noise"}]
    typo = command(*ablate, "--variant", "colt")
    assert typo.status == 2 and "did you mean 'cold'" in typo.err


@pytest.mark.parametrize(("sample", "seeds"), [("ablation-1", [0, 1]), ("ablation-2", [0])])
def test_a_stored_ablation_is_read_without_playing_again(command, monkeypatch, sample, seeds):
    shutil.copytree(SAMPLES / sample, "runs")
    monkeypatch.setattr(ablation, "Match", None)
    monkeypatch.setattr(verdict, "Match", None)
    chosen = [f"--seed={seed}" for seed in seeds]
    (plain,) = command("ablate", "runs/matrix.toml", "--out", "runs", *chosen, "--json").json["variants"]
    assert plain["scores"] == plain["exploiter"] == [0.5] * len(seeds) and plain["budget"] == "100 steps"
    shutil.copy(SAMPLES / sample / "plain" / "seed-0" / "report.html", "old.html")
    assert command("report", "runs/plain/seed-0", "--out", "old.html").status == 0


def test_a_stored_score_is_measured_again_when_the_commander_of_v1_has_changed(command, monkeypatch):
    shutil.copytree(SAMPLES / "ablation-1", "runs")
    Path("matrix.toml").write_text(QUICK.replace('exploited = ["plain"]', ""))
    monkeypatch.setitem(vars(find_spec("v1")), "version", 99)
    assert command("ablate", "matrix.toml", "--out", "runs", "--workers", 1, "--seed", 0).status == 0
    terms = json.loads(Path("runs/plain/seed-0/ablation.json").read_text())["content"]["terms"]
    assert terms["versions"]["commander"] == ["v1-99", "v1-99"]


def test_a_new_seed_takes_the_recipe_that_an_earlier_release_stored_and_a_new_variant_is_refused(command):
    shutil.copytree(SAMPLES / "ablation-1", "runs")
    Path("matrix.toml").write_text(QUICK.replace("quick:v1", "zero:v1").replace('exploited = ["plain"]', ""))
    ablate = ("ablate", "matrix.toml", "--out", "runs", "--workers", 1, "--seed", 0, "--seed", 2)
    assert command(*ablate).status == command(*ablate).status == 0
    assert SeasonFolder("runs/plain/seed-2").recipe == SeasonFolder("runs/plain/seed-0").recipe | {"seed": 2}
    Path("matrix.toml").write_text(
        Path("matrix.toml").read_text().replace("plain = {}", "plain = {}, new = {}")
    )
    run = command(*ablate)
    assert run.status == 2 and "was started with another recipe" in run.err and not Path("runs/new").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("steps = 100", "steps = 40", "of a budget of 100 steps, and its budget is now 40 steps"),
        ("steps = 100", "minutes = 1e-5", "of a budget of 100 steps, and its budget is now 1e-05 minutes"),
        ("steps = 600", "steps = 10", "are used, and its budget is now 10 steps"),
        ("training_maps = 2", "training_maps = 3", "training_maps: was 2, is now 3"),
    ],
    ids=["steps", "minutes", "exploiter's steps", "maps"],
)
def test_an_ablation_that_cannot_be_made_equal_is_refused_before_any_work(
    command, workplace, old, new, cause
):
    (workplace / "matrix.toml").write_text(QUICK)
    ablate = ("ablate", "matrix.toml", "--out", "runs", "--workers", 1)
    assert command(*ablate, "--seed", 1).status == 0
    (workplace / "matrix.toml").write_text(QUICK.replace(old, new))
    run = command(*ablate)
    assert (run.status, run.out) == (2, "") and cause in run.err
    assert not (workplace / "runs/plain/seed-0").exists()


def test_more_steps_bring_every_season_to_the_new_budget_and_the_table_gives_it(command, workplace):
    (workplace / "matrix.toml").write_text(QUICK.replace('exploited = ["plain"]', ""))
    ablate = ("ablate", "matrix.toml", "--out", "runs", "--workers", 1)
    command(*ablate, "--seed", 1)
    run = command(*ablate, "--steps", 300)
    assert "seed-1 began with a budget of 100 steps" in run.err and "300 steps" in run.out
    assert all(300 <= load_player(f"runs/plain/seed-{seed}@last").steps < 400 for seed in (0, 1))


def test_exploitability_is_tested_as_scores_are(command, workplace, monkeypatch):
    usual, hard = (0.7, 0.75, 0.8), (0.5, 0.52, 0.57)
    results = [Strength("plain", usual, usual), Strength("cold", usual, hard)]
    monkeypatch.setattr(ablation, "run_ablation", lambda *args: results)
    (workplace / "matrix.toml").write_text(MATRIX)
    cold = command("ablate", "matrix.toml", "--out", "runs", "--json").json["variants"][1]
    assert (cold["verdict"], cold["exploitability"]["verdict"]) == ("within the noise", "less exploitable")
    welch = stats.ttest_ind(hard, usual, equal_var=False).confidence_interval()
    assert difference(hard, usual) == pytest.approx((-0.22, *welch))
    assert (
        "-0.220 (-0.32 to -0.12)  less exploitable" in command("ablate", "matrix.toml", "--out", "runs").out
    )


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
    del results[0]
    part = [word for name in ("small", "large", "worse") for word in ("--variant", name)]
    rows = command("ablate", "matrix.toml", "--out", "runs", "--json", *part).json["variants"]
    assert [row["against"] for row in rows] == [None, "small", "small"]
    assert load_matrix("matrix.toml").part(["small", "large"]).baseline_of("small") == "first"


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


def test_seeds_that_all_score_the_same_give_no_certainty():
    assert over_seeds((1.0, 1.0, 1.0)) == pytest.approx((1, 0.2924, 1), abs=1e-4)
    assert over_seeds((0.3, 0.1 + 0.2)) == pytest.approx((0.3, 0.0474, 0.8893), abs=1e-4)
    assert difference((0.3, 0.1 + 0.2), (0.25, 0.25))[1:] == (-1, 1)


@pytest.mark.parametrize("shipped", ["defaults", "league", "defaults:v0"])
def test_each_shipped_variant_is_a_different_valid_recipe(shipped):
    matrix = load_matrix(shipped)
    assert len({matrix.recipe_of(name, 0).digest() for name in matrix.variants}) == len(matrix.variants)
