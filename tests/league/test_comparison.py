import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from sample_seasons import BOTS, climb, write_ablation
from seasons_on_paper import write_rounds, write_season

from openra_league.league.report import Findings, write_report
from openra_league.league.report.charts import Series
from openra_league.league.report.comparison import over_seeds
from openra_league.league.report.race import Race
from openra_league.league.report.trajectory import Trajectory, trajectory

pytestmark = pytest.mark.usefixtures("workplace")


def text_of(path):
    return unescape(Path(path).read_text(encoding="utf-8"))


def season(name, *skills, **terms):
    snapshots = {f"main-{number:03}": skill for number, skill in enumerate(skills)}
    return write_season(Path(name), snapshots | BOTS, recipe={"name": name}, finished=True, **terms)


def summary(*names):
    page = text_of(write_report(*names, out="all.html"))
    return dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", page))


def test_a_longer_season_is_compared_at_the_steps_and_minutes_that_both_reached():
    season("brief", -8, 2, 10)
    long = season("long", -8, -5, -2, 2, 6, 11, 16)
    write_rounds(long, [replace(each, seconds=each.seconds / 3) for each in long.rounds()])
    answers = summary("long", "brief")
    assert answers["At 2k steps"].startswith("brief is highest there")
    assert "it learned faster than long" in answers["At 2k steps"]
    assert answers["At 1 minute"].startswith("long ends highest")


def test_no_season_learned_faster_by_luck_or_by_a_head_start():
    season("one", -8, 2, 5)
    season("two", -8, 2, 5, seed=1)
    season("clone", -8, 14, 14, 14, teacher="bot:bunker")
    assert "faster" not in str(summary("one", "two")) + str(summary("one", "clone"))
    assert "but it also started ahead" in summary("one", "clone")["At 2k steps"]


def test_a_rating_that_is_guessed_between_distant_snapshots_gives_no_lead():
    def line(used, mu):
        return [Trajectory(np.array(used), np.array(mu), np.full(len(mu), 0.5), head_start=False)]

    brief = line([0, 3], [0, 17])
    assert "faster" not in Race({"brief": brief, "long": line([0, 9], [0, 30])}, "steps").summary()
    assert "faster" in Race({"brief": brief, "long": line([0, 3, 9], [0, 10, 30])}, "steps").summary()


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"cut")])
def test_a_damaged_last_snapshot_is_named_and_gives_no_other_season_the_lead(damage):
    damage(season("strong", -8, 4, 20).players()["main-002"])
    season("weak", -8, -5, 10)
    assert summary("strong", "weak")["At 1k steps"].startswith("strong is highest there")
    assert "cannot be read: main-002 of strong" in text_of("all.html")
    damage(Path("strong/players/main-001.safetensors"))
    assert summary("strong", "weak")["At 2k steps"].startswith("weak is at")
    assert "rated and readable: strong" in text_of("all.html")


def test_a_seasons_steps_include_its_exploiters_and_its_first_season():
    league = write_season(Path("league"), climb("main", 3, 5) | climb("hunter", 2, 1) | BOTS, pairs=1)
    assert trajectory(Findings(league), "steps").used.tolist() == [0, 2000, 4000]
    both = season("runs/both", 2, 6, pairs=1)
    season("runs/both/first", -8, -2, 2, pairs=1)
    assert trajectory(Findings(both), "steps").used.tolist() == [0, 1000, 2000, 2000, 3000]
    assert trajectory(Findings(both), "minutes").used[-1] == 1.5
    assert "1 season compared" in text_of(write_report("runs"))


def test_the_band_runs_from_the_lowest_seed_to_the_highest_while_all_last():
    lines = [Series("", np.array(x), np.array(y)) for x, y in (([0, 10], [0, 10]), ([0, 4, 20], [2, 0, 16]))]
    mean = over_seeds("both", lines)
    assert [each.tolist() for each in (mean.x, mean.y, *mean.band)] == [
        [0, 4, 10],
        [1, 2, 8],
        [0, 0, 6],
        [2, 4, 10],
    ]


def test_an_ablations_folder_is_compared_by_variant(command):
    write_ablation(Path("runs"))
    text = text_of(command("report", "runs").out.strip())
    assert "9 seasons compared" in text and "deep ends highest" in text and "Beyond the noise" in text
    text = text_of(command("report", "runs/base", "runs/same", "--out", "two.html").out.strip())
    assert "6 seasons compared" in text and "within the noise between seeds" in text and "faster" not in text


def test_seasons_that_differ_only_in_their_seed_share_a_line(command):
    for name, seed, config in (
        ("x/a", 0, {}),
        ("x/b", 1, {}),
        ("x/c", 0, {"fog": False}),
        ("y/c", 0, {"cash": 1}),
    ):
        write_season(Path(name), climb("main", 3, 5) | BOTS, seed, 1, **config)
    text = text_of(command("report", "x/a", "x/b", "x/c", "y/c", "x/a", "--out", "all.html").out.strip())
    assert all(f">{name}</li>" in text for name in ("x/a and x/b", "x/c", "y/c")) and "4 seasons" in text
    assert "different rules (env." in text and "to tell a recipe from luck" in text
    write_season(Path("alone"), climb("main", 3, 5), 0, 1)
    unanchored = text_of(command("report", "x/a", "alone", "--out", "two.html").out.strip())
    assert "ends highest" not in unanchored
    assert "no common scale" in unanchored and "no common scale" not in text


def test_one_seed_has_points_and_a_band_and_only_shared_curves_are_compared():
    season("bots", -8, 2, 10, seed=5)
    alone = season("alone", -8, 0, 4)
    write_rounds(alone, [replace(each, metrics={"policy/entropy": 1.0}) for each in alone.rounds()])
    page = text_of(write_report("bots", "alone", out="all.html"))
    assert re.findall("<figcaption>(.*?)<", page)[2:] == ["Entropy of the policy"]
    assert (page.count("<circle"), page.count('class="band"')) == (12, 4)
    assert ">seed 5<" in page and "3 curves of one recipe alone" in page
