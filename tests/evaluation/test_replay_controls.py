"""The replay's page, on a staged game in which every actor's place is known."""

from itertools import islice

import numpy as np
import pytest
from browser import console_errors, emulate, texts
from replay_pages import press, seek, text, visit
from replay_size import full_armies, record
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from openra_league.bridge.frame import FRAME, Holder
from openra_league.bridge.units import Kind
from openra_league.evaluation.replays import write_page
from openra_league.evaluation.replays.packing import SUBCELLS

DEATH, STEPS = 20, 60


def put(frame, side, actors):
    frame["own_count" if side == "own" else "enemy_count"] = len(actors)
    for row, actor in enumerate(actors):
        for name, value in zip(("id", "kind", "x", "y", "health", "remembered"), actor, strict=False):
            frame[side][name][row] = value


def staged():
    """A soldier stands by a tank, which dies, and another on a refinery, which the enemy remembers."""
    for step in range(STEPS + 1):
        frames, refinery = np.zeros(2, FRAME), (1, Kind.REFINERY, 20, 20, 100)
        soldiers = [(2, Kind.RIFLE, 20.5, 20, 100), (3, Kind.RIFLE, 31, 30, 100)]
        put(frames[0], "own", [refinery, *soldiers, (4, Kind.AIRCRAFT, 40, 40, 100)])
        put(frames[1], "own", [(70_000, Kind.HEAVY_TANK, 30, 30, 60)] * (step < DEATH))
        put(frames[1], "enemies", [(*refinery, True), soldiers[1]])
        frames["tick"], frames["totals"]["lost"][1] = 40 * step, 1150 * (step >= DEATH)
        frames["derrick_count"], frames["derricks"]["x"], frames["derricks"]["y"] = 1, 50, 50
        frames["derricks"]["holder"][0] = Holder.DESTROYED if step >= DEATH else Holder.NEUTRAL
        yield frames


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = tmp_path_factory.mktemp("staged") / "game.html"
    write_page(record(staged(), ticks=40 * STEPS), path)
    return path.as_uri()


@pytest.fixture
def page(browser, address):
    emulate(browser)
    yield visit(browser, address)
    assert console_errors(browser) == []


def point(page, x, y):
    script = "return [(arguments[0] - camera.x) * camera.scale, (arguments[1] - camera.y) * camera.scale]"
    offset = map(round, page.execute_script(script, x, y))
    ActionChains(page, 0).move_to_element_with_offset(page.find_element("id", "map"), *offset).perform()
    return text(page, "pointed")


def forces(page):
    return texts(page, "#forces tbody tr:not(.none) :is(.kind, td)")


def sight(page):
    return page.execute_script("return [camera.zoom, camera.x, camera.y]")


def test_forces_are_counted_by_plain_name_as_of_the_moment_and_the_view(page):
    own = ["Rifle infantry", "2", "·", "Aircraft", "1", "·", "Refinery", "1", "·"]
    assert forces(page) == ["Heavy tank", "·", "1", *own] and "aircraft" in texts(page, "#key li")
    seek(page, DEATH)
    assert forces(page) == own
    press(page, "vv")
    assert forces(page) == ["Rifle infantry", "1", "·", "Refinery", "1", "·"]
    assert point(page, 19, 20) == "Refinery of first, 100% health, as last seen"


def test_hovering_names_the_actor_under_the_pointer_for_as_long_as_it_is_there(page):
    assert point(page, 20.5, 20).startswith("Rifle infantry of first")
    assert point(page, 18.8, 21).startswith("Refinery")
    assert point(page, 30.3, 30) == "Heavy tank of second, 60% health"
    point(page, 29.7, 30)
    seek(page, DEATH)
    assert text(page, "pointed") == ""
    assert point(page, 40, 40).startswith("Aircraft")
    ActionChains(page, 0).move_to_element(page.find_element("id", "about")).perform()
    assert text(page, "pointed") == ""


def test_a_neutral_derrick_stands_until_the_viewer_knows_better(page):
    assert point(page, 50, 50) == "Oil derrick, neutral"
    seek(page, DEATH)
    assert text(page, "pointed") == ""
    press(page, "vv")
    assert point(page, 50, 50) == "Oil derrick, neutral"


def scouted():
    """The first side mines one block of ore. The second glimpses it and another, and loses sight of tanks."""
    for step in range(5):
        frames = np.zeros(2, FRAME)
        frames["tick"], frames["explored"] = (40 * step if step < 4 else 13_000), step > 0
        frames["ore"][0, 0, :2] = ((0, 0), (1000, 1000), (1000, 500), (1000, 0), (1500, 0))[step]
        frames["ore"][1, 0, :3] = (100, 1000, 0) if step else 0
        places = {7: (30, 30) if step == 0 else (50, 50), 8: (31, 30), 9: (32, 30) if step == 0 else (11, 10)}
        last_steps = {7: 1, 8: 4, 9: 2}
        tanks = [(id, Kind.HEAVY_TANK, *places[id], 100) for id in places if step <= last_steps[id]]
        put(frames[0], "own", tanks)
        put(frames[1], "own", [(1, Kind.RIFLE, 10, 10, 100)])
        put(frames[1], "enemies", tanks * (step == 0))
        yield frames


