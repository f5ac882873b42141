"""Stopping, selling, the depot and sieges, on both engines."""

import numpy as np

from openra_league.bridge.engine import Placement
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Kind


def test_a_stopped_unit_stays_where_it_is(table):
    table.start(table.beside(0, Kind.MEDIUM_TANK, 2, 0))
    tank, (x, y) = table.one(Kind.MEDIUM_TANK)["id"], table.map.spawns[1]
    table.order(Verb.MOVE, actor=tank, x=x, y=y)
    table.step(3)
    table.order(Verb.STOP, actor=tank)
    table.step()
    stopped = table.one(Kind.MEDIUM_TANK)
    table.step(3)
    assert stopped["idle"] and table.one(Kind.MEDIUM_TANK) == stopped


def test_selling_brings_half_the_cost_and_a_crew_and_is_no_loss(table):
    table.start(*table.base(0, Kind.RADAR))
    table.order(Verb.SELL, actor=table.one(Kind.MCV)["id"])
    table.order(Verb.SELL, actor=table.one(Kind.RADAR)["id"])
    table.step(2)
    assert not len(table.own(Kind.RADAR)) and len(table.own(Kind.RIFLE))
    assert table.frames[0]["cash"] == 5750 and table.totals("spent", "lost", "rejected") == (-750, 0, 1)


def test_a_depot_mends_a_vehicle_at_a_price(table):
    x, y = table.site(14)
    ambush = Placement(0, Kind.MEDIUM_TANK, x, y), Placement(1, Kind.LIGHT_TANK, x + 3, y)
    table.start(*table.base(0, Kind.REPAIR_DEPOT), *ambush)
    tank = table.one(Kind.MEDIUM_TANK)["id"]
    table.order(Verb.REPAIR_AT_DEPOT, actor=tank)
    table.until(lambda: not len(table.own(Kind.LIGHT_TANK, 1)))
    table.step()
    damage = 100 - int(table.one(Kind.MEDIUM_TANK)["health"])
    table.order(Verb.REPAIR_AT_DEPOT, actor=tank)
    table.step()
    table.until(lambda: table.one(Kind.MEDIUM_TANK)["idle"])
    assert damage > 10 and table.one(Kind.MEDIUM_TANK)["health"] == 100 and table.totals("rejected") == (1,)
    assert 0.7 < table.totals("spent")[0] / (850 * 0.2 * damage / 100) < 1.1


def test_artillery_shells_a_defence_from_beyond_its_range(table):
    x, y = table.site(16)
    table.start(
        Placement(1, Kind.FLAME_TOWER, x, y),
        Placement(0, Kind.BLACK_HAWK, x, y),
        table.beside(0, Kind.ARTILLERY, 2, 0),
    )
    table.step()
    table.order(Verb.ATTACK, actor=table.one(Kind.ARTILLERY)["id"], target=table.enemies()["id"][0])
    table.until(lambda: table.totals("killed") == (600,))
    gun = table.one(Kind.ARTILLERY)
    assert gun["health"] == 100 and np.hypot(gun["x"] - x, gun["y"] - y) > 9
