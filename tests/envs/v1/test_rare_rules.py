"""Rules of `v1` and of the simulator that whole games seldom reach."""

import numpy as np
import pytest
from staging_v1 import StageV1

from openra_league.bridge.units import Faction, Kind
from openra_league.envs.v1.actions import Action
from openra_league.envs.v1.budget import MAX_UNITS

SILO = [Kind.MISSILE_SILO, Kind.ADVANCED_POWER, Kind.ADVANCED_POWER]


@pytest.fixture(scope="module")
def stage():
    return StageV1("sim", cash=90_000)


def test_the_missile_waits_for_a_known_building(stage):
    stage.start(stage.buildings(0, SILO, stage.spot("home")))
    assert stage.until(lambda: stage.feature("charge_nuke") == 1, 400)
    assert not stage.legal(Action.NUKE)


def test_the_missile_goes_for_a_lesser_target_to_spare_the_players_own_buildings(stage):
    placed = stage.buildings(0, SILO, stage.spot("home"))
    placed += stage.buildings(1, [Kind.WAR_FACTORY], stage.between(0.35), placed)
    placed += stage.buildings(0, [Kind.RADAR, Kind.RADAR], stage.between(0.35), placed)
    placed += stage.buildings(1, [Kind.RADAR], stage.between(0.75), placed)
    placed += stage.buildings(0, [Kind.SOVIET_BARRACKS], stage.between(0.75), placed)
    stage.start(placed)
    stage.do(Action.NUKE, steps=400)
    assert (stage.feature("enemy_weap"), stage.feature("enemy_dome")) == (1, 1)
    stage.wait(15)
    assert stage.units(Kind.WAR_FACTORY, 1)["health"].tolist() == [100]
    assert not (stage.units(Kind.RADAR, 1)["health"] == 100).any()


@pytest.mark.parametrize(("riflemen", "room"), [(100, True), (MAX_UNITS, False)])
def test_a_full_army_may_neither_grow_nor_wait(stage, riflemen, room):
    base = stage.buildings(0, [Kind.POWER, Kind.SOVIET_BARRACKS], stage.spot("home"))
    stage.start(base + stage.troops(0, [Kind.RIFLE] * riflemen, stage.between(0.3)))
    stage.wait(2)
    assert stage.legal(Action.ATTACK_BASE)
    assert stage.legal(Action.TRAIN_E1) == stage.legal(Action.DEFEND) == room


@pytest.mark.parametrize(("cash", "legal"), [(0, True), (5000, False)])
def test_a_handful_of_troops_may_attack_only_if_no_more_can_be_bought(cash, legal):
    stage = StageV1("sim", cash=cash)
    stage.start(stage.troops(0, [Kind.RIFLE] * 3, stage.between(0.2)))
    stage.wait(2)
    assert stage.legal(Action.ATTACK_BASE) == legal


def test_an_enemy_airfield_is_reason_enough_for_anti_air(stage):
    base = stage.buildings(0, [Kind.ADVANCED_POWER, Kind.REFINERY, Kind.RADAR], stage.spot("home"))
    for enemy in (Kind.POWER, Kind.AIRFIELD):
        stage.start(base + stage.buildings(1, [enemy], stage.spot("home"), base))
        stage.wait(4)
        assert stage.legal(Action.BUILD_ANTI_AIR) == (enemy == Kind.AIRFIELD)


def test_aircraft_skirt_anti_air_on_the_side_where_the_map_has_room():
    stage = StageV1("sim")
    stage.map = stage.env.engine.load_map("generated-47")  # both spawns lie near its upper edge
    home, cover = stage.spot("home"), stage.between(0.5) + np.array((0, 2))
    placed = stage.buildings(0, [Kind.ADVANCED_POWER, Kind.HELIPAD], home)
    placed += stage.buildings(1, [Kind.SAM_SITE] * 3, cover, placed)
    placed += stage.buildings(0, [Kind.RADAR], cover, placed)
    stage.start(placed + stage.troops(0, [Kind.BLACK_HAWK], home + 3), Faction.ALLIES)
    stage.do(Action.STRIKE_PRODUCTION)
    rows = []
    for _ in range(14):
        stage.step()
        rows += stage.units(Kind.BLACK_HAWK)["y"].tolist()
    assert len(rows) == 14 and min(rows) > home[1] - 1 and max(rows) > home[1] + 6
