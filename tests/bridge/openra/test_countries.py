"""The five countries, and what GPS shows. Maps' rules and scripts stage the cases on the real game."""

from contextlib import closing

import pytest
from own_maps import as_archive, edited, scripted
from table import Table

from openra_league.bridge.engine import Game, Rules, Seat
from openra_league.bridge.frame import Holder
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import BUILDS, COST, Faction, Kind, Role, SupportPower

pytestmark = pytest.mark.openra
STAGE = """
WorldLoaded = function()
    Us, Them = Player.GetPlayer("Multi0"), Player.GetPlayer("Multi1")
    Put = function(name, owner, near, x, y)
        return Actor.Create(name, true, { Owner = owner, Location = near.HomeLocation + CVec.New(x, y) })
    end
    %s
end
"""
COUNTRIES = dict.fromkeys(("england", "france", "germany"), Faction.ALLIES)
COUNTRIES |= dict.fromkeys(("russia", "ukraine"), Faction.SOVIET)


@pytest.fixture(scope="module")
def engine():
    with closing(OpenRAEngine(Rules(cash=60_000), 1)) as engine:
        yield engine


def playing(engine, folder, country, *kinds):
    """A match gives each side one country, so the map's rules turn that one into the country wanted."""
    side = COUNTRIES[country]
    usual = ("england", "russia")[side]
    rules = f"\nRules:\n\tWorld:\n\t\tFaction@{usual}:\n\t\t\tRandomFactionMembers: {country}\n"
    table = Table(engine, str(as_archive(folder / "a.oramap", edited(change=lambda text: text + rules))))
    engine.start(0, Game(table.map.name, 0, (Seat(side), Seat(side)), tuple(table.base(0, *kinds))))
    return table


@pytest.mark.parametrize("country", COUNTRIES)
def test_every_country_can_build_the_whole_roster_of_its_side(engine, tmp_path, country):
    side = COUNTRIES[country]
    barracks, tech, air, defence = (
        (Kind.ALLIED_BARRACKS, Kind.ALLIED_TECH, Kind.HELIPAD, Kind.PILLBOX),
        (Kind.SOVIET_BARRACKS, Kind.SOVIET_TECH, Kind.AIRFIELD, Kind.FLAME_TOWER),
    )[side]
    common = Kind.YARD, Kind.ADVANCED_POWER, Kind.REFINERY, Kind.WAR_FACTORY, Kind.RADAR, Kind.REPAIR_DEPOT
    table = playing(engine, tmp_path, country, *common, barracks, tech, air, defence)
    table.step()
    assert table.frames[0]["buildable"].astype(bool).tolist() == BUILDS[side].tolist()


def test_ukraine_builds_its_own_airfield_and_has_its_planes_and_powers(engine, tmp_path):
    table = playing(engine, tmp_path, "ukraine", Kind.YARD, Kind.ADVANCED_POWER, Kind.RADAR)
    frame = table.frames[0]
    table.step()
    table.finish(Kind.AIRFIELD)
    assert frame["queued"][Kind.AIRFIELD] == 1 and frame["queues"][Role.BUILDING]["kind"] == Kind.AIRFIELD
    table.order(Verb.PLACE, kind=Kind.AIRFIELD, x=table.home[0], y=table.home[1])
    table.step(2)
    assert table.one(Kind.AIRFIELD)["value"] == COST[Kind.AIRFIELD] and engine.census(0)["afld.ukraine"] == 1
    assert frame["powers"]["held"][[SupportPower.SPY_PLANE, SupportPower.PARATROOPERS]].all()
    table.order(Verb.PRODUCE, kind=Kind.YAK, count=1)
    table.until(lambda: len(table.own(Kind.YAK)))


def staged(engine, folder, script, rules="", stock="singles.oramap"):
    table = Table(engine, str(as_archive(folder / "a.oramap", scripted(STAGE % script, rules, stock=stock))))
    table.start()
    return table


def test_a_fake_looks_to_the_enemy_like_the_real_building_in_view_and_under_fog(engine, tmp_path):
    fakes = "fpwr tenf syrf spef weaf domf fixf fapw atef pdof mslf facf"
    real = "powr tent syrd spen weap dome fix apwr atek pdox mslo fact"
    script = """
    local x = 0
    for name in string.gmatch("%s", "%%S+") do
        x = x + 4
        Put(name, Them, Us, 10 + x, 0)
        Trigger.AfterDelay(60, Put("camera", Us, Us, 10 + x, 0).Destroy)
    end
    """
    shown = {}
    for names in (real, fakes):
        table, shown[names] = staged(engine, tmp_path, script % names), []
        for remembered in (False, True):
            table.step()
            assert table.enemies()["remembered"].tolist() == [remembered] * 12
            shown[names].append(table.enemies().tolist())
    assert shown[fakes] == shown[real]
    assert len(table.own(Kind.OTHER_BUILDING, seat=1)) == 12


GPS = """
Put("atek", Us, Us, 3, 0)
Put("apwr", Us, Us, -4, 0)
Put("apwr", Us, Us, -4, 4)
Dome = Put("dome", Us, Us, 3, 4)
"""
QUICK_GPS = "\tATEK:\n\t\tGpsPower:\n\t\t\tChargeInterval: 100\n"


def has_gps(table):
    return table.frames[0]["powers"][SupportPower.GPS]["ready"]


def test_what_gps_showed_of_a_known_building_is_remembered_once_gps_is_lost(engine, tmp_path):
    script = """
    local barracks, sold = Put("barr", Them, Them, -25, 0), Put("powr", Them, Them, -28, 0)
    Trigger.AfterDelay(50, Put("camera", Us, Them, -25, 0).Destroy)
    Trigger.AfterDelay(100, function() barracks.Health = barracks.MaxHealth / 2 sold.Sell() end)
    Trigger.AfterDelay(800, Dome.Destroy)
    """
    table = staged(engine, tmp_path, GPS + script, QUICK_GPS)
    table.step(5)
    assert table.enemies()["health"].tolist() == [100, 100]
    table.until(lambda: has_gps(table))
    table.until(lambda: not has_gps(table))
    assert table.enemies()[["kind", "health", "remembered"]].tolist() == [(Kind.SOVIET_BARRACKS, 50, True)]


def test_gps_shows_who_holds_a_derrick(engine, tmp_path):
    script = """
    Trigger.AfterDelay(100, function()
        Utils.Do(Player.GetPlayer("Neutral").GetActorsByType("oilb"), function(each) each.Owner = Them end)
    end)
    """
    table = staged(engine, tmp_path, GPS + script, QUICK_GPS, "warwind.oramap")
    holders = table.frames[0]["derricks"]["holder"][:2]
    table.step(5)
    assert holders.tolist() == [Holder.NEUTRAL] * 2
    table.until(lambda: has_gps(table))
    table.step()
    assert holders.tolist() == [Holder.ENEMY] * 2


def test_a_gap_generator_hides_what_is_near_it_from_gps(engine, tmp_path):
    script = """
    Put("e1", Them, Them, -25, 0)
    Trigger.AfterDelay(800, function() Put("mgg", Them, Them, 2, 0) end)
    """
    table = staged(engine, tmp_path, GPS + script, QUICK_GPS)
    table.step(19)
    assert table.frames[0]["dots"].sum() == 2
    table.step(3)
    assert table.frames[0]["dots"].sum() == 1
