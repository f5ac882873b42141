"""What lies under fog moves neither a Frame nor the outcome of an order, on both engines."""

import numpy as np

from openra_league.bridge.engine import Placement
from openra_league.bridge.frame import BLOCK
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import COST, Kind


def ore_cell(table, cells):
    """The cell of ore that lies nearest to that many cells from home."""
    y, x = np.nonzero(table.map.ore)
    best = np.abs(np.hypot(x - table.home[0], y - table.home[1]) - cells).argmin()
    return int(x[best]), int(y[best])


def test_ore_is_known_only_once_it_is_explored(table):
    x, y = ore_cell(table, 30)
    table.start(table.beside(0, Kind.BLACK_HAWK, 0, 0))
    ore = table.frames[0]["ore"]
    assert ore[y // BLOCK, x // BLOCK] == 0
    table.order(Verb.MOVE, actor=table.one(Kind.BLACK_HAWK)["id"], x=x, y=y)
    table.until(lambda: ore[y // BLOCK, x // BLOCK] > 0)


def test_a_site_is_chosen_without_regard_to_an_unseen_building(table):
    def site(*hidden):
        table.start(Placement(0, Kind.POWER, x, y), *hidden)
        table.deploy()
        table.finish(Kind.POWER)
        assert not len(table.enemies())
        table.order(Verb.PLACE, kind=Kind.POWER, x=x + 1, y=y + 6)
        table.step(2)
        return max(table.own(Kind.POWER), key=lambda plant: plant["id"])[["x", "y"]].tolist()

    x, y = table.site(11, side=8)
    chosen = site()
    assert site(Placement(1, Kind.AA_GUN, int(chosen[0]) + 1, int(chosen[1]) + 2)) == chosen


def test_a_v2_fires_at_a_remembered_building_and_the_kill_under_fog_is_not_counted(table):
    x, y = table.site(24)
    guns = [table.beside(0, Kind.V2, 2, dy) for dy in (-1, 1)]
    table.start(Placement(1, Kind.POWER, x, y), Placement(0, Kind.BLACK_HAWK, x, y), *guns)
    table.step()
    table.order(Verb.MOVE, actor=table.one(Kind.BLACK_HAWK)["id"], x=table.home[0], y=table.home[1])
    table.until(lambda: table.enemies()["remembered"].all())
    for gun in table.own(Kind.V2):
        table.order(Verb.ATTACK, actor=gun["id"], target=table.enemies()["id"][0])
    table.until(lambda: table.totals("lost", seat=1) == (COST[Kind.POWER],))
    assert table.totals("killed") == (0,) and table.enemies()["remembered"].tolist() == [True]
    before = table.own(Kind.V2)
    table.step(10)
    assert np.array_equal(table.own(Kind.V2), before) and not before["idle"].any()  # they do not know either
