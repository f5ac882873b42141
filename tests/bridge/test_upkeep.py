"""Stopping, selling, the depot, sieges and oil derricks, on both engines."""

import numpy as np

from openra_league.bridge.engine import Placement
from openra_league.bridge.frame import Holder
from openra_league.bridge.maps import Terrain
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


def beside_derrick(table, seat, kind, number):
    """Three cells from the first derrick, on the `number`th such cell."""
    y, x = np.nonzero(table.map.terrain == Terrain.CLEAR)
    left, top = table.map.derricks[0]
    cell = np.argsort(np.abs(np.hypot(x - left - 0.5, y - top - 0.5) - 3), kind="stable")[number]
    return Placement(seat, kind, int(x[cell]), int(y[cell]))


def holders(table):
    return table.frames["derricks"]["holder"][:, 0].tolist()


def test_an_engineer_takes_a_derrick_that_pays_and_the_enemy_learns_it_only_by_looking(table):
    table.start(beside_derrick(table, 0, Kind.ENGINEER, 0))
    frame, engineer = table.frames[0], table.one(Kind.ENGINEER)["id"]
    assert frame["derricks"][["x", "y"]][: frame["derrick_count"]].tolist() == [
        (left + 1, top + 1) for left, top in table.map.derricks
    ]
    table.order(Verb.CAPTURE, actor=table.one(Kind.MCV)["id"], target=0)
    table.order(Verb.CAPTURE, actor=engineer, target=len(table.map.derricks))
    table.order(Verb.CAPTURE, actor=engineer, target=0)
    assert table.until(lambda: len(table.own(Kind.OIL_DERRICK))) in (6, 7, 8)
    assert holders(table) == [Holder.OWN, Holder.NEUTRAL] and not len(table.own(Kind.ENGINEER))
    table.order(Verb.SELL, actor=table.one(Kind.OIL_DERRICK)["id"])
    table.step(22)
    assert table.totals("earned", "lost", "rejected") == (300, 0, 3) and frame["cash"] == 5300


def test_a_derrick_can_be_taken_from_the_enemy_or_destroyed(table):
    table.start(
        *(beside_derrick(table, seat, Kind.ENGINEER, seat) for seat in (0, 1)),
        table.beside(0, Kind.MAMMOTH_TANK, 2, 0),
    )
    for seat in (0, 1):
        table.order(Verb.CAPTURE, seat=seat, actor=table.one(Kind.ENGINEER, seat)["id"], target=0)
        table.until(lambda seat=seat: len(table.own(Kind.OIL_DERRICK, seat)))
        assert holders(table)[seat] == Holder.OWN and holders(table)[1 - seat] == Holder.ENEMY
    x, y = table.map.derricks[0]
    table.order(Verb.ATTACK_MOVE, actor=table.one(Kind.MAMMOTH_TANK)["id"], x=x, y=y)
    table.until(lambda: not len(table.own(Kind.OIL_DERRICK, 1)))
    table.step()
    assert holders(table) == [Holder.DESTROYED] * 2
