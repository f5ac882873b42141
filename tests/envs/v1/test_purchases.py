import numpy as np
import pytest
from staging import ENGINES
from staging_v1 import TANKS, StageV1

from openra_league.bridge.units import BUILDS, POWER, Faction, Kind
from openra_league.envs.v1.actions import BATCH, FIRST_STANCE, PRODUCT, Action

WORKS = [Kind.ADVANCED_POWER, Kind.REFINERY, Kind.WAR_FACTORY, Kind.REPAIR_DEPOT, Kind.SOVIET_BARRACKS]


def purchases(stage):
    return {Action(action) for action in np.flatnonzero(stage.env.action_mask[0, 0, :FIRST_STANCE])[1:]}


def buy(stage, action, faction=Faction.SOVIET):
    kind = PRODUCT[faction, action]
    stage.do(action)
    before = stage.count(kind)
    assert stage.until(lambda: stage.count(kind) >= before + BATCH[action]), action.name


@pytest.mark.parametrize("faction", Faction)
def test_every_building_and_unit_can_be_bought(stage, faction):
    stage.start(stage.buildings(1, [Kind.AIRFIELD], stage.spot("guard")), faction)
    for action in map(Action, (1, Action.BUILD_REFINERY, *range(3, Action.EXPAND_NEAR))):
        kind = PRODUCT[faction, action]
        while stage.count(Kind.POWER) and stage.feature("power_surplus") + POWER[kind] < 0:
            buy(stage, Action.BUILD_ADVANCED_POWER if stage.count(Kind.RADAR) else Action.BUILD_POWER)
        if BUILDS[faction, kind]:
            buy(stage, action, faction)
        else:
            assert not stage.legal(action)
    assert stage.count(Kind.ADVANCED_POWER) > 0


def test_a_far_expansion_lies_beyond_a_near_one(stage):
    reached = []
    for action in (Action.EXPAND_NEAR, Action.EXPAND_FAR):
        stage.start(stage.buildings(0, WORKS, stage.spot("home")))
        stage.do(action)
        assert stage.until(lambda: stage.count(Kind.YARD) == 2)
        reached.append(stage.distances(Kind.YARD, stage.spot("home")).max())
    assert 5 < reached[0] < reached[1] - 5


def test_an_engineer_takes_a_derrick_which_pays(stage):
    stage.start(stage.buildings(0, [Kind.POWER, Kind.SOVIET_BARRACKS], stage.spot("home")))
    free = stage.feature("derricks_free")
    stage.do(Action.CAPTURE_DERRICK)
    assert stage.until(lambda: stage.feature("own_oilb") == 1)
    stage.wait(30)
    assert stage.frame()["totals"]["earned"] >= 300
    assert (stage.count(Kind.ENGINEER), stage.feature("derricks_free")) == (0, free - 1)


def test_a_building_that_is_about_to_fall_can_be_sold(stage):
    base = stage.buildings(0, [Kind.POWER, Kind.POWER], stage.spot("home"))
    outpost = stage.buildings(0, [Kind.RADAR], stage.between(0.5))
    stage.start(base + outpost + stage.troops(1, TANKS[:3], stage.between(0.65)))
    stage.do(Action.ATTACK_BASE, seat=1)
    stage.do(Action.SELL_DAMAGED)
    assert stage.until(lambda: stage.count(Kind.RADAR) == 0, steps=3)
    assert stage.feature("lost") < 1500


@pytest.mark.parametrize("engine", ENGINES)
def test_a_player_with_no_harvester_and_no_money_can_sell_what_earns_nothing(engine):
    stage = StageV1(engine, cash=800)
    stage.start(stage.buildings(0, [Kind.POWER, Kind.RADAR, Kind.SOVIET_BARRACKS], stage.spot("home")))
    stage.wait(3)
    stage.do(Action.SELL_SPARE)
    stage.wait(3)
    assert (stage.count(Kind.RADAR), stage.feature("cash")) == (0, 1550)
    assert not stage.legal(Action.SELL_SPARE)
    stage.env.close()


def test_the_first_refinery_is_saved_for_and_the_queues_never_owe_much():
    stage = StageV1("sim", cash=1800)
    stage.start()
    buy(stage, Action.BUILD_POWER)
    assert purchases(stage) == {Action.BUILD_REFINERY}
    buy(stage, Action.BUILD_REFINERY)
    buy(stage, Action.BUILD_BARRACKS)
    stage.do(Action.BUILD_WAR_FACTORY)
    assert stage.frame()["buildable"][Kind.RIFLE]
    assert purchases(stage) == set()


def test_what_has_no_use_is_not_offered():
    stage = StageV1("sim", cash=9000)
    kinds = [*WORKS, Kind.ADVANCED_POWER, Kind.REFINERY, Kind.RADAR]
    stage.start(stage.buildings(0, kinds, stage.spot("home")))
    stage.wait(3)
    useless = {Action.BUILD_POWER, Action.BUILD_RADAR, Action.BUILD_REPAIR_DEPOT, Action.BUILD_ANTI_AIR}
    assert stage.frame()["buildable"][PRODUCT[Faction.SOVIET, list(useless)]].all()
    assert Action.BUILD_TECH_CENTRE in purchases(stage)
    assert not purchases(stage) & useless
