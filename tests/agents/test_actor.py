import json
import pickle
from contextlib import closing
from dataclasses import fields, replace

import numpy as np
import pytest
from networks import opinionated

from openra_league.agents.bots import BOTS
from openra_league.agents.rollouts.actor import Actor, ActorConfig
from openra_league.agents.rollouts.actors import LocalActors
from openra_league.agents.rollouts.rollout import SELF, Opponent, Rollout, RolloutRequest
from openra_league.envs.config import EnvConfig
from openra_league.envs.goals import GOALS
from openra_league.envs.rewards.shaping import Shaping
from openra_league.envs.v0.actions import Action
from openra_league.envs.v0.features import FEATURE_NAMES, UNITS

GAME = 30
"""Steps."""
SHAPING = Shaping(gross_production=1, net_asset_change=2, discount=0.9)
COURSE = ActorConfig(EnvConfig(maps=("generated-1000",), max_ticks=40 * GAME, shaping=SHAPING), seed=(0,))
RUSH = Opponent("bot:rush", BOTS["rush"])


def asked(steps, *opponents, **changes):
    return replace(
        RolloutRequest(steps, opinionated().policy(), opponents, (1.0,) * len(opponents)), **changes
    )


def feature(observations, name):
    return observations[:, FEATURE_NAMES.index(name)] * UNITS[FEATURE_NAMES.index(name)]


def same(first, second):
    return all(
        np.array_equal(getattr(first, each.name), getattr(second, each.name)) for each in fields(Rollout)
    )


def test_the_time_limit_and_the_rollouts_end_truncate_with_the_observation_that_followed():
    rollout = Actor(COURSE, range(2)).collect(asked(GAME + 5, RUSH))
    assert not rollout.terminated.any() and [game.outcome for game in rollout.games] == ["timeout"] * 2
    assert feature(rollout.observation[rollout.truncated], "tick").tolist() == [1160, 160] * 2
    assert feature(rollout.final_observation, "tick").tolist() == [1200, 200] * 2


def test_as_a_draw_the_time_limit_ends_the_return_and_takes_all_shaping_back():
    rollout = Actor(replace(COURSE, timeouts_are_draws=True), range(1)).collect(asked(GAME, RUSH))
    assert np.flatnonzero(rollout.terminated).tolist() == [GAME - 1] and not rollout.truncated.any()
    assert np.abs(rollout.reward).max() > 0.01
    assert rollout.reward @ 0.9 ** np.arange(GAME) == pytest.approx(0, abs=1e-6)


def test_a_win_terminates_and_pays_one_from_either_seat():
    setup = ActorConfig(EnvConfig(maps=("generated-1000",)), seed=(0,))
    plan = asked(400, Opponent("bot:idle", BOTS["idle"]), policy=None, references=(BOTS["rush"],))
    rollout = Actor(setup, range(6)).collect(plan)
    assert len(rollout.games) >= 6 and {game.outcome for game in rollout.games} == {"win"}
    assert np.array_equal(rollout.reward, rollout.terminated) and rollout.reward.sum() == len(rollout.games)


def test_self_play_learns_from_both_seats_each_with_a_goal():
    setup = replace(COURSE, goals=(GOALS["economy"], GOALS["infantry"]))
    rollout = Actor(setup, range(4)).collect(asked(3, Opponent(SELF)))
    assert rollout.env.tolist() == np.repeat(range(4), 6).tolist()
    assert set(feature(rollout.observation, "goal_refineries")) == {2, 4}


@pytest.mark.parametrize(
    ("opponent", "handicaps"),
    [
        (RUSH, {(10, 0), (25, 0), (0, 10), (0, 25)}),
        (Opponent(SELF), {(0, 0)}),
        (Opponent("main-001", opinionated().policy()), {(0, 0)}),
    ],
)
def test_the_learner_takes_a_handicap_against_scripts_alone(opponent, handicaps):
    actor = Actor(replace(COURSE, handicaps=(10, 25)), range(24))
    actor.collect(asked(GAME, opponent))
    games = [actor.env.result(slot) for slot in range(24)]
    assert {tuple(seat.handicap for seat in each.game.seats) for each in games} == handicaps


def test_the_handicap_is_on_the_learners_own_seat():
    def first_plant(handicap):
        plan = asked(GAME, RUSH, policy=None, references=(BOTS["rush"],))
        rollout = Actor(replace(COURSE, handicaps=(handicap,)), range(1)).collect(plan)
        return np.flatnonzero(feature(rollout.observation, "own_powr"))[0]

    assert first_plant(50) > first_plant(0)


def test_guides_are_held_to_the_learners_mask():
    class Dreamer:
        def act(self, batch):
            return np.full(len(batch), Action.TRAIN_4TNK)

    references = (opinionated(seed=1).policy(), BOTS["balanced"], Dreamer())
    rollout = Actor(COURSE, range(2)).collect(asked(GAME, RUSH, references=references))
    assert not (rollout.advice * ~rollout.action_mask[:, None]).any()
    assert rollout.advice.sum(axis=2) == pytest.approx(1) and rollout.advice[:, 2, Action.NOOP].all()


def test_games_under_way_meet_a_live_opponents_newest_weights():
    def second_half(later):
        actor = Actor(COURSE, range(2))
        actor.collect(asked(5, Opponent("main", opinionated().policy(), live=True)))
        actor.collect(asked(20, Opponent("main", opinionated(seed=later).policy(), live=True)))
        return actor.state()

    assert second_half(0) == second_half(0) != second_half(1)


def test_restored_actors_go_on_exactly_with_any_number_of_workers():
    plan = asked(GAME + 12, RUSH, Opponent(SELF), references=(BOTS["tanks"],))
    with closing(LocalActors(COURSE, 5, 1)) as first, closing(LocalActors(COURSE, 5, 3)) as second:
        earlier = first.collect(plan)()
        second.restore(json.loads(json.dumps(first.state())), {each.name: each for each in plan.opponents})
        later = first.collect(plan)()
        assert same(later, second.collect(pickle.loads(pickle.dumps(plan)))()) and not same(later, earlier)


def test_a_failed_game_is_cut_short_and_has_no_score(monkeypatch):
    actor = Actor(COURSE, range(1))
    actor.collect(asked(3, RUSH))
    monkeypatch.setattr(actor.env.engine, "step", lambda active: {0: "crashed"})
    rollout = actor.collect(asked(1, RUSH))
    assert [(game.outcome.score, game.error) for game in rollout.games] == [(None, "crashed")]
    assert rollout.truncated.tolist() == [True] and not rollout.reward.any()
