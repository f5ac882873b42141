import re
import shutil
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from sample_seasons import BOTS
from seasons import TINY, play_small, play_tiny
from seasons_on_paper import SKILLS, checkpoint, write_season

from openra_league.bridge.engine import Game
from openra_league.envs.results import Outcome
from openra_league.envs.spec import find_spec
from openra_league.evaluation.game_log import GameLog
from openra_league.evaluation.logged import Logged
from openra_league.evaluation.matches.executor import LocalExecutor
from openra_league.evaluation.ratings.leaderboard import rate
from openra_league.evaluation.ratings.scores import Scores
from openra_league.evaluation.ratings.skill import MARGIN, NOISE
from openra_league.evaluation.replays import read_page
from openra_league.league.files.folder import SeasonFolder
from openra_league.league.report import Findings, finish_season, live, recommendation, verdict, write_report
from openra_league.league.report.findings import Lead
from openra_league.league.report.showcase import telling_games
from openra_league.league.season.status import Observer
from openra_league.league.studies.entrants import season_config

SAMPLES = Path(__file__).parents[1] / "samples"
GAIN = "What training added"


def cloned(path, clone, *trained, **terms):
    skills = {f"main-{number:03}": skill for number, skill in enumerate((-12, clone, *trained))}
    return write_season(path, skills | BOTS, teacher="bot:bunker", **terms)


def kinds(season):
    return {name: str(origin) for name, origin in Findings(season).origins.items()}


def text_of(path):
    return unescape(Path(path).read_text(encoding="utf-8"))


def test_training_that_worked_is_measured_from_the_clone(tmp_path):
    found = Findings(cloned(tmp_path, 2, 6, 12, pairs=10))
    answers, gain = verdict(found), found.gain()
    assert answers["Best player"] == "The best player is main-003 (trained for 2k steps)."
    assert answers["How sure"].startswith("Its lead is clear")
    assert (
        answers[GAIN].startswith("Training worked") and "main-001 (cloned from bot:bunker)" in answers[GAIN]
    )
    assert abs(gain.size - 10) < gain.margin < 5
    assert recommendation(found) == ("Best learned player", "main-003")


@pytest.mark.parametrize(
    ("trained", "opening"), [(8, "Training added nothing"), (-5, "Training made it weaker")]
)
def test_a_clone_is_never_called_a_learned_player(tmp_path, trained, opening):
    found = Findings(cloned(tmp_path, 9, trained, pairs=10))
    assert verdict(found)[GAIN].startswith(opening)
    assert recommendation(found)[0].startswith("Best snapshot")


def test_an_exploiter_with_a_network_of_its_own_is_not_measured_from_the_main_agents_clone(tmp_path):
    learners = {"main": {"role": "main"}, "hunter": {"role": "main_exploiter", "network": {"hidden": [8]}}}
    skills = {"main-000": -9, "main-001": 0, "hunter-000": 15}
    found = Findings(write_season(tmp_path, skills, teacher="bot:bunker", recipe={"learners": learners}))
    assert verdict(found)[GAIN].startswith("The gain is unknown")


def test_a_script_that_still_wins_is_named_as_the_best_and_as_the_threat(tmp_path):
    answers = verdict(
        Findings(write_season(tmp_path, {"main-000": -20, "main-001": -8, "bot:bunker": 9}, pairs=10))
    )
    assert answers["Best player"].startswith(
        "The best player is bot:bunker (a script). The season's own best is main-001"
    )
    assert (
        answers["What still beats it"]
        == "main-001 has a losing record against bot:bunker (0.00 in 20 games)."
    )


def test_the_best_of_many_equal_snapshots_is_seldom_taken_for_a_gain():
    """Each of 9 equal snapshots meets four bots and its two forerunners, as in a season."""
    rng, bots, claims = np.random.default_rng(0), {"a": -8, "b": -3, "c": 0, "d": 3}, np.zeros(2)
    for _ in range(100):
        games = []
        for number in range(9):
            for other, skill in (bots | {str(each): 0 for each in range(number)[-2:]}).items():
                leads = rng.normal(-skill, NOISE**0.5, 10)
                games += [
                    (str(number), other, 0.5 if abs(each) < MARGIN else float(each > 0)) for each in leads
                ]
        board = rate(Scores.of(games))
        best = next(each for each in board if each.name in "12345678")
        claims += [Lead(best, board["0"], among).clear for among in (8, 1)]
    assert claims[0] <= 5 < claims[1]


