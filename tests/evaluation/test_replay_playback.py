"""Moving through a replay by finger, key and address, on a staged game of ten minutes with three battles."""

from dataclasses import replace

import numpy as np
import pytest
from browser import PHONE, console_errors, emulate, reading_faults, texts
from replay_pages import press, seek, text, visit, wait
from replay_size import record
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import Select

from openra_league.bridge.frame import FRAME
from openra_league.envs.v1.actions import ACTION_NAMES
from openra_league.evaluation.replays import Entry, write_page
from openra_league.evaluation.replays.recorder import _meanings

STEPS, BATTLES = 600, (100, 250, 400)
"""A step is a second, and each battle lasts for 60."""
ORDERS = (
    "defend attack_base repair_vehicles attack_base raid_economy attack_base repair_vehicles strike_army "
    "expand_near expand_near recall_raiders retreat attack_base"
)


@pytest.fixture(scope="module")
def replay():
    steps = np.zeros((STEPS + 1, 2), FRAME)
    steps["tick"] = 25 * np.arange(STEPS + 1)[:, None]
    fighting = [any(start < step <= start + 60 for start in BATTLES) for step in range(STEPS + 1)]
    steps["totals"]["lost"][:, 0] = 100 * np.cumsum(fighting)
    staged = record(steps, 25, 25 * STEPS)
    actions = [0] * (STEPS + 1)
    for number, name in enumerate(ORDERS.split(), 1):
        actions[10 * number] = ACTION_NAMES.index(name)
    first, second = staged.facts["seats"]
    first |= {"name": "twin", "outcome": "loss", "actions": actions}
    first |= {"meanings": _meanings(actions, ACTION_NAMES)}
    second |= {"name": "twin", "outcome": "win"}
    return staged


@pytest.fixture(scope="module")
def path(replay, tmp_path_factory):
    write_page(replay, path := tmp_path_factory.mktemp("playback") / "game.html")
    return path


@pytest.fixture
def page(browser, path):
    emulate(browser)
    yield visit(browser, path.as_uri())
    assert console_errors(browser) == []


@pytest.fixture
def phone(browser, path):
    emulate(browser, PHONE, height=700, touch=True)
    yield visit(browser, f"{path.as_uri()}#t=30")
    emulate(browser)


def now(page):
    return int(page.find_element("id", "time").get_property("value"))


def box(page, selector):
    script = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
    return page.execute_script(script, selector)


def swipe(page, selector, right=0, down=0):
    """Put a finger on the middle of an element, move it and lift it."""
    page.execute_script("document.querySelector(arguments[0]).scrollIntoView({block: 'end'})", selector)
    start = box(page, selector)
    x, y = start["x"] + start["width"] / 2, start["y"] + start["height"] / 2
    moves = [("touchMove", share) for share in (0.03, 0.3, 1, 1) if right or down]
    for kind, share in (("touchStart", 0), *moves, ("touchEnd", None)):
        points = [] if share is None else [{"x": x + share * right, "y": y + share * down}]
        page.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    return start["y"]


@pytest.mark.parametrize("selector", ["#time", "#timeline .plot", "#curves .plot"])
def test_a_finger_scrolls_past_a_time_axis_and_seeks_only_by_a_tap_or_sideways(phone, selector):
    swipe(phone, selector)
    wait(phone, lambda: abs(now(phone) - STEPS / 2) < 5)
    swipe(phone, selector, right=90)
    wait(phone, lambda: now(phone) > 0.7 * STEPS)
    # This comes last, because the page glides on after it, and a tap would then miss.
    seek(phone, 30)
    before = swipe(phone, selector, right=5, down=-120)
    wait(phone, lambda: box(phone, selector)["y"] < before)
    assert now(phone) == 30


@pytest.mark.parametrize("size", [(PHONE, 700), (800, 360), (1400, 600)])
def test_the_map_is_in_sight_of_the_list_and_the_curves_that_move_it(phone, size):
    emulate(phone, size[0], height=size[1], touch=True)
    for selector in ("#events", "#curves figure:last-child"):
        phone.execute_script("document.querySelector(arguments[0]).scrollIntoView({block: 'end'})", selector)
        field, control = box(phone, "#map"), box(phone, selector)
        assert field["top"] >= 0 and field["bottom"] < size[1] and field["height"] > 200
        assert control["top"] > field["bottom"] or control["left"] > field["right"]
    assert reading_faults(phone) == []


