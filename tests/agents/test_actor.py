import copy
import json
import pickle
from contextlib import closing
from dataclasses import fields, replace

import numpy as np
import pytest
from networks import V1, network_of, opinionated

from openra_league.agents.algorithms.batches import Batch
from openra_league.agents.algorithms.objectives import log_probabilities
from openra_league.agents.bots import BOTS
from openra_league.agents.player import Player
from openra_league.agents.rollouts.actor import Actor, between_games
from openra_league.agents.rollouts.actors import LocalActors
from openra_league.agents.rollouts.learners_turn import LearnersTurn
from openra_league.agents.rollouts.rollout import SELF, ActorConfig, Lineup, Rollout, RolloutRequest
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.goals import GOALS
from openra_league.envs.rewards.shaping import Shaping
from openra_league.envs.turns import Turn
from openra_league.envs.v1.actions import Action

GAME = 30
"""Steps."""
SHAPING = Shaping(gross_production=1, net_asset_change=2, lead=3, discount=0.9)
SETUP = ActorConfig(EnvConfig(maps=("generated-1000",), max_ticks=40 * GAME, shaping=SHAPING), seed=(0,))
BLITZ = Player.bot("blitz")


def asked(steps, *opponents, live=(), **changes):
    players = {each.name: each for each in opponents if each != SELF}
    lineup = Lineup(players, {getattr(each, "name", each): 1.0 for each in opponents}, frozenset(live))
    return replace(RolloutRequest(steps, opinionated().policy(), lineup), **changes)


def stepped_together(request):
    """The same request, with Policies that Python must ask at each step."""

    def in_python(policy):
        own = copy.copy(policy)
        own.act = policy.act
        return own

    def asked_by_python(player):
        return replace(player, policy=in_python(player.policy))

    players = {name: asked_by_python(each) for name, each in request.lineup.players.items()}
    return replace(
        request,
        policy=request.policy and in_python(request.policy),
        references=tuple(map(asked_by_python, request.references)),
        lineup=replace(request.lineup, players=players),
    )


def even_policy():
    checkpoint = opinionated()
    checkpoint.weights["policy.weight"][:] = 0
    return checkpoint.policy()


def feature(observations, name):
    return V1.feature(observations, name)


def same(first, second):
    return all(
        np.array_equal(getattr(first, each.name), getattr(second, each.name)) for each in fields(Rollout)
    )


def test_the_time_limit_and_the_rollouts_end_truncate_with_the_observation_that_followed():
    rollout = Actor(SETUP, range(2)).collect(asked(GAME + 5, BLITZ))
    assert not rollout.terminated.any() and [game.outcome for game in rollout.games] == ["timeout"] * 2
    assert feature(rollout.observation[rollout.truncated], "tick").tolist() == [1160, 160] * 2
    assert feature(rollout.final_observation, "tick").tolist() == [1200, 200] * 2


def test_as_a_draw_the_time_limit_ends_the_return_and_takes_all_shaping_back():
    rollout = Actor(replace(SETUP, timeouts_are_draws=True), range(1)).collect(asked(GAME, BLITZ))
    assert np.flatnonzero(rollout.terminated).tolist() == [GAME - 1] and not rollout.truncated.any()
    assert np.abs(rollout.reward).max() > 0.01
    assert rollout.reward @ 0.9 ** np.arange(GAME) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("opponent", "seats"), [(BLITZ, 1), (SELF, 2)])
@pytest.mark.parametrize("way", [replace, stepped_together], ids=["alone", "together"])
def test_each_learning_seat_pays_the_cost_of_a_timeout_once_on_its_last_step(opponent, seats, way):
    free, costly = (
        Actor(replace(SETUP, timeouts_are_draws=True, timeout_cost=cost), range(1)).collect(
            way(asked(GAME + 5, opponent))
        )
        for cost in (0, 0.75)
    )
    assert costly.terminated.sum() == seats
    assert free.reward - costly.reward == pytest.approx(0.75 * costly.terminated, abs=1e-6)


