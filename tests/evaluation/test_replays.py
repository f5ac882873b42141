import zlib
from pathlib import Path

import pytest
from browser import console_errors
from selenium.webdriver.support.ui import Select, WebDriverWait
from staging import ENGINES, MAPS

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game
from openra_league.bridge.errors import InputError
from openra_league.envs.arena import Fixture, play
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.v0.actions import Action
from openra_league.evaluation.replays import Recorder, Replay, read_page, write_page

NAMES = ('</script><img src=x onerror="document.title=1">', "$title & <b>ünï</b> <!--")


@pytest.fixture(scope="module", params=ENGINES)
def recorded(request):
    recorder = Recorder()
    with BatchEnv(EnvConfig(engine=request.param), 1) as env:
        fixture = Fixture(Game(MAPS[request.param], 1), (BOTS["rush"], BOTS["idle"]))
        ((index, result),) = play(env, [fixture], recorder.watch)
    return result, recorder.finish(index, result, NAMES)


@pytest.fixture
def page(recorded, browser, tmp_path):
    write_page(recorded[1], tmp_path / "game.html")
    browser.get((tmp_path / "game.html").as_uri())
    WebDriverWait(browser, 60).until(lambda _: browser.find_element("css selector", "body[data-ready]"))
    yield browser
    assert console_errors(browser) == []


def text(page, name):
    return page.find_element("id", name).text


def seek(page, step):
    page.execute_script(
        "const time = document.getElementById('time'); time.value = arguments[0]; time.oninput()", step
    )


def pixels_of(page, seat):
    return page.execute_script(
        """const [r, g, b] = replay.seats[arguments[0]].colour;
        const data = field.getImageData(0, 0, field.canvas.width, field.canvas.height).data;
        let count = 0;
        for (let at = 0; at < data.length; at += 4)
            count += data[at] == r && data[at + 1] == g && data[at + 2] == b;
        return count;""",
        seat,
    )


def test_a_replay_holds_every_action_and_survives_being_saved(recorded, tmp_path):
    result, replay = recorded
    actions = replay.facts["seats"][0]["actions"][:-1]
    assert tuple(map(actions.count, Action)) == result.actions[0]
    write_page(replay, tmp_path / "game.html")
    saved = read_page(tmp_path / "game.html")
    assert (saved.steps, saved.facts["ticks"][-1], saved.facts["digest"]) == (
        replay.steps,
        result.ticks,
        result.digest,
    )


def test_names_appear_as_text(page):
    assert (text(page, "name0"), text(page, "name1")) == NAMES
    assert page.title == " against ".join(NAMES)
    assert f"{NAMES[0]} won" in text(page, "about")
    assert page.find_elements("css selector", "img, b") == []


def test_the_slider_moves_the_game_and_lists_the_actions(page):
    before = pixels_of(page, 0)
    seek(page, 45)
    assert text(page, "clock").startswith("1:12 /")
    assert pixels_of(page, 0) > 5 * before > 0
    assert "build barracks" in text(page, "actions0") or "train e1" in text(page, "actions0")
    assert text(page, "actions1") == ""


def test_each_side_sees_only_through_its_own_fog(page):
    seek(page, 10)
    seen = []
    for view in ("both", "0", "1"):
        Select(page.find_element("id", "view")).select_by_value(view)
        seen.append([pixels_of(page, seat) > 0 for seat in range(2)])
    assert seen == [[True, True], [True, False], [False, True]]


def test_it_plays_to_the_end_and_stops(page, recorded):
    seek(page, len(recorded[1].facts["ticks"]) - 10)
    Select(page.find_element("id", "speed")).select_by_value("64")
    page.find_element("id", "play").click()
    WebDriverWait(page, 60, 0.05).until(lambda _: text(page, "play") == "Play")
    now, end = text(page, "clock").split(" / ")
    assert now == end


def test_a_stored_page_opens():
    replay = read_page(Path(__file__).parents[1] / "samples" / "replay-1.html")
    assert [seat["name"] for seat in replay.facts["seats"]] == ["bot:rush", "bot:idle"]
    assert len(zlib.decompress(replay.steps)) > len(replay.facts["ticks"])


def test_a_damaged_or_newer_page_is_refused(tmp_path):
    write_page(Replay({"format": 99, "seats": []}, b""), tmp_path / "new.html")
    (tmp_path / "cut.html").write_bytes((tmp_path / "new.html").read_bytes()[:300])
    for name, message in (("new", "upgrade"), ("cut", "damaged"), ("missing", "cannot read")):
        with pytest.raises(InputError, match=message):
            read_page(tmp_path / f"{name}.html")
