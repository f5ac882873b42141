import pytest
from browser import console_errors
from seasons_on_paper import SKILLS, write_season
from selenium.webdriver.common.by import By
from selenium.webdriver.support.color import Color

from openra_league.evaluation.matches.executor import LocalExecutor
from openra_league.evaluation.ratings.leaderboard import rate
from openra_league.league.players import season_scores
from openra_league.league.report import finish_season, write_report
from openra_league.league.studies.entrants import season_config

HOSTILE = "py:<img src=x onerror=\"document.title='run'\"></svg>&amp;"


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "<i>spring #1"
    season = write_season(path, SKILLS | {HOSTILE: 1}, max_ticks=400)
    with LocalExecutor(season_config(season), workers=1, slots=4) as executor:
        finish_season(season, executor)
    return season


@pytest.fixture
def page(browser, season):
    browser.get(season.report_path.as_uri())
    return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)


def test_the_page_loads_nothing_and_shows_names_as_text(browser, page):
    assert browser.title == page("h1")[0].text == "Season <i>spring #1"
    assert HOSTILE in [cell.text for cell in page(".board td:nth-child(2)")]
    assert page("img, i, script, link") == console_errors(browser) == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_leaderboard_and_the_heat_map_show_the_logs_figures(season, page):
    board = rate(season_scores(season))
    assert [cell.text for cell in page(".board td:nth-child(6)")] == [f"{each.rating:.2f}" for each in board]
    best_against_worst = page(".heat tbody tr:first-child td")[-1]
    assert best_against_worst.get_attribute("title") == "main-001 against main-000: 1.00 in 10 games"
    assert best_against_worst.get_attribute("class") == "ahead"


def test_each_snapshot_is_drawn_at_its_rating_inside_a_band(page):
    first, best, last = (dot.rect for dot in page("section:nth-of-type(2) circle"))
    assert first["x"] < best["x"] < last["x"]
    assert best["y"] < last["y"] < first["y"]
    assert page(".band")[0].rect["height"] > first["y"] - best["y"]


def test_the_mix_of_actions_and_the_learning_curves_are_drawn(page):
    assert {"Buildings", "Units", "Score against"} <= {caption.text for caption in page("figcaption")}
    assert "2tnk: 0% at first, 25% at last" in [
        hint.get_attribute("textContent") for hint in page(".share title")
    ]


def test_a_link_opens_a_replay_of_the_best_player(browser, page):
    page(".replays a")[0].click()
    assert "main-001 against bot:balanced" in browser.title


def test_the_page_follows_the_dark_setting(browser, page):
    colours = []
    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        colours.append(Color.from_string(page("body")[0].value_of_css_property("background-color")).red)
    assert colours[0] < 50 < 200 < colours[1]


def test_a_season_that_has_only_begun_has_a_report(tmp_path):
    season = write_season(tmp_path, {})
    assert "No evaluation game" in write_report(season.path).read_text(encoding="utf-8")


def test_a_long_season_keeps_a_readable_heat_map_and_survives_a_damaged_snapshot(tmp_path):
    season = write_season(tmp_path, {f"main-{number:03}": number / 2 for number in range(30)}, pairs=1)
    season.players()["main-003"].write_bytes(b"damaged")
    text = write_report(season.path).read_text(encoding="utf-8")
    assert text.count('class="self"') == 24
    assert "cannot be read: main-003" in text
