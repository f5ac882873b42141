import zlib
from pathlib import Path

import pytest
from browser import LOOKS, emulate, reading_faults, texts
from replay_pages import pixels_of, press, seek, text, visit
from replay_size import full_armies, record
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait
from staging import ENGINES, MAPS

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game
from openra_league.bridge.errors import InputError
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play
from openra_league.envs.v1.actions import Action
from openra_league.evaluation.replays import Recorder, Replay, read_page, write_page
from openra_league.evaluation.replays.battles import Losses, battles

SAMPLES = Path(__file__).parents[1] / "samples"
NAMES = ('</script><img src=x onerror="document.title=1">', "$title & <b>ünï</b> <!--")


@pytest.fixture(scope="module", params=ENGINES)
def recorded(request):
    recorder = Recorder()
    with BatchEnv(EnvConfig(engine=request.param), 1) as env:
        fixture = Fixture(Game(MAPS[request.param], 1), (BOTS["blitz"], BOTS["idle"]))
        ((index, result),) = play(env, [fixture], recorder.watch)
    return result, recorder.finish(index, result, NAMES)


@pytest.fixture
def page(recorded, browser, tmp_path):
    write_page(recorded[1], tmp_path / "game.html")
    emulate(browser)
    yield visit(browser, (tmp_path / "game.html").as_uri())
    assert reading_faults(browser) == []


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


def test_short_steps_keep_every_action_but_one_battlefield_a_second():
    recorder = Recorder()
    with BatchEnv(EnvConfig(decision_ticks=10, max_ticks=110), 1) as env:
        ((_, result),) = play(env, [Fixture(Game(MAPS["sim"], 1), (BOTS["blitz"],) * 2)], recorder.watch)
    facts = recorder.finish(0, result, NAMES).facts
    assert (facts["ticks"], len(facts["seats"][0]["actions"])) == ([0, 30, 60, 90, 110], 12)


def test_half_an_hour_of_full_armies_stays_under_5_mb(tmp_path):
    write_page(record(full_armies()), tmp_path / "game.html")
    assert 1e6 < (tmp_path / "game.html").stat().st_size < 5e6


def test_losses_close_in_time_are_one_battle_and_a_scouts_death_is_none():
    losses = [Losses(1, (100, 0), (1, 1)), Losses(50, (300, 0), (2, 2)), Losses(55, (100, 700), (3, 3))]
    assert battles(losses, range(0, 4000, 40)) == [
        {"start": 49, "end": 55, "lost": [400, 700], "place": (3, 3)}
    ]


def test_names_appear_as_text_and_all_can_be_read_on_any_screen(page):
    assert (text(page, "name0"), text(page, "name1")) == NAMES
    assert page.title == " against ".join(NAMES)
    assert f"{NAMES[0]} won" in text(page, "about")
    assert page.find_elements("css selector", "img, h1 b, .back") == []
    assert {"building", "infantry", "ore", "fog"} <= set(texts(page, "#key li"))
    start, later, *_ = texts(page, "#curves figure:first-child .minute")
    assert start == "0:00" < later
    for width, _ in LOOKS:
        for scheme in ("dark", "light"):
            emulate(page, width, scheme)
            assert reading_faults(page) == []


def test_the_slider_moves_the_game_and_each_side_sees_only_through_its_own_fog(page):
    before = pixels_of(page, 0)
    seek(page, 45)
    assert text(page, "clock").startswith("1:12 /")
    assert pixels_of(page, 0) > 5 * before > 0
    seek(page, 10)
    seen = []
    for view in ("both", "0", "1"):
        Select(page.find_element("id", "view")).select_by_value(view)
        seen.append([pixels_of(page, seat) > 0 for seat in range(2)])
    assert seen == [[True, True], [True, False], [False, True]]


def test_a_decision_or_a_battle_in_the_timeline_leads_to_its_moment(page, recorded):
    row = page.find_element("xpath", "//*[@id='events']/button[span='train rifle infantry']")
    row.click()
    assert text(page, "clock").split()[0] == row.text.split()[0] != "0:00"
    press(page, Keys.ARROW_UP)
    assert page.switch_to.active_element != row and text(page, "clock") < row.text
    facts = recorded[1].facts
    assert sum(each["lost"][1] for each in facts["battles"]) == facts["seats"][1]["lost"][-1] > 0
    last = page.find_elements("css selector", ".battle .span")[-1]
    ActionChains(page, 0).move_to_element(last).click().perform()
    step = int(page.find_element("id", "time").get_property("value"))
    assert facts["battles"][-1]["start"] <= step <= facts["battles"][-1]["end"]


def test_it_plays_to_the_end_and_stops(page, recorded):
    seek(page, len(recorded[1].facts["ticks"]) - 10)
    Select(page.find_element("id", "speed")).select_by_value("64")
    page.find_element("id", "play").click()
    WebDriverWait(page, 60, 0.05).until(lambda _: text(page, "play") == "Play")
    now, end = text(page, "clock").split(" / ")
    assert now == end


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_page_is_read_and_plays(browser, version):
    replay = read_page(path := SAMPLES / f"replay-{version}.html")
    assert [seat["name"] for seat in replay.facts["seats"]] == ["bot:rush", "bot:idle"]
    assert len(zlib.decompress(replay.steps)) > len(replay.facts["ticks"])
    visit(browser, path.as_uri()).find_element("id", "play").click()
    WebDriverWait(browser, 60, 0.05).until(lambda _: not text(browser, "clock").startswith("0:00"))


def test_a_damaged_or_newer_page_is_refused(tmp_path):
    write_page(
        Replay({"format": 99, "seats": [{"name": "a", "outcome": "draw"}] * 2}, b""), tmp_path / "new.html"
    )
    (tmp_path / "cut.html").write_bytes((tmp_path / "new.html").read_bytes()[:300])
    for name, message in (("new", "upgrade"), ("cut", "damaged"), ("missing", "cannot read")):
        with pytest.raises(InputError, match=message):
            read_page(tmp_path / f"{name}.html")
    with pytest.raises(InputError, match="older format"):
        write_page(read_page(SAMPLES / "replay-1.html"), tmp_path / "again.html")
