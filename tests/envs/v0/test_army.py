import pytest

from openra_league.bridge.engine import Placement
from openra_league.bridge.units import Kind
from openra_league.envs.results import Outcome
from openra_league.envs.v0.actions import Action

TANKS = [Kind.HEAVY_TANK] * 6


def test_army_actions_need_an_army(stage):
    stage.start()
    assert not stage.env.action_mask[0, :, Action.ATTACK_BASE :].any()


def test_scouting_reveals_the_enemy_base_with_one_unit(stage):
    stage.start(stage.troops(0, [Kind.RANGER, *TANKS], stage.spot("guard")))
    stage.wait(30)
    assert stage.feature("enemy_fact") == 0
    stage.step(Action.SCOUT)
    assert not stage.legal(Action.SCOUT)
    assert stage.until(lambda: stage.feature("enemy_fact") == 1)
    assert (stage.army_distances(stage.spot("guard")) > 10).sum() == 1


def test_rally_gathers_the_army_ahead_of_the_base(stage):
    stage.start(stage.troops(0, TANKS, stage.spot("guard")))
    stage.step(Action.RALLY)
    assert stage.army_distances(stage.spot("rally")).min() > 3.5
    assert stage.until(lambda: stage.army_distances(stage.spot("rally")).max() < 3.5)


def test_new_units_join_the_standing_stance(stage):
    stage.start(stage.troops(0, [Kind.RIFLE], stage.spot("guard")))
    for action in (Action.RALLY, Action.BUILD_POWER, Action.BUILD_BARRACKS, Action.TRAIN_E1):
        assert stage.until(lambda action=action: stage.legal(action))
        stage.step(action)
    assert stage.until(lambda: (stage.army_distances(stage.spot("rally")) < 4).sum() == 4)


@pytest.mark.parametrize(("stance", "met"), [(Action.NOOP, True), (Action.RETREAT, False)])
def test_defenders_meet_a_raid_behind_the_base(stage, stance, met):
    behind = stage.spot("home") - 0.6 * (stage.spot("guard") - stage.spot("home"))
    stage.start(stage.troops(0, TANKS, stage.spot("rally")) + stage.troops(1, [Kind.LIGHT_TANK], behind))
    stage.step(stance, Action.ATTACK_BASE)
    assert stage.feature("threat") > 0
    assert stage.until(lambda: stage.feature("killed") > 0, steps=30) == met


def test_a_retreat_comes_home(stage):
    stage.start(stage.troops(0, TANKS, stage.spot("guard")))
    stage.step(Action.ATTACK_BASE)
    assert stage.until(lambda: stage.feature("army_position") > 0.6)
    stage.step(Action.RETREAT)
    assert stage.until(lambda: stage.army_distances(stage.spot("guard")).max() < 5)


def test_attack_base_wins_the_game(stage):
    stage.start(stage.troops(0, TANKS, stage.spot("guard")))
    stage.step(Action.ATTACK_BASE)
    assert stage.until(lambda: stage.env.terminated[0], steps=300)
    assert stage.env.result(0).outcomes == (Outcome.WIN, Outcome.LOSS)
    assert stage.env.reward[0].tolist() == [1, -1]


def test_attack_base_hunts_down_a_hidden_building(stage):
    (corner,) = stage.troops(1, [Kind.PILLBOX], (stage.spot("home")[0], stage.spot("enemy")[1] / 2))
    hidden = Placement(1, Kind.POWER, corner.x, corner.y)
    stage.start((*stage.troops(0, TANKS * 2, stage.spot("guard", seat=1)), hidden))
    stage.step(Action.ATTACK_BASE)
    assert stage.until(lambda: stage.env.terminated[0], steps=600)
    assert stage.feature("killed") == 2300


def test_attack_army_goes_after_troops_that_were_seen(stage):
    enemy = stage.troops(1, [Kind.RIFLE] * 3, stage.spot("guard", seat=1))
    stage.start(stage.troops(0, [Kind.RANGER, *TANKS], stage.spot("guard")) + enemy)
    assert not stage.legal(Action.ATTACK_ARMY)
    stage.step(Action.SCOUT)
    assert stage.until(lambda: stage.legal(Action.ATTACK_ARMY))
    stage.step(Action.ATTACK_ARMY)
    assert stage.until(lambda: stage.army_distances(stage.spot("guard", seat=1)).max() < 14)
    assert stage.until(lambda: stage.feature("own_e1", seat=1) == 0)


def test_harassing_kills_harvesters_and_spares_the_base(stage):
    stage.start(stage.troops(0, TANKS, stage.spot("guard")))
    for action in (Action.BUILD_POWER, Action.BUILD_REFINERY):
        assert stage.until(lambda action=action: stage.legal(action, seat=1))
        stage.step(second=action)
    assert stage.until(lambda: stage.feature("own_harv", seat=1) == 1)
    stage.step(Action.HARASS)
    assert stage.until(lambda: stage.feature("own_harv", seat=1) == 0)
    assert stage.feature("own_fact", seat=1) == 1
