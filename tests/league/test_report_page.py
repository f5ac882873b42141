import re
from functools import partial

import pytest
from browser import DESKTOP, LOOKS, PHONE, emulate, reading_faults, texts
from sample_seasons import HOSTILE, SEASONS, write_ablation
from seasons_on_paper import SKILLS, write_rounds, write_season
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.color import Color

from openra_league.evaluation.matches.executor import LocalExecutor
from openra_league.evaluation.ratings.leaderboard import rate
from openra_league.league.files.folder import Round
from openra_league.league.players import season_scores
from openra_league.league.report import finish_season, write_report
from openra_league.league.studies.entrants import season_config


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    root = tmp_path_factory.mktemp("reports")
    folders = {name: write_season(root / name, **terms).path for name, terms in SEASONS.items()}
    folders["comparison"] = write_ablation(root / "ablation")
    return {name: write_report(folder) for name, folder in folders.items()}


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "<i>spring #1"
    season = write_season(path, SKILLS | {HOSTILE: 1}, max_ticks=400)
    with LocalExecutor(season_config(season), workers=1, slots=4) as executor:
        finish_season(season, executor)
    return season


@pytest.fixture
def show(browser):
    def show(path, *look):
        emulate(browser, *look)
        browser.get(path.as_uri())
        return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)

    return show


@pytest.mark.parametrize("name", [*SEASONS, "comparison"])
@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_every_sort_of_report_can_be_read_in_light_and_dark(browser, show, reports, name, width):
    page, grounds = show(reports[name], width), []
    assert page(".verdict dd")[0].rect["y"] < 300
    browser.execute_script("for (const each of document.querySelectorAll('details')) each.open = true")
    for scheme in ("dark", "light"):
        emulate(browser, width, scheme)
        assert reading_faults(browser) == []
        grounds.append(Color.from_string(page("body")[0].value_of_css_property("background-color")).red)
    assert grounds[0] < 50 < 200 < grounds[1]
    assert bool(page(".notice")) == (name in ("running", "one round", "empty"))


@pytest.mark.parametrize("look", LOOKS)
def test_names_are_text_and_links_stand_out(browser, show, season, look):
    page = show(season.report_path, *look)
    assert browser.title == page("h1")[0].text == "Season <i>spring #1"
    assert HOSTILE in texts(browser, ".board td:nth-child(2)")
    assert page("a") and page("img, i, script, link") == reading_faults(browser) == []


def test_the_leaderboard_explains_the_logs_figures_and_says_what_each_player_is(browser, show, season):
    show(season.report_path)
    board = rate(season_scores(season))
    assert texts(browser, ".board td:nth-child(7)") == [f"{each.rating:.2f}" for each in board]
    kinds = dict(zip(texts(browser, ".board td:nth-child(2)"), texts(browser, ".origin"), strict=True))
    assert [kinds[name] for name in ("main-000", "main-001", "bot:blitz")] == [
        "untrained (v1)",
        "trained for 1k steps (v1)",
        "script (v1)",
    ]
    assert {"μ−3σ", "Nash"} <= set(texts(browser, "section:has(.board) dt"))
    assert all(name in texts(browser, ".worst")[-1] for name in ("main-001", "main-002"))


def test_the_heat_map_tells_2_games_from_200(browser, show, tmp_path):
    cells = []
    for pairs in (1, 100):
        folder = write_season(tmp_path / str(pairs), {"main-000": 40, "bot:idle": 0}, pairs=pairs).path
        (cell,) = show(write_report(folder))(".ahead")
        red = float(re.findall(r"[\d.]+", cell.value_of_css_property("background-color"))[0])
        cells.append((cell.text.split(), red))
    assert [text for text, _ in cells] == [["1", "2"], ["1", "200"]]
    assert cells[0][1] > cells[1][1] + 0.2


def test_each_snapshot_is_drawn_at_its_rating_inside_a_band(show, season):
    page = show(season.report_path)
    first, best, last = (dot.rect for dot in page(".levelled circle"))
    assert first["x"] < best["x"] < last["x"]
    assert best["y"] < last["y"] < first["y"]
    assert page(".band")[0].rect["height"] > first["y"] - best["y"]


def test_one_round_gives_figures_and_no_axis_passes_what_is_possible(browser, show, reports):
    page = show(reports["one round"])
    assert len(page(".plot")) == 1 and texts(browser, ".once dd") == ["30", "0", "0.5"]
    assert texts(browser, ".bars li") == ["power100%", "rifle infantry100%", "bot:blitz0.79"]
    show(reports["running"])
    for title in ("Score against", "Share of timeouts"):
        assert texts(browser, f"[aria-label='{title}'] .y") == ["0", "0.25", "0.5", "0.75", "1"]