@pytest.fixture
def scouts_page(browser, tmp_path):
    write_page(record(scouted(), ticks=13_000), tmp_path / "game.html")
    emulate(browser)
    yield visit(browser, (tmp_path / "game.html").as_uri())
    assert console_errors(browser) == []


def test_ore_fades_only_where_it_was_mined_however_little_of_it_a_scout_saw(scouts_page):
    script = """return unpackSteps().then((steps) => steps.map((step, index) =>
        [0, 1, 2].map((block) => oreLeft(step, orePeaks(steps)[index], block, arguments[0]))))"""
    assert scouts_page.execute_script(script, None) == [[1, left, 1] for left in (1, 1, 0.5, 0, 0)]
    assert scouts_page.execute_script(script, 1) == [[0, 0, 0], *[[1, 1, 0]] * 4]


def test_a_side_remembers_units_until_it_sees_them_die_or_minutes_pass(scouts_page):
    press(scouts_page, "vv")
    counts = []
    for step in range(5):
        seek(scouts_page, step)
        counts.append(dict(zip(forces(scouts_page)[::3], forces(scouts_page)[1::3], strict=True)))
    assert [each.get("Heavy tank") for each in counts] == ["3", "3", "3", "2", None]
    seek(scouts_page, 3)
    assert text(scouts_page, "known") == "as far as second knows, with 2 units now out of sight"
    assert point(scouts_page, 30, 30) == "Heavy tank of first, 100% health, as last seen at 0:00"


def test_the_wheel_zooms_about_the_pointer_and_dragging_and_keys_pan(page):
    point(page, 30, 30)
    where = page.execute_script(
        "const { x, y } = viewport.getBoundingClientRect();"
        "return [x + camera.pointer[0], y + camera.pointer[1]]"
    )
    ActionChains(page, 0).scroll_from_origin(
        ScrollOrigin.from_viewport(*map(round, where)), 0, -150
    ).perform()
    point(page, 30, 30)
    assert sight(page)[0] > 1.2 and text(page, "pointed").startswith("Heavy tank")
    press(page, "++")
    _, x, y = sight(page)
    ActionChains(page, 0).click_and_hold().move_by_offset(40, 0).release().send_keys("s").perform()
    assert sight(page)[1] < x and sight(page)[2] > y
    press(page, "0")
    assert sight(page)[0] == 1


def test_shortcuts_work_after_any_control_and_leave_the_browsers_own_alone(page):
    for count, control in enumerate(("in", "time", "speed", "view", "filter", "link"), 1):
        page.execute_script("element(arguments[0]).focus()", control)
        press(page, Keys.ARROW_RIGHT)
        assert text(page, "clock").startswith(f"0:{5 * count:02}")
    for modifier in ("altKey", "ctrlKey", "metaKey"):
        event = {"key": "ArrowLeft", modifier: True, "bubbles": True, "cancelable": True}
        assert page.execute_script(
            "return document.body.dispatchEvent(new KeyboardEvent('keydown', arguments[0]))", event
        )
    assert text(page, "clock").startswith("0:30")
    press(page, "n")
    assert int(page.find_element("id", "time").get_property("value")) == DEATH - 1
    page.execute_script("element('speed').value = 1")
    page.find_element("id", "fit").click()
    press(page, " ")
    assert text(page, "play") == "Pause"


def test_a_link_leads_to_the_same_moment_view_and_place(page, address):
    seek(page, 30)
    press(page, "v++dd")
    before, link = sight(page), page.find_element("id", "link").get_property("href")
    visit(page, link)
    assert text(page, "clock").startswith("0:48") and text(page, "known") == "as far as first knows"
    assert sight(page) == pytest.approx(before, abs=0.01)
    assert text(visit(page, f"{address}#t=1:05"), "clock").startswith("1:05")
    assert text(visit(page, f"{address}#t=soon&zoom=x&view=7"), "clock").startswith("0:00")


def test_the_page_unpacks_every_actor_as_it_was_recorded(browser, tmp_path):
    steps = [frames.copy() for frames in islice(full_armies(), 40)]
    write_page(record(steps), tmp_path / "game.html")
    script = """return unpackSteps().then((steps) => actorsAt(steps.at(-1), 0)
        .map((each) => [each.id, each.seat, replay.kinds.indexOf(each.kind), each.health, each.x, each.y]))"""
    unpacked = visit(browser, (tmp_path / "game.html").as_uri()).execute_script(script)
    assert sorted(unpacked) == sorted(
        [
            each["id"],
            seat,
            each["kind"],
            each["health"],
            *(int(each[axis] * SUBCELLS) / SUBCELLS for axis in "xy"),
        ]
        for seat, own in enumerate(steps[-1]["own"])
        for each in own
    )
