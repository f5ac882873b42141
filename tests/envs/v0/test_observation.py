import numpy as np

from openra_league.agents.bots import BOTS
from openra_league.bridge.units import Kind
from openra_league.envs.entities import ENTITY_FEATURES
from openra_league.envs.goals import Goal
from openra_league.envs.v0.actions import Action


def views(stage, enemy, steps):
    """All that seat 0 is shown while it builds up at home."""
    stage.start(policies=(BOTS["turtle"], BOTS[enemy]))
    shown = []
    for _ in range(steps):
        stage.step()
        env = stage.env
        shown.append(
            np.concatenate(
                [part[0, 0].ravel() for part in (env.observation, env.action_mask, env.entities, env.random)]
            )
        )
    return np.array(shown), stage.frame(1)["own_count"]


def test_what_happens_under_fog_leaves_the_observation_unchanged(stage):
    (quiet, few), (busy, many) = (views(stage, enemy, steps=25) for enemy in ("idle", "rush"))
    assert many > few
    assert np.array_equal(quiet, busy)


def test_both_seats_see_the_start_alike(stage):
    stage.start()
    stage.wait(5)
    for name in ("cash", "own_fact", "army_position", "band_buildings_0", "enemy_fact", "time_left"):
        assert abs(stage.feature(name) - stage.feature(name, seat=1)) < 0.05, name
    assert stage.feature("band_buildings_0") == 2000


def test_an_enemy_that_leaves_view_is_remembered_and_is_no_kill(stage):
    stage.start(stage.troops(1, [Kind.RANGER], stage.spot("home") + np.array([0, 3])))
    assert stage.feature("enemy_army_visible") == 500
    stage.step(second=Action.RETREAT)
    assert stage.until(lambda: stage.feature("enemy_army_visible") == 0)
    assert stage.feature("killed") == 0
    assert stage.feature("enemy_army_estimate") > 400


def test_entities_list_own_actors_then_enemies_then_nothing(stage):
    stage.start(stage.troops(1, [Kind.RANGER], stage.spot("home") + np.array([0, 3])))
    stage.step()
    rows = dict(zip(ENTITY_FEATURES, stage.env.entities[0, 0].T, strict=True))
    assert rows["kind"][1] == Kind.RANGER + 1
    assert rows["enemy"][:2].tolist() == [0, 1]
    assert not stage.env.entities[0, 0, 2:].any()


def test_a_goal_is_observed_and_counts_finished_actors_only(stage):
    stage.start(goals=(Goal(refineries=2), None))
    for action in (Action.BUILD_POWER, Action.BUILD_REFINERY):
        assert stage.until(lambda action=action: stage.legal(action))
        stage.step(action)
    assert (stage.feature("goal_refineries"), stage.feature("goal_refineries", seat=1)) == (2, 0)
    assert (stage.feature("queued_proc"), stage.feature("goal_completion")) == (1, 0)
    assert stage.until(lambda: stage.feature("goal_completion") == 0.5)
