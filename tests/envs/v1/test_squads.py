import numpy as np
import pytest
from staging_v1 import TANKS

from openra_league.bridge.units import COST, Faction, Kind
from openra_league.envs.results import Outcome
from openra_league.envs.v1.actions import ARMY_STANCES, Action

TARGETS = {
    Action.ATTACK_PRODUCTION: Kind.SOVIET_BARRACKS,
    Action.ATTACK_ECONOMY: Kind.REFINERY,
    Action.ATTACK_POWER: Kind.POWER,
}


def outposts(stage):
    """One of each of TARGETS, apart from each other, and a radar from which seat 0 sees them all."""
    placed = stage.buildings(0, [Kind.RADAR], stage.between(0.5))
    placed += stage.buildings(1, TARGETS.values(), stage.between(0.5), placed)
    return placed + stage.buildings(0, [Kind.POWER], stage.spot("home"))


def first_hurt(stage):
    def hurt():
        return {kind for kind in TARGETS.values() if stage.units(kind, 1)["health"].sum() < 40}

    assert stage.until(hurt)
    return hurt()


def test_a_stance_stands_for_400_ticks_and_may_then_be_renewed(stage):
    stage.start(stage.troops(0, TANKS, stage.spot("guard")))
    for _ in range(2):
        ordered = stage.feature("tick")
        stage.step(Action.RALLY)
        assert stage.until(lambda: any(map(stage.legal, ARMY_STANCES)))
        assert stage.feature("tick") - ordered == 400
    assert stage.army_distances(stage.spot("rally")).max() < 4


def test_an_attack_that_meets_nobody_is_not_called_off_and_hunts_down_the_last_building(stage):
    hidden = stage.buildings(1, [Kind.POWER], (stage.spot("home")[0], stage.spot("enemy")[1] / 2))
    stage.start(stage.troops(0, TANKS * 2, stage.spot("guard", seat=1)) + hidden)
    stage.do(Action.ATTACK_BASE)
    stage.wait(12)
    assert not any(map(stage.legal, (Action.DEFEND, Action.RALLY, Action.RETREAT)))
    assert stage.until(lambda: stage.env.terminated[0], steps=600)
    assert stage.env.result(0).outcomes[0] == Outcome.WIN


@pytest.mark.parametrize("action", TARGETS)
def test_an_attack_goes_for_what_it_names(stage, action):
    stage.start(outposts(stage) + stage.troops(0, TANKS[:3], stage.spot("guard")))
    stage.do(action)
    assert first_hurt(stage) == {TARGETS[action]}


def test_attack_army_goes_after_troops_that_a_scout_saw(stage):
    enemy = stage.troops(1, [Kind.RIFLE] * 3, stage.spot("guard", seat=1))
    stage.start(stage.troops(0, [Kind.RANGER, *TANKS], stage.spot("guard")) + enemy)
    assert not stage.legal(Action.ATTACK_ARMY)
    stage.do(Action.SCOUT_BASE)
    stage.do(Action.ATTACK_ARMY)
    assert stage.until(lambda: stage.count(Kind.RIFLE, 1) == 0)


def test_a_retreat_comes_home_and_defenders_meet_a_raid(stage):
    ours, theirs = stage.between(0.5), stage.between(0.5) + np.array([5, 0])
    stage.start(stage.troops(0, TANKS, ours) + stage.troops(1, [Kind.MAMMOTH_TANK], theirs))
    stage.do(Action.RETREAT)
    assert stage.until(lambda: stage.army_distances(stage.spot("guard")).max() < 5)
    assert stage.feature("killed") == 0
    stage.do(Action.DEFEND)
    stage.do(Action.ATTACK_BASE, seat=1)
    assert stage.until(lambda: stage.feature("killed") == 2000)


@pytest.mark.parametrize("gun", [Kind.ARTILLERY, Kind.V2])
def test_a_siege_destroys_a_tower_from_outside_its_range(stage, gun):
    placed = stage.buildings(1, [Kind.FLAME_TOWER], stage.between(0.6))
    placed += stage.buildings(0, [Kind.RADAR], stage.between(0.6), placed)
    placed += stage.buildings(0, [Kind.POWER], stage.spot("home"))
    stage.start(placed + stage.troops(0, [gun] * 3 + [Kind.RIFLE] * 8, stage.spot("guard")))
    stage.do(Action.SIEGE)
    assert stage.until(lambda: stage.count(Kind.FLAME_TOWER, 1) == 0)
    assert stage.units(Kind.RIFLE)["health"].tolist() == [100] * 8
    assert stage.feature("squad_position_army") > 0.25


def test_a_siege_sends_someone_to_see_that_a_tower_under_fog_has_fallen(stage):
    placed = stage.buildings(1, [Kind.FLAME_TOWER], stage.between(0.6))
    placed += stage.troops(0, [Kind.BLACK_HAWK], stage.between(0.6))
    stage.start(placed + stage.troops(0, [Kind.ARTILLERY] * 3 + [Kind.RIFLE] * 8, stage.spot("guard")))
    stage.do(Action.SIEGE)
    assert stage.until(lambda: stage.count(Kind.FLAME_TOWER, 1) == 0)
    assert stage.feature("enemy_defences") > 0
    assert stage.until(lambda: stage.feature("enemy_defences") == 0, steps=20)


