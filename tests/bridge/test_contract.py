"""What every Engine must do. Each test runs on the simulator and on OpenRA."""

import numpy as np
import pytest

from openra_league.bridge.engine import Game, Placement
from openra_league.bridge.errors import InputError
from openra_league.bridge.frame import NO_KIND
from openra_league.bridge.maps import Terrain
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import COST, Kind


def test_a_game_begins_with_an_mcv_cash_and_fog(table):
    table.start()
    for seat, (frame, (x, y)) in enumerate(zip(table.frames, table.map.spawns, strict=True)):
        assert frame[["tick", "cash", "own_count", "enemy_count", "faction"]].tolist() == (
            0,
            5000,
            1,
            0,
            seat,
        )
        assert frame["own"][0][["kind", "x", "y", "health"]].tolist() == (Kind.MCV, x + 0.5, y + 0.5, 100)
        assert 0 < frame["explored_count"] == frame["explored"].sum() < 12
        assert not frame["buildable"].any()


def test_a_step_takes_the_orders_and_an_inactive_slot_waits(table):
    table.start()
    assert table.engine.step(np.zeros(1, bool)) == {} and table.frames[0]["tick"] == 0
    table.order(Verb.MOVE, actor=table.own(Kind.MCV)["id"][0], x=table.home[0] + 2, y=table.home[1])
    table.step()
    assert table.frames[0]["tick"] == 40 and not table.engine.orders["length"].any()
    table.until(lambda: table.own(Kind.MCV)["idle"][0])
    assert table.own(Kind.MCV)["x"][0] == table.home[0] + 2.5


def test_a_queue_pays_as_it_goes_and_a_finished_item_is_no_cancellation(table):
    table.start()
    table.deploy()
    table.order(Verb.PRODUCE, kind=Kind.POWER, count=1)
    table.step(2)
    frame = table.frames[0]
    assert 4700 < frame["cash"] < 4900 and frame["cash"] - frame["queues"][0]["unpaid"] == 4700
    table.until(lambda: frame["queues"][0]["ready"])
    table.order(Verb.PLACE, kind=Kind.POWER, x=table.home[0], y=table.home[1])
    table.step(2)
    assert (frame["cash"], frame["power_supply"], frame["queues"][0]["kind"]) == (4700, 100, NO_KIND)
    assert table.totals("started", "completed", "placed", "cancelled", "produced") == (1, 1, 1, 0, 300)
    assert frame["buildable"][Kind.ALLIED_BARRACKS] and not frame["buildable"][Kind.SOVIET_BARRACKS]


def test_cancelling_refunds_all(table):
    table.start()
    table.deploy()
    table.order(Verb.PRODUCE, kind=Kind.POWER, count=1)
    table.step(2)
    table.order(Verb.CANCEL, kind=Kind.POWER)
    table.step()
    assert table.frames[0]["cash"] == 5000 and table.totals("cancelled", "completed", "spent") == (1, 0, 0)


def test_invalid_orders_are_counted_and_change_nothing(table):
    table.start(table.beside(0, Kind.RIFLE, 3, 0))
    rifle, theirs = table.own(Kind.RIFLE)["id"][0], table.own(Kind.MCV, seat=1)["id"][0]
    before = table.frames[0]["own"][:2].copy()
    table.order(Verb.PRODUCE, kind=Kind.MEDIUM_TANK, count=1)
    table.order(Verb.PRODUCE, kind=200, count=1)
    table.order(Verb.CANCEL, kind=Kind.POWER)
    table.order(Verb.PLACE, kind=Kind.POWER, x=5, y=5)
    table.order(Verb.MOVE, actor=theirs, x=5, y=5)
    table.order(Verb.MOVE, actor=rifle, x=-1, y=500)
    table.order(Verb.HARVEST, actor=rifle, x=5, y=5)
    table.order(Verb.ATTACK, actor=rifle, target=theirs)  # under fog
    table.order(99, actor=rifle)
    table.step(2)
    assert table.totals("accepted", "rejected") == (0, 9)
    assert np.array_equal(table.frames[0]["own"][:2][["x", "y"]], before[["x", "y"]])


def test_low_power_slows_production_threefold_and_a_handicap_slows_it_too(table):
    steps = []
    for extra, handicap in (((), 0), ((table.beside(0, Kind.RADAR, 3, -1),), 0), ((), 50)):
        table.start(*extra, handicap=handicap)
        table.deploy()
        steps.append(table.finish(Kind.POWER))
    assert steps == [5, 14, 7]