def test_a_season_of_a_few_steps_has_whole_and_distinct_ticks(browser, show, tmp_path):
    season = write_season(tmp_path, {})
    values = (
        {"loss/value": 0.0, "speed/steps_per_second": 45_000 + step, "value/explained_variance": explained}
        for step, explained in enumerate((-19, 0.5))
    )
    write_rounds(season, [Round(step, "main", step, step, each) for step, each in enumerate(values, 1)])
    show(write_report(tmp_path))
    assert texts(browser, "[aria-label='Value loss'] .x") == ["0", "1", "2"]
    assert texts(browser, "[aria-label='Value loss'] .y")[0] == "0"
    assert texts(browser, "[aria-label='Explained variance'] .y")[-1] == "1"
    ticks = texts(browser, "[aria-label='Steps a second'] .y")
    assert len(set(ticks)) == len(ticks) > 2


def test_learners_may_differ_in_their_actions_and_metrics(browser, show, tmp_path):
    season, many = write_season(tmp_path, {}), {f"<b>move {number}": 1 / 300 for number in range(300)}
    logged = {
        "main": ({"loss/value": 1.0}, {"train_2tnk": 1.0}),
        "odd": ({"loss/policy": float("nan")}, many),
    }
    write_rounds(
        season, [Round(step, name, step, 0, *each) for step in (1, 2) for name, each in logged.items()]
    )
    page = show(write_report(tmp_path))
    assert texts(browser, "figcaption") == ["Units", "Other actions, without noop", "Value loss"]
    legend = texts(browser, ".legend li")
    assert (legend[:2], legend[-1], page("b")) == (["medium tank", "<b>move 0"], "291 others", [])


def test_several_learners_each_have_a_curve_and_a_gain_over_the_shared_clone(browser, show, reports):
    assert len(show(reports["learners"])(".levelled .series")) == 3
    assert texts(browser, ".gains td:nth-child(4)") == ["main-001"] * 3


def test_a_long_season_keeps_a_readable_heat_map_whose_names_stay_in_view(browser, show, reports):
    page = show(reports["long"], PHONE)
    browser.execute_script("for (const each of document.querySelectorAll('.scrolls')) each.scrollLeft = 9999")
    payoffs, circles = page(".heat")
    for grid in (payoffs, circles):
        find = partial(grid.find_elements, "css selector")
        assert len(find(".self")) == 24
        name, cell = find("tbody th")[0].rect, find("tbody tr:first-child td")[-1].rect
        assert 0 < name["x"] < cell["x"] < PHONE - cell["width"]


def test_a_comparison_lays_curves_over_each_other_with_a_band_over_the_seeds(browser, show, reports):
    page = show(reports["comparison"])
    assert texts(browser, ".pair figure:first-child li") == ["base", "deep", "same"]
    base, deep, _ = (band.rect for band in page(".pair figure:first-child .band"))
    assert deep["y"] < base["y"] and deep["width"] == pytest.approx(base["width"])
    assert texts(browser, ".recipes td:last-child") == [f"ppo.epochs = {each}" for each in (1, 2, 3)]


def test_the_keyboard_alone_reaches_a_replay_and_comes_back(browser, show, season):
    show(season.report_path)
    for wanted, title in ((".replays a", "main-001"), (".back", "Season")):
        for _ in range(20):
            if not browser.execute_script("return document.activeElement.matches(arguments[0])", wanted):
                ActionChains(browser).send_keys(Keys.TAB).perform()
        browser.switch_to.active_element.send_keys(Keys.ENTER)
        assert title in browser.title


def test_the_leaderboards_bars_keep_their_room_at_every_width(browser, show, season):
    page = show(season.report_path)
    for width in (PHONE, 861, 900, 981, 1100):
        emulate(browser, width)
        assert page(".range")[0].rect["width"] > 120 and reading_faults(browser) == []


def test_an_action_and_an_opponent_keep_their_colours_from_report_to_report(browser, show, tmp_path):
    script = """return [...document.querySelectorAll('.legend li')]
        .map((key) => [key.textContent, getComputedStyle(key, ':before').backgroundColor])"""
    both, colours = ["train_e1", "train_2tnk", "train_mig", "defend", "charge"], []
    for actions, opponents in ((both, ["steady"]), (["train_e3", "flee", *both[::-1]], ["armour", "steady"])):
        season = write_season(tmp_path / str(len(actions)), {})
        shares = {name: 1 / place for place, name in enumerate(actions, 1)}
        scores = {f"score/bot:{name}": 0.5 for name in opponents}
        write_rounds(season, [Round(step, "main", step, 0, scores, shares) for step in (1, 2)])
        show(write_report(season.path))
        colours.append(dict(browser.execute_script(script)))
    assert colours[0].items() < colours[1].items()
    assert len({colours[1][name] for name in ("rifle infantry", "medium tank", "MiG", "rocket soldier")}) == 4
