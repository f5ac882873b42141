import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils.wrappers import TerminateIllegalWrapper
from staging import ENGINES

from openra_league.agents.bots import BOTS
from openra_league.bridge.errors import InputError
from openra_league.envs import red_alert_v0, red_alert_v1
from openra_league.envs.render import SEAT_COLOURS
from openra_league.envs.v1.actions import ACTIONS, Action


@pytest.fixture(params=[red_alert_v0, red_alert_v1], ids=["v0", "v1"])
def red_alert(request):
    return request.param


def random_actions(env, observations, rng):
    return {agent: rng.choice(np.flatnonzero(observations[agent]["action_mask"])) for agent in env.agents}


def play_out(env, seed):
    """The last step of a game of random actions."""
    step, rng = env.reset(seed=seed), np.random.default_rng(seed)
    while env.agents:
        step = env.step(random_actions(env, step[0], rng))
    return step


@pytest.mark.parametrize("engine", ENGINES)
def test_pettingzoo_api(red_alert, engine):
    env = red_alert.parallel_env(engine=engine, max_ticks=4000, entities=True)
    parallel_api_test(env, num_cycles=150)
    env.close()


@pytest.mark.parametrize("engine", ENGINES)
def test_pettingzoo_seeding(red_alert, engine):
    parallel_seed_test(lambda: red_alert.parallel_env(engine=engine, max_ticks=4000))


@pytest.mark.filterwarnings("ignore:Observation (is not|space for)")  # it prefers a Box to a Dict with a mask
def test_aec_api(red_alert):
    api_test(pettingzoo.make("aec", red_alert.ID, max_ticks=2000), num_cycles=60)


@pytest.mark.parametrize(
    ("engine", "opponent"),
    [("sim", BOTS["blitz"]), pytest.param("openra", "openra:rush", marks=pytest.mark.openra)],
)
def test_gymnasium_api(red_alert, engine, opponent):
    with gymnasium.make(red_alert.ID, opponent=opponent, engine=engine) as env:
        check_env(env.unwrapped, skip_render_check=engine == "openra")
        assert {env.reset(seed=seed)[1]["seat"] for seed in range(6)} == {0, 1}
        terminated = truncated = False
        while not (terminated or truncated):
            _, reward, terminated, truncated, info = env.step(Action.NOOP)
    assert (reward, terminated, info["outcome"], info["engine"]) == (-1, True, "loss", engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_envs_work_side_by_side_and_after_others_were_closed(red_alert, engine):
    envs = [pettingzoo.make("parallel", red_alert.ID, engine=engine, max_ticks=2000) for _ in range(3)]
    steps = [env.reset(seed=5) for env in envs[:2]]
    rngs = [np.random.default_rng(5) for _ in steps]
    while envs[0].agents:
        steps = [
            env.step(random_actions(env, step[0], rng))
            for env, step, rng in zip(envs, steps, rngs, strict=False)
        ]
    envs[0].close()
    envs[1].close()
    steps += [play_out(envs[2], 5), play_out(envs[2], 6)]
    envs[2].close()
    digests = [step[4]["player_0"]["digest"] for step in steps]
    assert digests[0] == digests[1] == digests[2] != digests[3]


def test_the_time_limit_truncates_without_reward(red_alert):
    _, rewards, terminations, truncations, infos = play_out(red_alert.parallel_env(max_ticks=400), 0)
    assert (rewards["player_0"], terminations["player_0"], truncations["player_0"]) == (0, False, True)
    assert (infos["player_1"]["outcome"], infos["player_1"]["ticks"]) == ("timeout", 400)


def test_unseeded_copies_play_different_games(red_alert):
    env = red_alert.parallel_env()
    env.reset(seed=0)
    assert len({pickle.loads(pickle.dumps(env)).reset()[1]["player_0"]["seed"] for _ in range(3)}) == 3


def test_unseeded_copies_of_the_gymnasium_form_play_different_games():
    env = red_alert_v1.gym_env(opponent="bot:raider")
    env.reset(seed=0)
    assert len({pickle.loads(pickle.dumps(env)).reset()[1]["seed"] for _ in range(3)}) == 3


def test_a_flat_env_gives_the_features_alone_and_the_mask_in_info():
    envs = [red_alert_v1.gym_env(opponent="bot:raider", flat=flat) for flat in (False, True)]
    steps, masks = [env.reset(seed=0) for env in envs], set()
    for _ in range(10):
        (parts, *_), (flat, *_, info) = steps
        assert flat in envs[1].observation_space and np.array_equal(flat, parts["observation"])
        assert (
            info["action_mask"].tolist() == parts["action_mask"].tolist() == envs[1].action_masks().tolist()
        )
        masks.add(info["action_mask"].tobytes())
        steps = [env.step(1) for env in envs]
    assert len(masks) > 1


def test_the_aec_form_plays_the_parallel_forms_game():
    settings = {"max_ticks": 2000, "shaping": {"gross_production": 1}}
    turns, env, rng = (
        red_alert_v1.env(**settings),
        red_alert_v1.parallel_env(**settings),
        np.random.default_rng(0),
    )
    turns.reset(seed=3)
    seen, total = env.reset(seed=3)[0], 0
    while env.agents:
        actions = random_actions(env, seen, rng)
        seen, rewards, _, _, infos = env.step(actions)
        for agent, action in actions.items():
            assert turns.agent_selection == agent
            turns.step(action)
        assert (turns.rewards, turns.infos, turns.last()[1]) == (rewards, infos, rewards["player_0"])
        total += rewards["player_0"]
    assert total > 0


def test_pettingzoos_wrapper_ends_the_game_on_a_masked_action():
    env = TerminateIllegalWrapper(red_alert_v1.env(), -1)
    env.reset(seed=0)
    env.step(ACTIONS - 1)
    rewards = {}
    for agent in env.agent_iter():
        rewards[agent] = env.last()[1]
        env.step(None)
    assert rewards == {"player_0": -1, "player_1": 0}


def test_a_masked_action_is_flagged(red_alert):
    env = red_alert.parallel_env()
    env.reset(seed=0)
    infos = env.step({"player_0": Action.TRAIN_4TNK, "player_1": Action.NOOP})[4]
    assert [info["masked"] for info in infos.values()] == [True, False]


@pytest.mark.parametrize("action", [ACTIONS, -1, 1.5, None, "noop", True, np.False_, 2**70, np.array([1])])
def test_an_action_outside_the_space_is_an_error(red_alert, action):
    env = red_alert.parallel_env()
    env.reset(seed=0)
    with pytest.raises(InputError, match="outside the action space"):
        env.step({"player_0": action, "player_1": 0})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_tick": 5}, "did you mean 'max_ticks'"),
        ({"max_ticks": 80, "max_cycles": 2}, "not both"),
        ({"max_cycles": 10**6}, "less than or equal to 10000000"),
        ({"engine": "simm"}, "did you mean 'sim'"),
        ({"shaping": {"trde": 1}}, "did you mean 'trade'"),
        ({"handicaps": {"player_0": 7}}, "multiple of 5"),
        ({"stock_bots": {"player_1": "normal"}}, "need engine='openra'"),
        ({"policies": dict.fromkeys(("player_0", "player_1"), BOTS["idle"])}, "only one of the two seats"),
    ],
)
def test_a_bad_setting_is_named(red_alert, settings, message):
    with pytest.raises(InputError, match=message):
        red_alert.parallel_env(**settings)