def test_the_releases_seasons_show_what_each_player_is_and_link_its_replays(tmp_path):
    season = SeasonFolder(shutil.copytree(SAMPLES / "season-1", tmp_path / "old"))
    assert kinds(season) == {
        "main-000": "untrained",
        "main-001": "cloned from bot:turtle",
        "main-002": "trained for 502 steps",
        "bot:balanced": "script",
        "bot:random": "script",
    }
    (season.path / "replays").mkdir()
    shutil.copy(SAMPLES / "replay-1.html", season.path / "replays")
    (season.path / "replays" / "notes.html").write_text("mine")
    text = text_of(write_report(season.path))
    assert '<a href="replays/replay-1.html">bot:rush against bot:idle' in text and "not finished" not in text
    assert 'href="../old/replays/replay-1.html"' in text_of(
        write_report(season.path, out=tmp_path / "new" / "a.html")
    )
    assert not Findings(SeasonFolder(shutil.copytree(SAMPLES / "season-1-half", tmp_path / "half"))).finished


def test_a_start_that_was_not_cloned_is_imported_or_untrained_whatever_the_teacher(tmp_path):
    checkpoint(0, steps=502).save(source := str(tmp_path / "old.safetensors"))
    changes = {"steps": 0, "cloning.steps": 0, "learners.other": {"role": "main", "init": source}}
    found = kinds(play_tiny(tmp_path / "season", changes))
    assert found["main-000"] == "untrained" and found["other-000"].startswith(f"imported from {source}")
    assert found["import.old"].endswith("after 502 steps")


def test_a_season_closes_with_the_verdict_and_replays_the_very_games_that_were_rated(command):
    changes = [part for key, value in TINY.items() for part in ("--set", f"{key}={value}".replace("'", '"'))]
    run = command("season", "--out", "tiny", "--workers", 1, *changes)
    assert "Training added nothing measurable" in run.out and "Best learned player" not in run.out
    assert run.out.splitlines()[-2].startswith("Best snapshot (") and "): tiny@main-00" in run.out
    specs = {line.split()[1]: line.split()[-1] for line in run.out.splitlines()[:6]}
    assert (
        specs.pop("player") == "spec"
        and specs.pop("bot:balanced", "v0") == "v0"
        and set(specs.values()) == {"v1"}
    )
    labels = [find_spec(name).label for name in ("v0", "v1")]
    assert SeasonFolder("tiny").record["fingerprint"]["commander"] == labels
    assert all(
        text in text_of("tiny/report.html") for text in (f"commander {', '.join(labels)}", "script (v0)")
    )
    with GameLog(Path("tiny/games.sqlite")) as log:
        rated = {digest for (digest,) in log._query("SELECT digest FROM games")}
    assert set() < {read_page(page).facts["digest"] for page in Path("tiny/replays").iterdir()} <= rated


def test_the_replays_are_losses_first_and_include_the_worst_opponent():
    results = [("rush", "win"), ("bot:balanced", "win"), ("rush", "loss"), ("fort", "win"), ("fort", "loss")]
    games = [Logged(("best", other), Game("map", 0), Outcome(outcome)) for other, outcome in results]
    games.append(Logged(("fort", "best"), Game("map", 1), Outcome.WIN))
    chosen = telling_games("best", games, ["fort", "rush", "bot:balanced"])
    assert [games.index(each) for each in chosen] == [4, 2, 5, 3, 1, 0]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:200])])
def test_a_lost_snapshot_costs_only_its_own_part(tmp_path, damage):
    season = cloned(tmp_path, 8, 8, 25, max_ticks=400)
    for name in ("main-001", "main-003"):
        damage(season.players()[name])
    with LocalExecutor(season_config(season), workers=1, slots=4) as executor:
        text = text_of(finish_season(season, executor))
    assert "The best player is main-002" in text and "cannot be read: main-001 and main-003" in text
    assert "its starting point, main-001 (cloned from bot:bunker)" in text
    seated = [
        {seat["name"] for seat in read_page(page).facts["seats"]} for page in (tmp_path / "replays").iterdir()
    ]
    assert len(seated) > 2 and all(
        "main-002" in each and not each & {"main-001", "main-003"} for each in seated
    )


