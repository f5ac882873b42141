import numpy as np
import pytest

from openra_league.bridge.frame import NO_KIND
from openra_league.bridge.units import BUILDS, NAMES, Faction, Kind
from openra_league.envs.v0.actions import PRODUCT, Action


def make(stage, *actions):
    for action in actions:
        owned = f"own_{NAMES[PRODUCT[stage.frame()['faction'], action]]}"
        assert stage.until(lambda action=action: stage.legal(action)), action
        before = stage.feature(owned)
        stage.step(action)
        assert stage.until(lambda owned=owned, before=before: stage.feature(owned) > before), action


@pytest.mark.parametrize("faction", Faction)
def test_each_faction_reaches_exactly_its_own_build_and_train_actions(stage, faction):
    stage.start(faction=faction)
    make(
        stage,
        Action.BUILD_POWER,
        Action.BUILD_POWER,
        *map(Action, range(Action.BUILD_REFINERY, Action.BUILD_TECH_CENTRE)),
    )
    make(
        stage,
        *[Action.BUILD_ADVANCED_POWER] * 2,
        *map(Action, range(Action.BUILD_TECH_CENTRE, Action.TRAIN_E1)),
    )
    for action in map(Action, range(Action.TRAIN_E1, Action.ATTACK_BASE)):
        assert PRODUCT[faction, action] != NO_KIND
        if BUILDS[faction, PRODUCT[faction, action]]:
            make(stage, action)
        else:
            assert not stage.legal(action)
    totals = stage.frame()["totals"]
    assert (totals["rejected"], totals["cancelled"]) == (0, 0)


def test_an_expansion_earns_ore_from_a_new_field(stage):
    stage.start(stage.troops(0, [Kind.RIFLE], stage.spot("guard")))
    make(stage, Action.BUILD_POWER, Action.BUILD_POWER, Action.BUILD_REFINERY, Action.BUILD_REFINERY)
    make(stage, Action.BUILD_WAR_FACTORY, Action.BUILD_REPAIR_DEPOT, Action.EXPAND)
    assert stage.until(lambda: stage.feature("own_fact") == 2)
    own = stage.own()
    yards = np.stack([own[axis][own["kind"] == Kind.YARD] for axis in "xy"], axis=1)
    new = max(yards, key=lambda yard: np.hypot(*(yard - stage.spot("home"))))
    assert np.hypot(*(new - stage.spot("home"))) > 12

    def near_the_new_yard(kind):
        actors = stage.own()[stage.own()["kind"] == kind]
        return (np.hypot(actors["x"] - new[0], actors["y"] - new[1]) < 12).any()

    def ore_falls_there():
        (x, y), ore = (new // 4).astype(int), stage.frame()["ore"]
        np.maximum(most, ore, out=most)
        return (ore < most)[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4].any()

    make(stage, Action.BUILD_REFINERY)
    assert near_the_new_yard(Kind.REFINERY)
    most, earned = stage.frame()["ore"].copy(), stage.frame()["totals"]["earned"]
    assert stage.until(lambda: ore_falls_there() and near_the_new_yard(Kind.HARVESTER))
    assert stage.until(lambda: stage.frame()["totals"]["earned"] > earned)


def test_a_masked_action_does_nothing_and_is_counted(stage):
    digests = []
    for action in (Action.NOOP, Action.TRAIN_4TNK):
        stage.start(stage.troops(0, [Kind.HEAVY_TANK] * 8, stage.spot("guard", seat=1)))
        stage.step(Action.ATTACK_BASE)
        stage.step(action)
        assert stage.until(lambda: stage.env.terminated[0])
        digests.append((stage.env.result(0).digest, stage.env.result(0).measures[0]["masked_actions"]))
    assert digests == [(digests[0][0], 0), (digests[0][0], 1)]