@pytest.mark.openra
@pytest.mark.parametrize(("bot", "agent"), [("player_0", "player_1"), ("player_1", "player_0")])
def test_either_seat_may_be_a_stock_bot(red_alert, bot, agent):
    env = red_alert.parallel_env(engine="openra", stock_bots={bot: "rush"}, fog=False)
    assert list(env.reset(seed=1)[0]) == [agent]
    while env.agents:
        rewards = env.step({agent: Action.NOOP})[1]
    env.close()
    assert rewards == {agent: -1}


@pytest.mark.parametrize("engine", ENGINES)
def test_the_picture_shows_both_sides_growing(red_alert, engine):
    env = red_alert.parallel_env(engine=engine, render_mode="rgb_array", max_ticks=2000)
    env.reset(seed=0)
    before = env.render()
    play_out(env, 0)
    after = env.render()
    env.close()
    assert (after.shape, after.dtype) == ((512, 512, 3), np.uint8)
    for colour in SEAT_COLOURS:
        assert 0 < (before == colour).all(axis=2).sum() < (after == colour).all(axis=2).sum()


def test_each_module_plays_its_own_spec_by_every_route(red_alert):
    name = red_alert.__name__.rpartition(".")[2]
    for env in (red_alert.env(), pettingzoo.make("parallel", red_alert.ID)):
        assert env.metadata["name"] == name
    actions = {"red_alert_v0": 34, "red_alert_v1": ACTIONS}[name]
    for env in (red_alert.gym_env(opponent=BOTS["idle"]), gymnasium.make(red_alert.ID, opponent=BOTS["air"])):
        assert env.action_space.n == actions
    assert red_alert.vector_env(games=2, opponents="self").action_space.nvec.tolist() == [actions] * 4
    assert red_alert.batch_env(slots=3).action_mask.shape == (3, 2, actions)