def test_a_win_terminates_and_pays_one_from_either_seat():
    setup = ActorConfig(EnvConfig(maps=("generated-1000",)), seed=(0,), timeout_cost=1)
    plan = asked(400, Player.bot("idle"), policy=None, references=(BLITZ,))
    rollout = Actor(setup, range(6)).collect(plan)
    assert len(rollout.games) >= 6 and {game.outcome for game in rollout.games} == {"win"}
    assert np.array_equal(rollout.reward, rollout.terminated) and rollout.reward.sum() == len(rollout.games)


def test_self_play_learns_from_both_seats_each_with_a_goal():
    setup = replace(SETUP, goals=(GOALS["economy"], GOALS["infantry"]))
    rollout = Actor(setup, range(4)).collect(asked(3, SELF))
    assert rollout.env.tolist() == np.repeat(range(4), 6).tolist()
    assert set(feature(rollout.observation, "goal_refineries")) == {2, 4}


@pytest.mark.parametrize(
    ("setup", "opponent", "handicaps"),
    [
        ({"handicaps": (10, 25)}, BLITZ, {(10, 0), (25, 0), (0, 10), (0, 25)}),
        ({"handicaps": (10, 25)}, SELF, {(0, 0)}),
        ({"handicaps": (10, 25)}, Player("main-001", opinionated().policy()), {(0, 0)}),
        ({"self_play_handicaps": (0, 15)}, SELF, {(0, 0), (15, 0), (0, 15)}),
        ({"self_play_handicaps": (0, 15)}, BLITZ, {(0, 0)}),
        ({"self_play_handicaps": (0, 15)}, Player("main-001", opinionated().policy()), {(0, 0)}),
    ],
)
def test_handicaps_hold_against_scripts_alone_and_self_play_ones_against_itself(setup, opponent, handicaps):
    actor = Actor(replace(SETUP, **setup), range(24))
    actor.collect(asked(GAME, opponent))
    games = [actor.env.result(slot) for slot in range(24)]
    assert {tuple(seat.handicap for seat in each.game.seats) for each in games} == handicaps


def test_the_handicap_is_on_the_learners_own_seat():
    def first_plant(handicap):
        plan = asked(GAME, BLITZ, policy=None, references=(BLITZ,))
        rollout = Actor(replace(SETUP, handicaps=(handicap,)), range(1)).collect(plan)
        return np.flatnonzero(feature(rollout.observation, "own_powr"))[0]

    assert first_plant(50) > first_plant(0)


def test_references_are_held_to_the_learners_mask():
    class Dreamer:
        spec = "v1"

        def act(self, batch):
            return np.full(len(batch), Action.TRAIN_4TNK)

    references = (Player("a", opinionated(seed=1).policy()), Player.bot("steady"), Player("b", Dreamer()))
    rollout = Actor(SETUP, range(2)).collect(asked(GAME, BLITZ, references=references))
    assert not (rollout.reference_probabilities * ~rollout.action_mask[:, None]).any()
    assert (
        rollout.reference_probabilities.sum(axis=2) == pytest.approx(1)
        and rollout.reference_probabilities[:, 2, Action.NOOP].all()
    )


def test_games_under_way_meet_a_live_opponents_newest_weights():
    def second_half(later):
        actor = Actor(SETUP, range(2))
        actor.collect(asked(5, Player("main", opinionated().policy()), live={"main"}))
        actor.collect(asked(20, Player("main", opinionated(seed=later).policy()), live={"main"}))
        return actor.state()

    assert second_half(0) == second_half(0) != second_half(1)