def test_buttons_lead_from_battle_to_battle(phone):
    seen = []
    for name in ("next", "next", "next", "previous", "previous"):
        phone.find_element("id", name).click()
        seen.append((now(phone), texts(phone, "button:disabled")))
    assert seen == [(100, ["‹ Battle"]), (250, []), (400, ["Battle ›"]), (250, []), (100, ["‹ Battle"])]


def test_a_click_inside_a_battle_goes_to_that_moment(page):
    span = page.find_elements("css selector", ".battle .span")[1]
    ActionChains(page, 0).move_to_element(span).click().perform()
    assert now(page) == pytest.approx(280, abs=2)
    press(page, "p")
    assert now(page) == 250


def test_p_goes_further_back_while_playing_and_a_single_step_pauses(page):
    Select(page.find_element("id", "speed")).select_by_value("1")
    seek(page, 430)
    page.find_element("id", "play").click()
    for start in (250, 100):
        press(page, "p")
        wait(
            page,
            lambda start=start: f"t={start}&" not in page.find_element("id", "link").get_property("href"),
        )
        assert start <= now(page) < start + 60
    press(page, ",")
    assert text(page, "play") == "Play"


@pytest.mark.parametrize("leave", ["reload", "back"])
def test_the_moment_and_the_choices_outlast_leaving_the_page_during_playback(page, leave):
    Select(page.find_element("id", "speed")).select_by_value("4")
    Select(page.find_element("id", "filter")).select_by_value("battles")
    page.find_element("id", "play").click()
    press(page, "nn")
    if leave == "reload":
        page.refresh()
    else:
        page.back()
        page.forward()
    wait(page, lambda: page.find_elements("css selector", "body[data-ready]"))
    assert 250 <= now(page) < 400 and len(texts(page, "#events button")) == 3
    assert page.find_element("id", "speed").get_property("value") == "4"


def test_players_of_one_name_are_told_apart_by_colour(page, path):
    assert text(page, "about").startswith("twin (red) won at 10:00")
    assert page.title == Entry.read(path).title == "twin (blue) against twin (red)"
    assert texts(page, "#view option")[1:] == ["As twin (blue)", "As twin (red)"]


def test_an_order_is_listed_only_when_it_changes_what_its_squad_does(page):
    assert ", ".join(texts(page, "#events button.seat0 span")) == (
        "attack base, repair vehicles, raid economy, strike army, expand near, expand near, recall raiders, "
        "retreat, attack base"
    )
    Select(page.find_element("id", "filter")).select_by_value("all")
    listed = texts(page, "#events button.seat0 span")
    assert (listed.count("attack base"), listed.count("repair vehicles")) == (2, 2)


def test_the_stances_of_the_moment_are_shown_except_to_the_enemy(page):
    shown = []
    for step in (0, 90, 125):
        seek(page, step)
        shown.append(texts(page, "#stance0 *"))
    assert shown == [
        ["Army: defend", ""],
        ["Army: attack base", "raid economy, strike army"],
        ["Army: retreat", "strike army"],
    ]
    press(page, "vv")
    assert texts(page, "#stances b") == ["Orders unknown", "Army: defend"]


def test_a_file_that_is_cut_off_or_damaged_says_so_and_shows_no_player(page, path, replay, tmp_path):
    assert not page.find_element("id", "trouble").is_displayed()
    whole = path.read_bytes()
    write_page(replace(replay, steps=replay.steps[:-50]), tmp_path / "damaged.html")
    for end in (1000, whole.index(b"<main>") + 500, whole.index(b'"steps":') + 50, len(whole) - 500):
        (tmp_path / f"cut-{end}.html").write_bytes(whole[:end])
    for broken in tmp_path.iterdir():
        page.get(broken.as_uri())
        wait(page, lambda: "cut off or damaged" in text(page, "trouble"))
        assert not any(each.is_displayed() for each in page.find_elements("css selector", "button, canvas"))
    console_errors(page)