@pytest.mark.parametrize(
    ("action", "victim"), [(Action.RAID_ECONOMY, Kind.HARVESTER), (Action.RAID_POWER, Kind.POWER)]
)
def test_fast_units_raid_while_the_army_stays_at_home_and_are_recalled(stage, action, victim):
    stage.start(outposts(stage) + stage.troops(0, [Kind.LIGHT_TANK] * 5 + TANKS, stage.spot("guard")))
    stage.do(action)
    assert stage.feature("squad_value_raiders") == 3500
    assert stage.until(lambda: stage.count(victim, 1) > 0)
    assert stage.until(lambda: stage.count(victim, 1) == 0)
    assert stage.distances(Kind.HEAVY_TANK, stage.spot("guard")).max() < 6
    stage.do(Action.RECALL_RAIDERS)
    assert stage.until(lambda: stage.army_distances(stage.spot("guard")).max() < 6)


def test_a_guard_stays_at_home_until_it_is_released(stage):
    stage.start(stage.troops(0, [Kind.ROCKET] * 4 + TANKS[:3], stage.spot("guard")))
    stage.do(Action.ATTACK_BASE)
    stage.do(Action.POST_GUARD)
    assert stage.until(lambda: stage.feature("squad_position_army") > 0.5)
    assert stage.distances(Kind.ROCKET, stage.spot("guard")).max() < 5
    stage.do(Action.RELEASE_GUARD)
    assert stage.until(lambda: stage.distances(Kind.ROCKET, stage.spot("guard")).min() > 10)


def test_wounded_vehicles_go_back_to_the_depot(stage):
    placed = stage.buildings(0, [Kind.POWER, Kind.REPAIR_DEPOT], stage.spot("home"))
    placed += stage.buildings(1, [Kind.TURRET], stage.between(0.55))
    stage.start(placed + stage.troops(0, TANKS[:2], stage.spot("rally")))
    stage.do(Action.ATTACK_BASE)
    stage.do(Action.REPAIR_VEHICLES)
    assert stage.feature("mending") == 1
    assert stage.until(lambda: stage.feature("mending") == 0)
    assert stage.count(Kind.HEAVY_TANK) == 2
    assert stage.units(Kind.HEAVY_TANK)["health"].min() > 50


@pytest.mark.parametrize(
    ("action", "victims"),
    [
        (Action.STRIKE_PRODUCTION, [Kind.SOVIET_BARRACKS]),
        (Action.STRIKE_ECONOMY, [Kind.HARVESTER, Kind.REFINERY]),
        (Action.STRIKE_POWER, [Kind.POWER]),
        (Action.STRIKE_ARMY, [Kind.RIFLE]),
    ],
)
@pytest.mark.parametrize("faction", Faction)
def test_aircraft_strike_what_they_are_sent_for_and_rearm(stage, faction, action, victims):
    pad, aircraft = ((Kind.HELIPAD, Kind.LONGBOW), (Kind.AIRFIELD, Kind.MIG))[faction]
    placed = outposts(stage) if action != Action.STRIKE_ARMY else ()
    placed += stage.buildings(0, [pad] * 2, stage.spot("home"), placed)
    placed += stage.troops(1, [Kind.RIFLE], stage.spot("guard", seat=1))
    stage.start(placed + stage.troops(0, [aircraft] * 2, stage.spot("home")), faction)
    stage.wait(3)
    stage.do(action)
    assert stage.until(lambda: stage.feature("killed") > 0)
    assert stage.feature("killed") in COST[victims]
    stage.do(Action.AIR_DEFEND)
    assert stage.feature("ammo") < 1
    assert stage.until(lambda: stage.feature("ammo") == 1)


def test_aircraft_defend_the_base_and_keep_away_from_anti_air(stage):
    placed = stage.troops(0, [Kind.BLACK_HAWK] * 2, stage.spot("home"))
    placed += stage.troops(1, [Kind.RIFLE], stage.spot("guard"))
    placed += stage.buildings(1, [Kind.POWER, Kind.SAM_SITE, Kind.SAM_SITE], stage.between(0.6))
    stage.start(placed, Faction.ALLIES)
    assert stage.until(lambda: stage.feature("killed") == 100, steps=15)
    stage.do(Action.STRIKE_POWER)
    assert stage.until(lambda: stage.feature("enemy_sam") > 1)
    stage.step()
    health = int(stage.units(Kind.POWER, 1)["health"][0])  # they may have fired before they saw both sites
    assert not stage.until(lambda: stage.units(Kind.POWER, 1)["health"].sum() < health, steps=40)
    assert stage.count(Kind.BLACK_HAWK) > 0
