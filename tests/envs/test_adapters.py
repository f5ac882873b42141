"""What trainers and wrappers ask of the PettingZoo and Gymnasium envs."""

import copy
import pickle

import numpy as np
import pytest
import supersuit
import tiny_spec
from pettingzoo.test.state_test import state_test

from openra_league.agents.bots import BOTS
from openra_league.bridge.errors import InputError
from openra_league.envs import red_alert_v1
from openra_league.envs.arena import PolicyError
from openra_league.envs.seat_commander import seat_spec
from openra_league.evaluation import Player

TINY = "py:tiny_spec:SPEC"
COPIES = [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]


class Counter:
    """Keeps its state on the object, as a Policy should not."""

    spec, needs_entities, calls = "v1", True, 0

    def act(self, batch):
        assert batch.entities.any()
        self.calls += 1
        return [np.flatnonzero(mask)[self.calls % mask.sum()] for mask in batch.action_mask]


class Gambler(tiny_spec.Driver):
    def observe(self, frame):
        return np.random.default_rng().random(2), super().observe(frame)[1]


def play(env, steps):
    """Random actions from the env's own generator, through as many games as it takes."""
    trace = []
    for _ in range(steps):
        if not env.agents:
            trace.append(env.reset()[1])
        actions = {agent: env.np_random.integers(env.action_space(agent).n) for agent in env.agents}
        _, *rest = env.step(actions)
        trace.append((env.state().tolist(), rest))
    return trace


@pytest.mark.parametrize("duplicate", COPIES)
@pytest.mark.parametrize(
    "settings",
    [
        {"shaping": {"net_asset_change": 1}, "randomisation": 0.2},
        {"policies": {"player_0": tiny_spec.Settler()}, "shuffle_seats": True},
        {"policies": {"player_1": "champion"}, "spec": TINY},
        {"policies": {"player_1": Counter()}, "spec": tiny_spec.SPEC},
    ],
)
def test_a_copy_goes_on_as_the_original_does_and_apart_from_it(duplicate, settings):
    env = red_alert_v1.parallel_env(max_ticks=2000, **settings)
    env.reset(seed=1)
    play(env, 25)
    twin = duplicate(env)
    twins = twin, duplicate(twin)
    expected = play(env, 40)
    assert [play(each, 40) for each in twins] == [expected, expected]


@pytest.mark.parametrize("duplicate", COPIES[1:])
def test_the_gymnasium_and_aec_forms_are_copied_in_mid_game_too(duplicate):
    for env in (red_alert_v1.gym_env(opponent="bot:blitz"), red_alert_v1.env()):
        env.reset(seed=1)
        for _ in range(31):
            env.step(1)
        twin = duplicate(env)
        for each in 30 * (env, twin):
            each.step(4)
        assert np.array_equal(twin.state(), env.state())


def test_a_copy_whose_game_cannot_be_played_again_says_so():
    env = red_alert_v1.parallel_env(spec=seat_spec("dice", 1, tiny_spec.ACTIONS, {"x": 1, "y": 1}, Gambler))
    env.reset(seed=0)
    with pytest.raises(InputError, match="another course"):
        copy.deepcopy(env).state()


@pytest.mark.openra
def test_an_openra_env_is_copied_only_before_its_first_step():
    env = red_alert_v1.parallel_env(engine="openra", policies={"player_1": "openra:normal"})
    env.reset(seed=0)
    assert copy.deepcopy(env).agents == ["player_0"]
    env.step({"player_0": 0})
    with pytest.raises(InputError, match="cannot be copied or pickled in mid-game"):
        copy.deepcopy(env)
    env.close()


@pytest.mark.parametrize("spec", ["v1", TINY])
def test_the_state_is_both_agents_features_wherever_they_sit(spec):
    settings = {"spec": spec, "max_ticks": 200, "shuffle_seats": True}
    state_test(red_alert_v1.env(**settings), env := red_alert_v1.parallel_env(**settings), num_cycles=5)
    for seed in range(4):
        seen, _ = env.reset(seed=seed)
        assert env.state().tolist() == [*seen["player_0"]["observation"], *seen["player_1"]["observation"]]


def test_the_state_holds_an_opponent_of_another_spec():
    env = red_alert_v1.gym_env(opponent=tiny_spec.Settler())
    with pytest.raises(InputError, match="reset"):
        env.state()
    seen, _ = env.reset(seed=0)
    assert env.state() in env.state_space and np.array_equal(env.state()[:-2], seen["observation"])


def test_the_seed_decides_the_skips_of_a_wrapper():
    def ticks(seed):
        env = supersuit.frame_skip_v0(red_alert_v1.parallel_env(numeric_info=True), (2, 4))
        env.reset(seed=seed)
        return [env.step(dict.fromkeys(env.agents, 0))[4]["player_0"]["ticks"] for _ in range(12)]

    assert ticks(1) == ticks(1) != ticks(2)
    assert set(np.diff(ticks(1))) == {80, 120, 160}


@pytest.mark.parametrize("spec", ["v1", TINY])
def test_numeric_info_has_the_same_floats_from_reset_to_the_outcome(spec):
    env = red_alert_v1.gym_env(opponent="bot:blitz", spec=spec, numeric_info=True, observation_key="obs")
    infos, over = [env.reset(seed=1)[1]], False
    while not over:
        seen, _, over, _, info = env.step(0)
        infos.append(info)
    assert seen in env.observation_space and seen.keys() == {"obs", "action_mask"}
    assert {(*info, *map(type, info.values())) for info in infos} == {(*info, *[float] * len(info))}
    assert [info["loss"] for info in infos] == [0] * (len(infos) - 1) + [1]
    assert (info["win"], info["timeout"], info["ticks"] > 0) == (0, 0, True)


def test_an_opponent_is_a_policy_a_player_or_a_name():
    def end(opponent):
        env = red_alert_v1.parallel_env(policies={"player_1": opponent}, max_ticks=2000)
        env.reset(seed=1)
        return play(env, 50)[-1]

    assert end(BOTS["blitz"]) == end(Player.bot("blitz")) == end("bot:blitz") != end("bot:tycoon")


@pytest.mark.parametrize("name", ["normal", "rush", "openra:rush", Player.stock("turtle")])
def test_the_bare_name_of_a_stock_bot_still_means_it(name):
    with pytest.raises(InputError, match="need engine='openra'"):
        red_alert_v1.gym_env(opponent=name)
    assert red_alert_v1.gym_env(opponent=name, engine="openra").action_space.n > 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponent": "steady"}, "did you mean 'bot:steady'"),
        ({"opponent": 3}, "a Policy, a Player or a player's name"),
        ({"opponent": "bot:idle", "stock_bots": {"player_1": "rush"}}, "in both"),
        ({"opponent": "bot:idle", "observation_key": "action_mask"}, "cannot be the key"),
    ],
)
def test_a_bad_opponent_or_key_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        red_alert_v1.gym_env(**settings)


def test_an_opponents_fault_carries_its_name():
    broken = Counter()
    broken.calls = None
    env = red_alert_v1.gym_env(opponent=Player("carol", broken))
    assert "entities" not in env.reset(seed=0)[0]
    with pytest.raises(PolicyError, match="carol"):
        env.step(0)
