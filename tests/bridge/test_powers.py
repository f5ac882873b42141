"""The support powers, on both engines."""

import numpy as np

from openra_league.bridge.engine import Placement
from openra_league.bridge.frame import BLOCK
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import CHARGE_TICKS, Kind, SupportPower


def charge(table, power, seat=0):
    table.until(lambda: table.frames[seat]["powers"][power]["ready"], steps=400)
    return table.frames[seat]["tick"]


def in_view(frame, x, y):
    return bool(frame["visible"][y // BLOCK] >> x // BLOCK & 1)


def test_a_spy_plane_shows_its_target_for_a_while_and_leaves(table):
    table.start(*table.base(1, Kind.AIRFIELD), *table.base(0, Kind.POWER))
    frame, (x, y) = table.frames[1], table.home
    table.order(Verb.USE_POWER, seat=1, kind=SupportPower.SPY_PLANE, x=x, y=y)
    assert charge(table, SupportPower.SPY_PLANE, 1) == 3760 and table.totals("rejected", seat=1) == (1,)
    assert frame["powers"]["held"].tolist() == [True, True, False, False]
    assert not table.frames[0]["enemy_powers"]["held"].any() and not in_view(frame, x, y)
    table.order(Verb.USE_POWER, seat=1, kind=SupportPower.SPY_PLANE, x=x, y=y)
    table.step()
    assert len(table.own(Kind.SPY_PLANE, 1)) == 1
    assert 3709 <= frame["powers"][SupportPower.SPY_PLANE]["remaining"] <= 3711
    table.until(lambda: in_view(frame, x, y))
    assert sorted(table.enemies(1)["kind"]) == [Kind.POWER, Kind.MCV]
    assert table.until(lambda: not in_view(frame, x, y)) in (3, 4)
    assert table.enemies(1)[["kind", "remembered"]].tolist() == [(Kind.POWER, True)]
    table.until(lambda: not len(table.own(Kind.SPY_PLANE, 1)))
    assert table.totals("lost", seat=1) == (0,)


def test_paratroopers_land_at_the_target(table):
    table.start(*table.base(1, Kind.AIRFIELD))
    x, y = table.site(25, side=9)
    assert charge(table, SupportPower.PARATROOPERS, 1) == 7520
    table.order(Verb.USE_POWER, seat=1, kind=SupportPower.PARATROOPERS, x=x + 4, y=y + 4)
    table.step()
    table.order(Verb.MOVE, seat=1, actor=table.one(Kind.PARADROP_PLANE, 1)["id"], x=x, y=y)
    table.until(lambda: not len(table.own(Kind.PARADROP_PLANE, 1)))
    table.step(3)
    rifles, rockets = table.own(Kind.PARATROOPER, 1), table.own(Kind.ROCKET_PARATROOPER, 1)
    assert (len(rifles), len(rockets), *table.totals("rejected", seat=1)) == (3, 2, 1)
    assert all(np.hypot(each["x"] - x - 4.5, each["y"] - y - 4.5) < 5 for each in (*rifles, *rockets))


def test_gps_launches_by_itself_and_shows_dots_while_there_is_a_radar(table):
    ours = table.base(0, Kind.ALLIED_TECH, Kind.RADAR, Kind.ADVANCED_POWER, Kind.POWER)
    table.start(*ours, *table.base(1, Kind.POWER))
    frame, (x, y) = table.frames[0], table.map.spawns[1]
    table.step(2)
    assert 11918 <= table.frames[1]["enemy_powers"][SupportPower.GPS]["remaining"] <= 11922
    assert not frame["dots"].any()
    assert charge(table, SupportPower.GPS) == 12400
    assert frame["dots"].sum(axis=(1, 2)).tolist() == [1, 1] and frame["dots"][0, y // BLOCK, x // BLOCK]
    assert frame["enemy_count"] == 0
    table.order(Verb.USE_POWER, kind=SupportPower.GPS, x=x, y=y)
    table.order(Verb.SELL, actor=table.one(Kind.RADAR)["id"])
    table.step(3)
    assert table.totals("rejected") == (1,)
    assert not frame["dots"].any() and not frame["powers"][SupportPower.GPS]["ready"]


def test_a_nuclear_missile_wrecks_what_is_near_whoever_owns_it(table):
    x, y = table.site(40, side=6)
    near = Placement(1, Kind.POWER, x, y), Placement(0, Kind.ENGINEER, x + 5, y + 5)
    table.start(*table.base(0, Kind.MISSILE_SILO, Kind.ADVANCED_POWER), *near)
    assert (
        charge(table, SupportPower.NUKE) == 13520
        and table.frames[1]["enemy_powers"][SupportPower.NUKE]["ready"]
    )
    table.order(Verb.USE_POWER, kind=SupportPower.NUKE, x=x + 1, y=y + 1)
    assert table.until(lambda: table.totals("lost", seat=1) == (300,)) == 11
    assert table.totals("lost") == (400,)


def test_a_silo_does_not_charge_on_low_power_and_a_player_may_have_only_one(table):
    table.start(*table.base(0, Kind.ALLIED_TECH))
    table.deploy()
    table.order(Verb.PRODUCE, kind=Kind.MISSILE_SILO, count=1)
    table.step()
    table.order(Verb.PRODUCE, kind=Kind.MISSILE_SILO, count=1)
    table.step()
    assert table.frames[0]["queues"]["length"].tolist() == [0, 1, 0, 0, 0]
    table.start(*table.base(0, Kind.ALLIED_TECH, Kind.MISSILE_SILO))
    table.deploy()
    table.step(5)
    assert not table.frames[0]["buildable"][Kind.MISSILE_SILO]
    assert table.frames[0]["powers"][SupportPower.NUKE]["remaining"] >= CHARGE_TICKS[SupportPower.NUKE] - 2