@pytest.mark.parametrize("encoder", ["mlp", "gru"])
def test_restored_actors_go_on_exactly_with_any_number_of_workers(encoder):
    network = Player("network", opinionated(encoder).policy())
    plan = asked(
        GAME + 12, BLITZ, SELF, network, references=(Player.bot("armour"), network), policy=network.policy
    )
    with (
        closing(LocalActors(SETUP, range(5), 1)) as first,
        closing(LocalActors(SETUP, range(5), 3)) as second,
    ):
        earlier = first.collect(plan)()
        second.restore(json.loads(json.dumps(first.state())), plan.lineup)
        later = first.collect(plan)()
        assert same(later, second.collect(pickle.loads(pickle.dumps(plan)))()) and not same(later, earlier)


@pytest.mark.parametrize(
    ("setup", "changes"),
    [
        ({"timeouts_are_draws": True, "both_sides": True}, {"shaping_scale": 0.3}),
        ({"handicaps": (0, 50)}, {"policy": None, "noise": 0.1}),
        ({"group": 2}, {"policy": opinionated("gru").policy()}),
    ],
    ids=["mlp", "cloning", "gru in groups"],
)
def test_envs_that_play_alone_give_the_rollout_of_envs_that_step_together(setup, changes, monkeypatch):
    config = SETUP.config.model_copy(update={"max_ticks": 14_000})
    alone = Actor(replace(SETUP, config=config, **setup), range(12))
    monkeypatch.setattr("openra_league.envs.batch.Divisible", type(None))  # as OpenRA is not
    together = Actor(replace(SETUP, config=config, **setup), range(12))
    monkeypatch.setattr(alone.env, "step", None)
    ends, references = set(), (Player.bot("bunker"), Player.network("gru", opinionated("gru", seed=1)))
    for seed in range(2):
        rival = Player.network("rival", opinionated("gru", seed=seed))
        opponents = BLITZ, SELF, Player.bot("random"), Player.bot("rush"), rival
        request = asked(270, *opponents, live=["rival"], references=references, **changes)
        rollout = alone.collect(request)
        assert same(rollout, together.collect(stepped_together(request)))
        ends |= {game.outcome for game in rollout.games}
    assert alone.state() == together.state() and len(ends) > 1


def test_a_users_reward_is_asked_twice_for_a_rollout_and_pays_what_the_env_would_step_by_step():
    class Mine:
        asked = 0

        def potential(self, standing):
            self.asked += 1
            return standing.feature("cash")[:, ::-1] / 1000 + standing.measure("gross_assets") / 500

    rollout = Actor(replace(SETUP, reward=(mine := Mine())), range(1)).collect(asked(GAME + 5, SELF))
    assert mine.asked == 2
    actor, expected = Actor(SETUP, range(1)), []
    actor.collect(asked(1, SELF))
    with BatchEnv(SETUP.config, 1, spec="v1", reward=Mine()) as env:
        env.start(0, actor._arena.game(0))
        for actions in rollout.action.reshape(2, -1).T[:GAME]:
            env.step([actions])
            expected.append(env.reward[0].copy())
    assert np.ptp(expected) > 0.1
    np.testing.assert_allclose(rollout.reward.reshape(2, -1).T[:GAME], expected, atol=1e-5)


def test_lanes_on_several_threads_give_the_rollout_of_one(monkeypatch):
    monkeypatch.setattr("openra_league.agents.rollouts.actor._LANE_SLOTS", 6)
    setup, rival = replace(SETUP, timeouts_are_draws=True), Player.network("rival", opinionated("gru"))
    plan = asked(3 * GAME + 5, BLITZ, SELF, Player.bot("rush"), rival, references=(BLITZ,))
    alone = Actor(setup, range(24))
    with closing(LocalActors(setup, range(24), 4)) as shared:
        assert all(same(alone.collect(plan), shared.collect(plan)()) for _ in range(2))


def test_a_failed_game_is_cut_short_and_has_no_score(monkeypatch):
    monkeypatch.setattr("openra_league.envs.batch.Divisible", type(None))  # as OpenRA is not
    actor = Actor(SETUP, range(1))
    actor.collect(asked(3, BLITZ))
    monkeypatch.setattr(actor.env.engine, "step", lambda active: {0: "crashed"})
    rollout = actor.collect(stepped_together(asked(1, BLITZ)))
    assert [(game.outcome.score, game.error) for game in rollout.games] == [(None, "crashed")]
    assert rollout.truncated.tolist() == [True] and not rollout.reward.any()


