"""Oil derricks, on both engines."""

import numpy as np
import pytest
from table import Table

from openra_league.bridge.engine import Placement
from openra_league.bridge.frame import Holder
from openra_league.bridge.maps import Terrain
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Kind


@pytest.fixture
def table(table):
    """OpenRA's usual map for tests has none."""
    return table if table.map.derricks else Table(table.engine, "warwind")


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