def test_a_refinery_brings_a_harvester_that_earns_what_the_field_loses(table):
    table.start()
    table.deploy()
    table.build(Kind.POWER)
    table.build(Kind.REFINERY)
    frame = table.frames[0]
    assert len(table.own(Kind.HARVESTER)) == 1
    y, x = min(np.argwhere(table.map.ore), key=lambda cell: np.hypot(*(cell[::-1] - table.home)))
    table.order(Verb.HARVEST, actor=table.own(Kind.HARVESTER)["id"][0], x=x, y=y)
    most = frame["ore"].copy()
    while frame["totals"]["earned"] < 500 and frame["tick"] < 6000:
        most = np.maximum(most, frame["ore"])
        table.step()
    assert (frame["ore"] < most).any() and frame["totals"]["earned"] >= 500
    assert frame["cash"] == 5000 + frame["totals"]["earned"] - frame["totals"]["spent"]


def test_a_kill_is_counted_on_both_sides_and_the_last_mcv_ends_the_game(table):
    table.start(*(table.beside(1, Kind.HEAVY_TANK, 3, dy) for dy in (-1, 0, 1)))
    table.until(lambda: table.frames[0]["lost"])
    assert table.frames[["won", "lost"]].tolist() == [(False, True), (True, False)]
    assert table.totals("lost") == table.totals("killed", seat=1) == (COST[Kind.MCV],)


def test_a_building_is_remembered_under_fog_and_a_unit_is_not(table):
    plant, harvester = table.beside(1, Kind.POWER, 2, 0), table.beside(1, Kind.MCV, 2, -2)
    table.start(plant, harvester)
    table.step()
    assert (
        sorted(table.enemies()["kind"]) == [Kind.POWER, Kind.MCV] and not table.enemies()["remembered"].any()
    )
    y, x = np.nonzero(table.map.terrain == Terrain.CLEAR)
    away = np.abs(np.hypot(x - plant.x, y - plant.y) - 12).argmin()
    table.order(Verb.MOVE, actor=table.own(Kind.MCV)["id"][0], x=x[away], y=y[away])
    table.step(15)
    assert table.enemies()[["kind", "remembered"]].tolist() == [(Kind.POWER, True)]
    assert table.totals("killed") == (0,)


def test_a_damaged_building_is_repaired_at_a_price(table):
    table.start(table.beside(0, Kind.POWER, 2, 2), table.beside(1, Kind.ROCKET, 6, 3))
    rocket, plant = table.own(Kind.ROCKET, seat=1)["id"][0], table.own(Kind.POWER)["id"][0]
    table.step()
    table.order(Verb.ATTACK, seat=1, actor=rocket, target=plant)
    table.until(lambda: table.own(Kind.POWER)["health"][0] < 80)
    table.order(Verb.MOVE, seat=1, actor=rocket, x=table.map.spawns[1][0], y=table.map.spawns[1][1])
    table.order(Verb.REPAIR, actor=plant)
    table.until(lambda: table.own(Kind.POWER)["health"][0] == 100)
    assert 4950 < table.frames[0]["cash"] < 5000


def test_a_seed_fixes_the_game(table):
    def course(seed):
        armies = [
            table.beside(seat, Kind.GRENADIER, 3 * seat + 2, dy) for seat in (0, 1) for dy in range(-2, 3)
        ]
        table.start(*armies, seed=seed)
        table.step(4)
        return [table.own(Kind.GRENADIER, seat)["health"].tolist() for seat in (0, 1)]

    assert course(1) == course(1) != course(2)


def test_an_unknown_map_or_a_bad_handicap_is_refused(table):
    with pytest.raises(InputError, match="generated-x"):
        table.engine.start(0, Game("generated-x", 0))
    with pytest.raises(InputError, match="multiple of 5"):
        table.start(handicap=7)


def test_a_column_of_soldiers_and_tanks_is_not_held_up_by_its_own_numbers(table):
    x, y = table.site(8, side=6)
    cells = [(x + n % 6, y + n // 6) for n in range(36)]
    tanks = [Placement(0, Kind.MEDIUM_TANK, *cell) for cell in cells[::2]]
    table.start(*tanks, *(Placement(0, Kind.RIFLE, *cell) for cell in 4 * cells[1::2]))
    column, row = table.site(50)
    for unit in table.frames[0]["own"][1:91]:
        table.order(Verb.ATTACK_MOVE, actor=unit["id"], x=column, y=row)
    table.step(6)
    before = table.own(Kind.MEDIUM_TANK).copy()
    table.step(12)
    after = table.own(Kind.MEDIUM_TANK)
    assert np.hypot(after["x"] - before["x"], after["y"] - before["y"]).mean() / 12 > 1.4  # alone, 2.8
