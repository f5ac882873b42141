"""`match` and `rank` say why a player loses, and save reports, tables and figures."""

import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import LOOKS, emulate, reading_faults, texts
from seasons import play_small
from seasons_on_paper import write_season
from simulated import Dice, skilled

from openra_league.envs.results import Outcome
from openra_league.evaluation import Match, Player, rate, read_results
from openra_league.evaluation.ratings.scores import Scores
from openra_league.evaluation.replays import read_page
from openra_league.league import Ranking, load_player, publish, write_report
from openra_league.league.report.typeset import latex_table, markdown_table

ALLIES_ONLY = """
from openra_league.agents.bots import BOTS
from openra_league.envs.v1.features import FEATURE_NAMES

class Bot:
    spec, memory_size = "v1", getattr(BOTS["blitz"], "memory_size", 0)

    def act(self, batch):
        return BOTS["blitz"].act(batch) * (batch.observation[:, FEATURE_NAMES.index("soviet")] == 0)
"""
HOSTILE = '=1+1 <script>&"|_$\\\x01'


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_planted_weakness_is_stated_and_linked_to_a_replay_that_shows_it(command, browser):
    Path("weak.py").write_text(ALLIES_ONLY)
    match = (
        "match",
        "py:weak:Bot",
        "bot:idle",
        "--games",
        40,
        "--set",
        "decision_ticks=200",
        "--max-ticks",
        7000,
    )
    result = command(*match, "--json", "--report", "m #1.html", "--games-csv", "games.csv").json
    (finding,) = result["findings"]
    assert (finding["factor"], finding["level"]) == ("faction", "soviet")
    assert result["breakdowns"]["faction"]["soviet"]["score"] == finding["score"] == 0.5
    assert result["breakdowns"]["opening"]["nothing built"]["games"] == finding["games"]

    rows = rows_of("games.csv")
    assert [row["digest"] for row in rows] == [game["digest"] for game in result["results"]]
    assert {(row["faction_a"], row["opening_a"] == "nothing built") for row in rows} == {
        ("soviet", True),
        ("allies", False),
    }
    assert read_results(Path("games.csv")).score.mean() == result["score"]

    for look in LOOKS:
        emulate(browser, *look)
        browser.get(Path("m #1.html").resolve().as_uri())
        assert reading_faults(browser) == []
    assert texts(browser, ".findings li")[0].startswith(finding["text"])
    browser.find_element("css selector", ".findings a").click()
    (page,) = Path("m #1-replays").iterdir()
    assert browser.current_url == page.resolve().as_uri()
    assert read_page(page).facts["digest"] == finding["game"]["digest"]
    assert read_page(page).facts["seats"][finding["game"]["seat"]]["faction"] == "soviet"


def test_a_ranking_analyses_kept_games_and_replaces_only_its_own_files(command):
    rank = ("rank", "bot:idle", "bot:blitz", "--max-ticks", 6000, "--report", "r.html", "--table", "t.tex")
    rank += ("--figures", "figures", "--games-csv", "games.csv")
    first = command(*rank, "--games", 4)
    assert "Why bot:idle loses\n  Its losses: starved 4." in first.out
    Path("r-replays/game-0001-0123abcd.html").write_text("mine")
    before = files()
    players = command(*rank, "--games", 0, "--json").json["players"]
    assert [each["loss_kinds"] for each in players] == [{}, {"starved": 4}]
    assert files() == before and len(rows_of("games.csv")) == 4
    (link,) = re.findall(r'href="(r-replays/.*?)#t=', Path("r.html").read_text())
    assert Path(link).is_file()
    assert {"ratings", "payoffs", "bot-idle-income", "bot-idle-losses"} <= {it.stem for it in before}


@pytest.mark.parametrize(
    ("option", "path", "cause"),
    [
        ("--report", "mine.html", "would overwrite"),
        ("--report", "page.txt", "ends in .html"),
        ("--report", "nowhere/page.html", "a folder that exists"),
        ("--games-csv", "mine.html", "would overwrite"),
        ("--games-csv", "board.csv", "both name"),
        ("--table", "mine.md", "would overwrite"),
        ("--table", "board.pdf", "ends in .md"),
        ("--figures", ".", "would overwrite"),
        ("--figures", "mine.md", "needs a folder"),
    ],
)
def test_a_bad_path_is_refused_before_any_game(command, option, path, cause):
    for name in ("mine.html", "mine.md", "income.svg"):
        Path(name).write_text("<svg>mine</svg>")
    before = files()
    run = command("rank", "bot:idle", "bot:blitz", "--csv", "board.csv", option, path)
    assert (run.status, run.out, files()) == (2, "", before) and cause in run.err


def test_no_output_takes_the_place_of_another_or_of_an_input(command):
    publish(Match(skilled("a"), skilled("b"), games=2).play(dice := Dice()), games_csv="g.csv", executor=dice)
    before = files()
    for arguments in (
        ("rank", "g.csv", "--games-csv", "./g.csv"),
        ("match", "bot:idle", "bot:idle", "--report", "a.html", "--games-csv", "a.html"),
    ):
        run = command(*arguments)
        assert (run.status, run.out, files()) == (2, "", before) and "both name" in run.err


