import numpy as np
import pytest
from staging import Stage

from openra_league.agents.bots import BOTS
from openra_league.bridge.errors import InputError
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Kind
from openra_league.envs.goals import GOALS, Goal, parse_goal
from openra_league.envs.rewards.shaping import COMPONENTS, Shaping
from openra_league.envs.v1.actions import Action

EVERYTHING = dict.fromkeys(COMPONENTS, 1.0)
GOAL = (GOALS["balanced"], None)


def test_discounted_shaping_adds_up_to_nothing_over_a_game():
    stage = Stage("sim", shaping=Shaping(**EVERYTHING, discount=0.99))
    stage.start(policies=(BOTS["blitz"], BOTS["idle"]), goals=GOAL)
    rewards = []
    while stage.env.running[0]:
        stage.step()
        rewards.append(stage.env.reward[0, 0])
    assert np.abs(rewards[:-1]).max() > 0.1
    assert np.dot(rewards, 0.99 ** np.arange(len(rewards))) == pytest.approx(
        0.99 ** (len(rewards) - 1), abs=1e-4
    )


def test_neither_waiting_nor_ordering_and_cancelling_earns_anything(monkeypatch):
    monkeypatch.setattr("openra_league.envs.batch.Divisible", type(None))  # as OpenRA is not
    stage = Stage("sim", shaping=Shaping(**EVERYTHING))
    stage.start(stage.troops(0, [Kind.RIFLE], stage.spot("guard")), goals=GOAL)
    stage.wait(5)
    engine, step = stage.env.engine, stage.env.engine.step

    def cancel_and_step(active):
        orders = engine.orders[0, 0]
        orders["items"][0] = (Verb.CANCEL, Kind.POWER, 1, 0, 0, 0, 0)
        orders["length"] = 1
        return step(active)

    stage.step(Action.BUILD_POWER)
    assert (stage.feature("cash") < 5000, stage.env.reward[0, 0]) == (True, 0)
    monkeypatch.setattr(engine, "step", cancel_and_step)
    stage.step()
    assert (stage.frame()["totals"]["cancelled"], stage.feature("cash"), stage.env.reward[0, 0]) == (
        1,
        5000,
        0,
    )


def test_reward_settings_change_no_measure():
    results = []
    for shaping in (Shaping(), Shaping(**EVERYTHING)):
        stage = Stage("sim", shaping=shaping, max_ticks=8000)
        stage.start(policies=(BOTS["blitz"], BOTS["steady"]))
        stage.until(lambda: False)
        results.append(stage.env.result(0))
    assert results[0] == results[1]
    assert results[0].measures[1]["income"] > 0


def test_goals_are_read_by_name_or_as_a_composition():
    assert parse_goal(" Economy") == GOALS["economy"]
    assert parse_goal("Harvesters = 6; vehicles=10,") == Goal(harvesters=6, vehicles=10)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("ecnomy", "'economy'"),
        ("harvester=2", "'harvesters'"),
        ("infantry=x", "integer"),
        ("a=1=2", "write it like"),
    ],
)
def test_a_bad_goal_is_explained(text, hint):
    with pytest.raises(InputError, match=hint):
        parse_goal(text)


def test_a_potential_that_is_kept_at_the_end_pays_its_last_value():
    stage = Stage("sim", shaping=Shaping(trade=0.5, keep_at_end=True))
    stage.start(policies=(BOTS["blitz"], BOTS["idle"]))
    total = 0
    while stage.env.running[0]:
        stage.step()
        total += stage.env.reward[0, 0]
    assert total == pytest.approx(1 + 0.5 * 2000 / 10_000)  # the win, and one construction yard


def test_what_one_seat_gains_from_its_lead_the_other_loses_and_a_long_game_pays_no_more():
    stage = Stage("sim", shaping=Shaping(lead=0.5, keep_at_end=True))
    stage.start(policies=(BOTS["tycoon"], BOTS["idle"]))
    rewards = []
    while stage.env.running[0]:
        stage.step()
        rewards.append(stage.env.reward[0].copy())
    assert not np.sum(rewards, axis=1).any()
    earned = np.cumsum(rewards, axis=0)[:-1, 0]
    assert 0.3 < earned.max() < 0.5
    assert stage.env.potentials[0, 0, COMPONENTS.index("gross_production")] > 2


def test_a_config_without_a_lead_is_stored_as_earlier_releases_stored_it():
    assert "lead" not in Shaping(trade=1).model_dump()
    assert Shaping.parse(Shaping(lead=2).model_dump()).lead == 2
