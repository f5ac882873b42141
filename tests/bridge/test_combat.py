"""Explosions, veterans and rockets, on both engines."""

from openra_league.bridge.engine import Placement
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import COST, Kind


def test_a_v2_goes_up_with_full_force_only_while_it_is_loaded(table):
    def harm(fired):
        x, y = table.site(20, side=7)
        tanks = [Placement(1, Kind.HEAVY_TANK, x + 3, y + row) for row in range(4)]
        ours = [Placement(0, Kind.V2, x + 1, y + 1), Placement(0, Kind.ENGINEER, x, y + 1)]
        table.start(*ours, *tanks[:1], Placement(1, Kind.POWER, x + 5, y + 4))
        if fired:
            table.order(Verb.ATTACK, actor=table.one(Kind.V2)["id"], target=table.one(Kind.POWER, 1)["id"])
        table.order(
            Verb.ATTACK, seat=1, actor=table.one(Kind.HEAVY_TANK, 1)["id"], target=table.one(Kind.V2)["id"]
        )
        table.until(lambda: not len(table.own(Kind.V2)))
        return table.totals("lost")[0] - COST[Kind.V2]

    assert (harm(fired=False), harm(fired=True)) == (COST[Kind.ENGINEER], 0)


def test_a_v2_aims_at_a_point_and_misses_what_drives_on(table):
    def health(moving):
        x, y = table.site(22, side=7)
        eye, tank = Placement(0, Kind.BLACK_HAWK, x, y), Placement(1, Kind.MCV, x + 6, y + 6)
        table.start(Placement(0, Kind.V2, x, y), eye, tank)
        target = table.own(Kind.MCV, 1)[table.own(Kind.MCV, 1)["x"] == x + 6.5]["id"][0]
        if moving:
            table.order(Verb.MOVE, seat=1, actor=target, x=x, y=y + 6)
        table.order(Verb.ATTACK, actor=table.one(Kind.V2)["id"], target=target)
        table.step(4)
        return table.own(Kind.MCV, 1)["health"].min()

    assert health(moving=False) < 60 and health(moving=True) > 85


def test_only_an_elite_soldier_heals(table):
    def healing(victims):
        x, y = table.site(20)
        prey = [Placement(1, Kind.ENGINEER, x + 2, y + row) for row in range(victims)]
        table.start(Placement(0, Kind.RIFLE, x, y + 1), Placement(1, Kind.LIGHT_TANK, x + 3, y + 1), *prey)
        table.until(lambda: table.one(Kind.RIFLE)["health"] < 100)
        tank = table.one(Kind.LIGHT_TANK, 1)["id"]
        table.order(Verb.MOVE, seat=1, actor=tank, x=table.map.spawns[1][0], y=table.map.spawns[1][1])
        for victim in table.own(Kind.ENGINEER, 1)["id"]:
            table.order(Verb.ATTACK, actor=table.one(Kind.RIFLE)["id"], target=victim)
            table.step(2)
        before = table.one(Kind.RIFLE)["health"]
        table.step(15)
        assert table.totals("killed") == (victims * COST[Kind.ENGINEER],)
        return table.one(Kind.RIFLE)["health"] > before

    assert healing(4) and not healing(3)


def test_those_whom_a_grenadier_takes_with_him_count_for_his_killer(table):
    x, y = table.site(20, side=7)
    kinds = Kind.GRENADIER, Kind.ENGINEER, Kind.GRENADIER, Kind.ENGINEER, Kind.ENGINEER
    crowd = [Placement(1, kind, x + 4, y + 1) for kind in kinds]
    table.start(Placement(0, Kind.HEAVY_TANK, x, y + 1), *crowd)
    for target in table.own(Kind.GRENADIER, 1)["id"]:
        table.order(Verb.ATTACK, actor=table.one(Kind.HEAVY_TANK)["id"], target=target)
        table.until(lambda target=target: target not in table.own(Kind.GRENADIER, 1)["id"])
    assert table.totals("killed") == table.totals("lost", seat=1) == (COST[list(kinds)].sum(),)
