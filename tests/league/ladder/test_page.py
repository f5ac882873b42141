import re
from pathlib import Path

import pytest
from browser import LOOKS, emulate, reading_faults, texts
from ladders import bot, fork_server, ladder_of, players, write  # noqa: F401

from openra_league.envs.faults import Fault
from openra_league.evaluation.ratings.scores import Scores
from openra_league.evaluation.replays import read_page
from openra_league.league.ladder.history import without_paths
from openra_league.league.ladder.standings import Standings

pytestmark = pytest.mark.usefixtures("workplace", "fork_server")
NAMES = ["<img src=x>&amp;", "../../out", "a v1", "a", "W" * 100]


def test_names_stay_text_and_no_path_of_this_machine_is_published(browser, workplace):
    write({"John Smith/bot.py": bot("raise OSError(f'<b>{__file__}</b>')")})
    ladder = ladder_of(path="John Smith/cup")
    for name, player in zip([*NAMES, "a"], ["John Smith/bot.py", *["bot:idle"] * 5], strict=True):
        ladder.add(name, player, max_ticks=120, maps="generated-0", move_timeout=60)
    standings = ladder.run(8, workers=1)
    assert sorted(players(standings)) == sorted(NAMES)
    assert {path.name for path in workplace.glob("*/*")} == {"bot.py", "cup"}
    pages = list(ladder.folder.path.rglob("*.html"))
    published = "".join(page.read_text() for page in pages) + str(standings.to_json())
    assert len(pages) > 2 and workplace.name not in published and "John Smith" not in published
    for look in LOOKS:
        emulate(browser, *look)
        browser.get(ladder.folder.page_path.resolve().as_uri())
        assert reading_faults(browser) == []
    assert texts(browser, ".board a") == texts(browser, "h2 bdi") == list(players(standings))
    assert (texts(browser, "code"), texts(browser, "img, b")) == (["OSError: <b>…/bot.py</b>"], [])


@pytest.mark.parametrize(
    ("cause", "published"),
    [
        ("no file '/srv/Mary Ann/w.npy' or /opt/x/y.z", "no file '…/w.npy' or …/y.z"),
        ("in /srv/my cup/entrants/0001/code/bot.py, line 3", "in …/bot.py, line 3"),
        ("1/2 of data/w.npy and <b>x</b>", "1/2 of data/w.npy and <b>x</b>"),
    ],
)
def test_a_forfeits_cause_keeps_only_the_names_of_files(cause, published):
    assert without_paths(Fault("raised", cause, cause), Path("/srv/my cup")) == Fault(
        "raised", *[published] * 2
    )


def test_a_planted_weakness_is_found_and_linked_to_a_replay_that_shows_it():
    write({"bot.py": bot("assert not batch.feature('soviet').any()")})
    ladder = ladder_of("bot:idle", "bot.py", max_ticks=40)
    (finding,) = players(ladder.run(80, workers=1))["bot.py"]["findings"]
    assert (finding["level"], finding["score"], finding["other_score"]) == ("soviet", 0, 0.5)
    page = ladder.folder.page_path.read_text()
    link = re.search(rf'{re.escape(finding["text"])} <a href="(.*?)">', page)[1]
    seats = {each["name"]: each for each in read_page(ladder.folder.path / link).facts["seats"]}
    assert (seats["bot.py v1"]["faction"], seats["bot.py v1"]["outcome"]) == ("soviet", "loss")
    assert (
        'href="../index.html#entrant-2"' in (ladder.folder.path / link).read_text()
        and 'id="entrant-2"' in page
    )
    kept = {f"replays/{path.name}" for path in ladder.folder.replays_path.iterdir()}
    assert kept == set(re.findall(r'href="(replays/.*?)"', page))


def test_a_stronger_newcomer_does_not_make_the_others_sink_over_time():
    standings = Standings(ladder_of("bot:idle", "bot:blitz", "bot:steady").folder)
    labels = standings.scores.names
    games = [(labels[0], labels[1], score) for score in (0, 1) * 60] + [(labels[2], labels[0], 1)] * 120
    standings.scores = Scores.of(games, labels)
    lines = standings.over_time()
    mu = [rating.mu for _, rating in lines["idle"]]
    assert (
        len(mu) == 12
        and max(mu) - min(mu) < 0.5
        and [each for each, _ in lines["steady"]] == [*range(140, 241, 20)]
    )
    assert lines["steady"][-1][1].mu > mu[-1] + 10


def test_the_manuals_example_plays_a_ladder(capsys):
    page = (Path(__file__).parents[3] / "docs" / "ladder.md").read_text(encoding="utf-8")
    exec(page.split("```python\n")[1].split("```")[0], {})
    assert sorted(capsys.readouterr().out.splitlines()) == ["blitz 4", "steady 4"]


def test_show_has_the_keys_of_rank_even_with_no_game_or_entrant(command):
    ladder = ladder_of("bot:idle", "bot:blitz")
    ranked = command("rank", "bot:idle", "bot:blitz", "--games", 2, "--max-ticks", 120, "--json").json
    for games in (0, 2):
        assert command("ladder", "run", "cup", "--games", games).status == 0
        shown = command("ladder", "show", "cup", "--json").json
        assert shown["players"][0].keys() >= ranked["players"][0].keys()
    ladder.retire("idle"), ladder.retire("blitz")
    run = command("ladder", "run", "cup")
    assert (run.status, "Retired: blitz, idle." in run.out, "needs two entrants" in run.err) == (
        0,
        True,
        True,
    )