def test_a_report_does_not_deny_the_rating_of_a_snapshot_that_it_cannot_read(tmp_path):
    season = cloned(tmp_path, 0, 25)
    season.players()["main-002"].unlink()
    answers = verdict(Findings(season))
    assert "main-002 is rated higher, but its file cannot be read" in answers["Best player"]
    assert answers[GAIN] == "The gain is unknown, as no trained snapshot is both rated and readable."


def test_only_the_close_losing_records_are_put_down_to_luck(tmp_path):
    found = Findings(write_season(tmp_path, {"main-000": 0, "bot:bunker": 20, "bot:blitz": 4}, pairs=5))
    assert verdict(found)["What still beats it"].endswith(". Against bot:blitz, that could be luck.")


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [(100, "its hardest opponent is bot:bunker (0."), (9, "no opponent is clearly the hardest")],
)
def test_the_hardest_opponent_is_not_an_own_snapshot_and_is_named_only_beyond_the_noise(
    tmp_path, pairs, expected
):
    skills = {"main-000": 9, "main-001": 12, "bot:bunker": 6, "bot:blitz": 0}
    answer = verdict(Findings(write_season(tmp_path, skills, pairs=pairs)))["What still beats it"]
    assert expected in answer and "95% interval" in answer
    assert "against main-000 (0." in answer and "Its own snapshots aside" in answer
    assert "others: bot:bunker" in text_of(write_report(tmp_path))


def test_a_running_season_rewrites_a_report_that_reloads_until_the_season_ends(tmp_path, monkeypatch):
    class Reader(Observer):
        def round_saved(self, status):
            pages.extend(map(text_of, tmp_path.glob("report.html")))

    pages = []
    for name, value in (("FIRST_SECONDS", 0), ("RELOAD_SECONDS", 0), ("TIME_SHARE", np.inf)):
        monkeypatch.setattr(live, name, value)
    season = play_small(tmp_path, {"steps": 250, "env.max_ticks": 400}, observer=Reader())
    assert len(pages) > 1 and all(f"· {rounds} round" in page for rounds, page in enumerate(pages))
    assert all('"refresh" content="30; url=report.html"' in page for page in pages)
    assert 'http-equiv="refresh"' not in text_of(season.report_path)


def test_every_replay_of_a_season_links_back_to_a_place_in_its_report(tmp_path):
    changes = {"steps": 60, "env.max_ticks": 25_000, "league.opponents": ["bot:blitz"]}
    report = text_of(play_small(tmp_path, changes).report_path)
    pages = list((tmp_path / "replays").iterdir())
    places = [re.findall(r'class="back" href="../report.html#(.*?)"', text_of(page)) for page in pages]
    assert any(page.name.startswith("example-") for page in pages)
    assert all(f'id="{place}"' in report for (place,) in places)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a b", "needs --out"),
        ("a missing --out x.html", "no such folder"),
        ("a real --out x.html", "different engines"),
        ("a b --out a/games.sqlite", "ends in .html"),
        ("a b --out a/report.html", "belongs to a season"),
        ("a --out b/replays/best-1.html", "belongs to a season"),
        ("a --out a/season.json/x.html", "is a file"),
        ("a --out a/players/x.html", "belongs to the season"),
        ("cup.csv", "openra-league rank cup.csv"),
        ("a/games.sqlite", "openra-league report a"),
        ("a/players/main-000.safetensors", "openra-league match a/players/main-000.safetensors"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(command, workplace, arguments, message):
    for name, engine in (("a", "sim"), ("b", "sim"), ("real", "openra")):
        write_season(Path(name), dict(list(SKILLS.items())[:2]), pairs=1, engine=engine)
    Path("cup.csv").write_text("a,b,result\nx,y,1\n")
    run = command("report", *arguments.split())
    assert run.status == 2 and message in run.err and not list(workplace.rglob("*.html"))
