"""Aircraft and anti-air fire, on both engines."""

import numpy as np
import pytest

from openra_league.bridge.engine import Placement
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import AMMO, Kind, Role

BASES = {
    Kind.LONGBOW: Kind.HELIPAD,
    Kind.BLACK_HAWK: Kind.HELIPAD,
    Kind.MIG: Kind.AIRFIELD,
    Kind.YAK: Kind.AIRFIELD,
}


def gap(actor, x, y):
    return np.hypot(actor["x"] - x, actor["y"] - y)


@pytest.mark.parametrize(("seat", "kind"), [(0, Kind.BLACK_HAWK), (1, Kind.YAK)])
def test_an_aircraft_comes_from_its_own_queue_with_full_ammunition(table, seat, kind):
    table.start(*table.base(seat, Kind.POWER, BASES[kind]))
    table.step()
    assert np.flatnonzero(table.frames[seat]["buildable"]).tolist() == [kind]
    table.order(Verb.PRODUCE, seat=seat, kind=kind, count=1)
    table.step()
    assert table.frames[seat]["queues"][Role.AIRCRAFT]["kind"] == kind
    assert table.until(lambda: len(table.own(kind, seat))) == {Kind.BLACK_HAWK: 22, Kind.YAK: 20}[kind]
    assert table.one(kind, seat)["ammo"] == AMMO[kind]


@pytest.mark.parametrize(("kind", "steps", "near"), [(Kind.BLACK_HAWK, 6, 1), (Kind.MIG, 3, 6)])
def test_a_helicopter_hovers_where_it_was_sent_and_a_plane_circles(table, kind, steps, near):
    table.start(table.beside(0, kind, 0, 0))
    x, y = table.site(24)
    table.order(Verb.MOVE, actor=table.one(kind)["id"], x=x, y=y)
    table.step()
    assert abs(table.until(lambda: table.one(kind)["idle"]) - steps) <= 1
    before = table.one(kind)
    table.step(2)
    assert gap(table.one(kind), x + 0.5, y + 0.5) < near
    assert (gap(table.one(kind), before["x"], before["y"]) > 1) == (kind == Kind.MIG)


@pytest.mark.parametrize(
    ("kind", "health"), [(Kind.LONGBOW, 72), (Kind.BLACK_HAWK, 76), (Kind.MIG, 67), (Kind.YAK, 76)]
)
def test_an_attack_spends_the_ammunition_and_the_aircraft_goes_home_for_more(table, kind, health):
    x, y = table.site(18)
    table.start(
        *table.base(0, BASES[kind]), Placement(1, Kind.WAR_FACTORY, x, y), Placement(0, kind, x - 5, y)
    )
    table.step(2)
    assert table.one(Kind.WAR_FACTORY, 1)["health"] == 100  # it holds its fire until it is told
    table.order(Verb.ATTACK, actor=table.one(kind)["id"], target=table.one(Kind.WAR_FACTORY, 1)["id"])
    table.until(lambda: table.one(kind)["ammo"] == 0)
    table.until(lambda: table.one(kind)["landed"])
    assert abs(int(table.one(Kind.WAR_FACTORY, 1)["health"]) - health) <= 3
    assert gap(table.one(kind), *table.one(BASES[kind])[["x", "y"]].tolist()) < 1
    table.until(lambda: table.one(kind)["idle"])
    assert table.one(kind)["ammo"] == AMMO[kind]


def test_an_attack_move_fires_on_the_way_and_rearming_needs_a_pad_and_a_spent_round(table):
    x, y = table.site(16)
    for pads in ((), (Kind.HELIPAD,)):
        table.start(
            *table.base(0, *pads), Placement(1, Kind.RIFLE, x, y), table.beside(0, Kind.BLACK_HAWK, 0, 0)
        )
        hawk = table.one(Kind.BLACK_HAWK)["id"]
        table.order(Verb.REARM, actor=hawk)
        table.order(Verb.ATTACK_MOVE, actor=hawk, x=x, y=y)
        table.until(lambda: table.totals("killed") == (100,))
        assert 0 < table.one(Kind.BLACK_HAWK)["ammo"] < 24
        table.order(Verb.REARM, actor=hawk)
        table.step(12)
        assert table.totals("rejected") == (2 - len(pads),)
        assert (table.one(Kind.BLACK_HAWK)["ammo"] == 24) == bool(pads)


@pytest.mark.parametrize(
    ("kind", "power", "downed"),
    [
        *((kind, True, True) for kind in (Kind.AA_GUN, Kind.SAM_SITE)),
        *((kind, False, True) for kind in (Kind.ROCKET, Kind.FLAK_TRUCK, Kind.MAMMOTH_TANK)),
        *((kind, False, False) for kind in (Kind.AA_GUN, Kind.RIFLE, Kind.HEAVY_TANK)),
    ],
)
def test_only_anti_air_weapons_with_power_bring_an_aircraft_down(table, kind, power, downed):
    x, y = table.site(20)
    plants = table.base(1, *[Kind.POWER] * power)
    table.start(*plants, Placement(1, kind, x, y), Placement(0, Kind.BLACK_HAWK, x + 3, y))
    table.step(8)
    assert table.totals("lost")[0] in (
        (1500, 1600) if downed else (0,)
    )  # the pilot may bail out, and be shot


def test_an_order_to_attack_needs_a_weapon_that_can_hit(table):
    x, y = table.site(20)
    ours = [Placement(0, kind, x, y + row) for row, kind in enumerate((Kind.MEDIUM_TANK, Kind.LONGBOW))]
    table.start(*ours, Placement(1, Kind.BLACK_HAWK, x + 3, y))
    table.step()
    for each in ours:
        table.order(Verb.ATTACK, actor=table.one(each.kind)["id"], target=table.one(Kind.BLACK_HAWK, 1)["id"])
    table.until(lambda: table.totals("killed") == (1500,))
    assert table.totals("accepted", "rejected") == (1, 1)


def test_helicopters_that_fly_together_waste_few_bursts_on_the_dead(table):
    x, y = table.site(16, side=6)
    soldiers = [Placement(1, Kind.RIFLE, x + n % 6, y + n // 6) for n in range(36)]
    table.start(*[table.beside(0, Kind.BLACK_HAWK, 0, 0)] * 3, *soldiers)
    for craft in table.own(Kind.BLACK_HAWK):
        table.order(Verb.ATTACK_MOVE, actor=craft["id"], x=x + 3, y=y + 3)
    table.until(lambda: table.own(Kind.BLACK_HAWK)["ammo"].sum() <= 2 * AMMO[Kind.BLACK_HAWK])
    bursts = (AMMO[Kind.BLACK_HAWK] - table.own(Kind.BLACK_HAWK)["ammo"]).sum() / 2
    assert 36 - len(table.own(Kind.RIFLE, seat=1)) > 0.6 * bursts
