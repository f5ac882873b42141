"""The pages of a season, a match and an exploit that were really played, in each browser."""

import pytest
from browser import DESKTOP, PHONE, emulate, reading_faults, texts
from replay_pages import pixels_of, text, wait
from seasons import play_small
from staging import ENGINES, MAPS

from openra_league.envs.config import EnvConfig
from openra_league.evaluation import LocalExecutor, Match, Player
from openra_league.league import run_exploit


@pytest.fixture(scope="module", params=ENGINES)
def played(request, tmp_path_factory):
    root, engine = tmp_path_factory.mktemp("played"), request.param
    rules = {"engine": engine, "maps": [MAPS[engine]], "max_ticks": 600}
    keys = {f"env.{key}": value for key, value in rules.items()} | {"evaluation.maps": rules["maps"]}
    short = {"steps": 60, "ppo.envs": 1, "league.opponents": ["bot:blitz"], "evaluation.roster_games": 0}
    play_small(root / "season", keys | short)
    with LocalExecutor(EnvConfig(**rules), 1) as executor:
        Match(Player.bot("blitz"), Player.bot("blitz"), games=2).play(executor, root / "match")
    if engine == "sim":  # a search would take minutes on OpenRA
        run_exploit("bot:blitz", root / "exploit", 1, steps=1, method="scripts", games=2, overrides=keys)
    return root, {"sim": "simulator", "openra": "OpenRA"}[engine]


def follow(page, link, selector):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
    link.click()
    wait(page, lambda: page.find_elements("css selector", selector))


def test_each_list_leads_to_a_replay_that_plays_and_leads_back_to_the_list(each_browser, played):
    page, (root, engine) = each_browser, played
    lists = {
        "season/report.html": (".replays a", "← Season report"),
        "match/index.html": ("li a", "← All replays"),
        **({"exploit/report.html": (".replays a", "← Exploit report")} if engine == "simulator" else {}),
    }
    for name, (links, back) in lists.items():
        page.get((root / name).as_uri())
        for width in (DESKTOP, PHONE):
            emulate(page, width, height=600)
            assert reading_faults(page) == []
        assert engine in page.find_element("tag name", "body").text
        follow(page, page.find_elements("css selector", links)[-1], "body[data-ready]")
        page.find_element("id", "speed").send_keys("64")
        page.find_element("id", "play").click()
        wait(page, lambda: text(page, "clock") == "0:24 / 0:24")
        assert engine in text(page, "about") and pixels_of(page, 0) and pixels_of(page, 1)
        assert reading_faults(page) == [] and texts(page, ".back") == [back]
        page.refresh()
        wait(page, lambda: text(page, "clock") == "0:24 / 0:24")
        follow(page, page.find_element("class name", "back"), links)
        tops = "return [...document.querySelectorAll(arguments[0])].map((a) => a.getBoundingClientRect().top)"
        assert any(0 <= top < 600 for top in page.execute_script(tops, links))