@pytest.mark.parametrize(
    "arguments",
    [
        ("match", "~no such user/a", "bot:idle"),
        ("match", "bot:idle", "bot:idle", "--report", "~no such user/a.html"),
        ("rank", "~no such user/a.csv"),
        ("export", "champion", "--out", "~no such user/a.pt2"),
        ("ladder", "show", "~no such user/cup"),
        ("season", "~no such user/season.json", "--out", "new"),
    ],
)
def test_a_path_that_begins_with_a_tilde_and_names_no_user_is_a_path_like_any_other(command, arguments):
    run = command(*arguments)
    assert run.status == 2 and "~no such user/" in run.err


def test_a_rankings_rows_are_its_seasons_its_tables_and_its_unkept_games(workplace):
    season = write_season(workplace / "season", {"main-000": 0, "main-001": 9}, pairs=3)
    Path("cup.csv").write_text("player_a,player_b,result\nmain-000,Ada,1\n")
    ranking = Ranking([season.path, "cup.csv", Player("unkept", skilled("").policy)]).play(4, Dice())
    publish(ranking, games_csv="games.csv")
    assert len(rows_of("games.csv")) == ranking.leaderboard().games == 11
    again = rate(read_results(Path("games.csv")))
    assert {it.name: it.mu for it in again} == pytest.approx({it.name: it.mu for it in ranking.leaderboard()})
    analysed = {
        each["name"]: sum(it["games"] for it in each["breakdowns"]["seat"].values())
        for each in ranking.to_json()["players"]
    }
    assert analysed == {
        each.name: each.games - (each.name in ("Ada", "main-000")) for each in ranking.leaderboard()
    }


def test_a_failed_game_has_a_row_with_no_result_which_rank_leaves_out(command):
    dice = Dice(mishaps={1: Outcome.FAILED})
    match = Match(skilled("a"), skilled("b"), games=4).play(dice)
    publish(match, games_csv="games.csv", report="m.html", executor=dice)
    endings = [(row["ending"], row["result"] == "NA") for row in rows_of("games.csv")]
    assert endings[:2] == [("destroyed", False), ("failed", True)]
    run = command("rank", "games.csv", "--games", 0, "--json")
    assert run.json["games"] == 3 and "1 unfinished game" in run.err
    assert "Incomplete" in Path("m.html").read_text()


def test_names_stay_text_in_every_file(workplace):
    ranking = Ranking([skilled(HOSTILE, 9), skilled("../b")]).play(8, dice := Dice())
    publish(ranking, report="r.html", games_csv="games.csv", figures="figures", executor=dice)
    assert "<script>" not in Path("r.html").read_text()
    assert {row["player_a"] for row in rows_of("games.csv")} == {f"'{HOSTILE}", "../b"}
    pictures = [ElementTree.parse(path).getroot() for path in Path("figures").iterdir()]
    assert len(pictures) > 2 and {each.parent for each in Path().rglob("*.svg")} == {Path("figures")}
    assert HOSTILE.replace("\x01", "\\x01") in {text for each in pictures for text in each.itertext()}


@pytest.mark.parametrize(
    ("name", "markdown", "latex"),
    [
        ("bot:blitz", "bot:blitz", "bot:blitz"),
        ("a|b\nc", r"a\|b\\nc", r"a\textbar{}b\textbackslash{}nc"),
        ("<b>*x*&", r"&lt;b&gt;\*x\*&amp;", r"\textless{}b\textgreater{}*x*\&"),
        ("[a](http://b)", r"\[a\](http\://b)", "[a](http://b)"),
        (r"\input{x}_50%--$", r"\\input\{x\}\_50%--\$", r"\textbackslash{}input\{x\}\_50\%-{}-\$"),
    ],
)
def test_names_stay_text_in_tables(name, markdown, latex):
    board = rate(Scores.of([(name, "z", 1)]))
    assert markdown_table(board).splitlines()[2].startswith(f"| 1 | {markdown} | 2")
    assert latex_table(board).splitlines()[5].startswith(f"1 & {latex} & 2")


def test_a_seasons_report_says_why_its_best_snapshot_loses_and_links_to_a_replay(tmp_path):
    season = play_small(
        tmp_path,
        {"env.max_ticks": 12_000, "evaluation.games": 8, "league.opponents": ["bot:blitz"], "steps": 100},
    )
    ended = season.report_path.read_text()
    assert write_report(season.path).read_text() == ended and 'id="why-it-loses"' in ended
    (link,) = re.findall(r'href="(replays/example-.*?)#t=', ended)
    outcomes = {seat["name"]: seat["outcome"] for seat in read_page(season.path / link).facts["seats"]}
    assert outcomes[load_player(season.path).name.rpartition("@")[2]] == "loss"
