"""Build-up lengths from the user's content, and replays for the real client."""

from contextlib import closing

import pytest
from own_maps import as_archive, edited
from stand_in import build_up_frames, watch, write_content
from table import Table

from openra_league.bridge.engine import Rules
from openra_league.bridge.openra.art import read_art
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.openra.install import find_install
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Kind

pytestmark = pytest.mark.openra


def test_a_building_works_once_the_build_up_in_the_users_content_has_played(tmp_path, monkeypatch):
    def ticks_until_it_can_be_sold(edition):
        monkeypatch.setenv("OPENRA_SUPPORT_DIR", str(write_content(tmp_path / str(edition), edition)))
        with closing(OpenRAEngine(Rules(decision_ticks=1), 1)) as engine:
            table = Table(engine, "singles")
            table.start(*table.base(0, Kind.YARD))
            table.step(2)
            table.order(Verb.PRODUCE, kind=Kind.POWER, count=1)
            table.until(lambda: table.frames[0]["queues"][0]["ready"], steps=300)
            table.order(Verb.PLACE, kind=Kind.POWER, x=table.home[0], y=table.home[1])
            table.step()
            while table.totals("accepted") == (2,):
                table.order(Verb.SELL, actor=table.one(Kind.POWER)["id"])
                table.step()
            return table.totals("rejected")[0], engine.build

    (first, one_build), (second, other_build) = map(ticks_until_it_can_be_sold, (0, 1))
    assert first - second == build_up_frames("powrmake.shp", 0) - build_up_frames("powrmake.shp", 1) != 0
    assert one_build != other_build


def test_content_that_is_damaged_or_partial_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENRA_SUPPORT_DIR", str(write_content(tmp_path, without="powrmake.shp")))
    assert "lacks 1 of the build-ups, such as powrmake.shp" in read_art(find_install()).problem
    (tmp_path / "Content/ra/v2/conquer.mix").write_bytes(b"cut short")
    assert "content is not in" in read_art(find_install()).problem


@pytest.mark.parametrize(
    ("a", "b", "title", "options", "one_of"),
    [
        ("openra:rush", "bot:rush", "My Arena", ("--handicap", 80), {"e1"}),
        ("bot:air", "bot:turtle", "Ore Lord", ("--faction", "allies"), {"mh60"}),
        ("bot:air", "openra:normal", "Singles", ("--faction", "soviet"), {"yak"}),
        ("openra:turtle", "bot:raider", "Warwind", ("--handicap", 80), {"e6"}),
        ("openra:rush", "champion:v1", "Desert Rats", ("--handicap", 50), {"harv"}),
    ],
)
def test_a_matchs_replays_play_to_the_same_winner_on_the_same_tick(
    command, user, workplace, a, b, title, options, one_of
):
    as_archive(user / "maps/ra/release-20250330/arena.oramap", edited(stock="ore-lord.oramap"))
    options = *options, "--engine", "openra", "--map", title, "--games", 2, "--workers", 1
    games = command("match", a, b, *options, "--replays", "out", "--json").json["results"]
    actors = set()
    for game, seen in zip(games, watch(user, *sorted(workplace.glob("out/*.orarep"))), strict=True):
        winner = game["seat"] ^ (game["outcome"] == "loss")
        assert game["outcome"] in ("win", "loss") and seen["defeat"] == game["ticks"] + 1
        for players in (seen["players"], seen["browser"]["players"]):
            assert (players[winner]["state"], players[1 - winner]["state"]) == ("Won", "Lost")
            for seat, name in ((game["seat"], a), (1 - game["seat"], b)):
                assert name.rpartition(":")[2] in players[seat]["name"].lower()
        assert (seen["browser"]["map"], seen["browser"]["version"]) == (title, "release-20250330")
        assert seen["browser"]["seconds"] == pytest.approx(game["ticks"] / 25, abs=1.1)
        actors |= set(seen["actors"])
    assert actors & one_of


def test_without_content_a_match_goes_on_and_says_that_it_writes_no_orarep(command, workplace):
    options = "--engine", "openra", "--games", 2, "--workers", 1, "--max-ticks", 200
    run = command("match", "bot:idle", "bot:idle", *options, "--replays", "out")
    assert run.status == 0 and "no .orarep is written" in run.err
    assert {path.suffix for path in (workplace / "out").iterdir()} == {".html"}