def test_a_networks_memory_goes_on_across_rollouts_and_is_zero_when_a_game_starts():
    actor, plan = Actor(SETUP, range(1)), asked(GAME - 10, BLITZ, policy=opinionated("gru").policy())
    assert not actor.collect(plan).memory.any()
    assert actor.collect(plan).memory.any(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("encoder", ["mlp", "gru"])
def test_training_sees_the_probabilities_with_which_the_actions_were_taken(encoder):
    checkpoint, actor = opinionated(encoder), Actor(SETUP, range(3))
    plan = asked(GAME - 7, BLITZ, SELF, policy=checkpoint.policy())
    for rollout in (actor.collect(plan) for _ in range(3)):
        batch = Batch(rollout, network_of(checkpoint))
        probabilities = log_probabilities(batch.outputs()[0], batch.mask)[1].numpy()
        assert probabilities[np.arange(len(rollout)), rollout.action] == pytest.approx(
            rollout.probability, abs=1e-4
        )


def test_a_group_plays_whole_games_from_one_start_against_one_opponent_but_not_alike():
    setup = replace(SETUP, group=3, config=SETUP.config.model_copy(update={"maps": (), "max_ticks": 2400}))
    plan = asked(1, BLITZ, Player.bot("idle"), Player.bot("tycoon"), policy=even_policy())
    actor = Actor(setup, range(12))
    rollout = actor.collect(plan)
    assert np.bincount(rollout.trajectory).tolist() == [60] * 12
    starts = [(actor.env.result(env).game, rollout.games[env].opponent) for env in range(12)]
    assert [starts.index(start) for start in starts] == np.repeat([0, 3, 6, 9], 3).tolist()
    assert len({actor.env.result(env).digest for env in range(12)}) == 12
    with closing(LocalActors(setup, range(12), 5)) as split:
        assert same(rollout, split.collect(plan)())


def test_restoring_gives_up_the_games_under_way():
    actor = Actor(SETUP, range(2))
    actor.collect(asked(5, BLITZ))
    actor.restore(between_games(actor.numbers), Lineup())
    rollout = actor.collect(asked(1, BLITZ))
    assert feature(rollout.observation, "tick").tolist() == [0, 0] and rollout.game.tolist() == [2, 2]


def test_a_teacher_cannot_change_what_the_student_learns_from():
    class Scaling:
        spec = "v1"

        def act(self, batch):
            batch.observation[:] *= 100
            return BOTS["idle"].act(batch)

    first, second = (
        Actor(SETUP, range(2)).collect(asked(5, BLITZ, references=(teacher,)))
        for teacher in (Player("scaling", Scaling()), Player.bot("idle"))
    )
    assert same(first, second)


def test_a_torch_network_is_not_waited_for_in_forced_steps_and_plays_the_same(monkeypatch):
    rival = Player.network("rival", opinionated("attention", 1))
    plan, served = asked(GAME + 9, BLITZ, SELF, rival, policy=opinionated("attention").policy()), []
    setup, serve = replace(SETUP, views=network_of(opinionated("attention")).views), LearnersTurn.serve
    monkeypatch.setattr(LearnersTurn, "serve", lambda turn, rows: (served.extend(rows), serve(turn, rows)))
    passing = Actor(setup, range(6)).collect(plan)
    assert passing.decisions.sum() <= len(served) < 0.9 * len(passing)
    monkeypatch.setattr(Turn, "passes", property(lambda turn: False, lambda turn, value: None), raising=False)
    waiting = Actor(setup, range(6)).collect(plan)
    np.testing.assert_equal((passing.action, passing.observation), (waiting.action, waiting.observation))
    np.testing.assert_allclose(passing.probability, waiting.probability, atol=1e-4)
