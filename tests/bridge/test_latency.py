"""Orders that take time to arrive, on both engines."""

import pytest

from openra_league.bridge.engine import Seat
from openra_league.bridge.errors import InputError
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Faction, Kind


@pytest.mark.parametrize("latency", [0, 10, 40, 110])
def test_an_order_takes_effect_that_many_ticks_later_and_only_for_its_seat(table, latency):
    table.start(*table.base(0, Kind.YARD), *table.base(1, Kind.YARD), latency=latency)
    table.step()
    for seat in (0, 1):
        table.order(Verb.PRODUCE, seat=seat, kind=Kind.POWER, count=1)
    table.step()
    assert table.totals("accepted", "executed", "started") == (1, latency < 40, latency < 40)
    table.step(3)
    late, prompt = table.frames["totals"]["spent"] * 180 / 300  # ticks of work
    assert prompt - late == pytest.approx(latency, abs=1)


def test_an_order_that_is_stale_when_it_arrives_is_accepted_but_not_executed(table):
    table.start(*table.base(0, Kind.POWER), latency=100)
    for _ in range(3):
        table.order(Verb.SELL, actor=table.one(Kind.POWER)["id"])
        table.step()
    table.step(4)
    assert table.totals("accepted", "executed", "rejected", "spent") == (3, 1, 0, -150)


@pytest.mark.parametrize("latency", [-1, 251, 2.5])
def test_a_latency_out_of_range_is_refused(latency):
    with pytest.raises(InputError, match="from 0 to 250"):
        Seat(Faction.ALLIES, latency=latency)
