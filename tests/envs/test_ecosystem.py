"""The tests and wrappers that PettingZoo, Gymnasium, SuperSuit and Stable-Baselines3 ship, each on its form.

Left out are those for images or continuous actions, and those that need JAX, pygame, MoviePy or
array-api-compat.
"""

from functools import partial

import gymnasium
import numpy as np
import pettingzoo.test as zoo_tests
import pettingzoo.utils as zoo_utils
import pettingzoo.utils.wrappers as zoo
import pytest
import supersuit
from gymnasium import wrappers as gym
from gymnasium.utils.env_checker import check_env
from gymnasium.utils.env_match import check_environments_match
from gymnasium.wrappers import vector
from pettingzoo.test.state_test import state_test
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3.common import env_checker, env_util, vec_env
from stable_baselines3.common.monitor import Monitor

from openra_league.envs import red_alert_v1
from openra_league.envs.sb3 import MaskableVecEnv
from openra_league.envs.v1.features import FEATURE_NAMES

STEPS = 4
SHORT = {"max_ticks": 40 * STEPS, "maps": "generated-0"}
COLUMN = (len(FEATURE_NAMES), 1)

parallel_env, aec_env = partial(red_alert_v1.parallel_env, **SHORT), partial(red_alert_v1.env, **SHORT)
gym_env = partial(red_alert_v1.gym_env, opponent="bot:raider", **SHORT)
vector_env = partial(red_alert_v1.vector_env, 2, "bot:raider", **SHORT)
self_play = partial(red_alert_v1.vector_env, 2, "self", **SHORT)


def registered(make=gymnasium.make, **settings):
    return make(red_alert_v1.ID, **settings, opponent="bot:raider", **SHORT)


def supersuit_env(**settings):
    return supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(parallel_env(**settings)), 2)


def play_parallel(env):
    for seed in range(2):
        (seen, _), ended = env.reset(seed=seed), {}
        for _ in range(3 * STEPS):
            if env.agents:
                seen, _, _, ended, _ = env.step(dict.fromkeys(env.agents, 0))
            assert all(seen[agent] in env.observation_space(agent) for agent in seen)
        assert not env.agents and list(ended.values()) == [True, True]


def play_aec(env):
    for seed in range(2):
        env.reset(seed=seed)
        for agent in env.agent_iter(8 * STEPS):
            seen, _, terminated, truncated, _ = env.last()
            assert seen in env.observation_space(agent)
            env.step(None if terminated or truncated else 0)
        assert not env.agents and truncated


def play_gym(env):
    for seed in range(2):
        env.reset(seed=seed)
        for _ in range(STEPS):
            seen, _, _, truncated, _ = env.step(0)
            assert seen in env.observation_space
            if truncated:
                break
        assert truncated


def play_vector(env):
    env.reset(seed=0)
    steps = [env.step(np.zeros(env.num_envs, np.int64)) for _ in range(2 * STEPS + 1)]
    assert all(step[0] in env.observation_space for step in steps)
    assert np.sum([step[3] for step in steps], axis=0).tolist() == [2] * env.num_envs


def play_sb3(env):
    """It trains with masks, and then measures whole games."""
    policy = "MultiInputPolicy" if isinstance(env.observation_space, gymnasium.spaces.Dict) else "MlpPolicy"
    small = {"n_steps": 2 * STEPS, "batch_size": 2 * STEPS, "n_epochs": 1, "policy_kwargs": {"net_arch": []}}
    model = MaskablePPO(policy, env, **small, seed=0, device="cpu").learn(1)
    assert evaluate_policy(model, env, 2, return_episode_rewards=True, warn=False)[1] == [STEPS, STEPS]


def wrapped(play, make, flat, wrapper, *arguments):
    def check():
        env = wrapper(make(flat=flat), *arguments)
        play(env)
        env.close()

    name = next((name for name, each in vars(supersuit).items() if each is wrapper), None) or wrapper.__name__
    return pytest.param(check, id=f"{name}-{play.__name__}-{'flat' if flat else 'dict'}")


def cases(play, make, any_space=(), flat=(), dicts=()):
    """Each entry is a wrapper, or a tuple of one and its arguments."""
    for is_flat, entries in ((False, [*any_space, *dicts]), (True, [*any_space, *flat])):
        for entry in entries:
            yield wrapped(play, make, is_flat, *(entry if isinstance(entry, tuple) else [entry]))


def same(value, *_):
    return value


def vec_monitor_normalize(env):
    return vec_env.VecNormalize(vec_env.VecMonitor(env))


SUPERSUIT_ANY = [
    supersuit.clip_reward_v0,
    (supersuit.frame_skip_v0, 2),
    (supersuit.sticky_actions_v0, 0.5),
    (supersuit.reward_lambda_v0, same),
    (supersuit.observation_lambda_v0, same, same),
    (supersuit.action_lambda_v1, same, same),
    (supersuit.delay_observations_v0, 1),
    supersuit.nan_zeros_v0,
    (supersuit.nan_noop_v0, 0),
    supersuit.nan_random_v0,
]
SUPERSUIT_FLAT = [
    supersuit.flatten_v0,
    (supersuit.dtype_v0, np.float64),
    supersuit.normalize_obs_v0,
    (supersuit.reshape_v0, COLUMN),
    (supersuit.frame_stack_v1, 2),
    (supersuit.max_observation_v0, 2),
]
SUPERSUIT_AGENTS = [supersuit.agent_indicator_v0, supersuit.pad_observations_v0]


def zoo_wrappers(suffix):
    def named(*entries):
        return [(getattr(zoo, name + suffix), *arguments) for name, *arguments in entries]

    any_space = named(["ClipReward"], ["FrameSkip", 2], ["StickyAction", 0.5], ["PadActionSpace"])
    any_space += named(["NanNoop", 0], ["NanRandom"], ["DelayObservation", 1])
    flat = named(["AgentIndicator"], ["DtypeObservation", np.float64], ["FlattenObservation"])
    flat += named(["MaxObservation", 2], ["PadObservations"], ["RescaleObservation"])
    flat += [*named(["ReshapeObservation", COLUMN]), zoo.FrameStackV3]
    return [
        *any_space,
        *SUPERSUIT_ANY,
        supersuit.pad_action_space_v0,
    ], flat + SUPERSUIT_FLAT + SUPERSUIT_AGENTS


PARALLEL_ANY, PARALLEL_FLAT = zoo_wrappers("ParallelV1")
AEC_ANY, AEC_FLAT = zoo_wrappers("V1")
VECTOR_WRAPPERS = {
    "any_space": [
        vector.RecordEpisodeStatistics,
        vector.DictInfoToList,
        vector.NormalizeReward,
        (vector.ClipReward, -1, 1),
        (vector.TransformReward, same),
        (vector.TransformAction, same),
        (vector.TransformObservation, same),
        vector.FlattenObservation,
    ],
    "flat": [
        (vector.DtypeObservation, np.float64),
        (vector.ReshapeObservation, COLUMN),
        (vector.RescaleObservation, np.float32(-1), np.float32(1)),
        vector.NormalizeObservation,
    ],
    "dicts": [(vector.FilterObservation, ["observation"])],
}
SB3_WRAPPERS = {
    "any_space": [same, vec_monitor_normalize, (vec_env.VecFrameStack, 2), vec_env.VecCheckNan],
    "dicts": [(vec_env.VecExtractDictObs, "observation")],
}
WRAPPERS = [
    *cases(
        play_parallel,
        parallel_env,
        [*PARALLEL_ANY, (zoo.MultiEpisodeParallelEnv, 2), zoo.BaseParallelWrapper],
        [*PARALLEL_FLAT, zoo.BlackDeathParallelV4, supersuit.black_death_v3],
    ),
    *cases(play_parallel, aec_env, [zoo_utils.aec_to_parallel]),
    *cases(play_aec, parallel_env, [zoo_utils.parallel_to_aec]),
    *cases(
        play_aec,
        aec_env,
        [*AEC_ANY, (zoo.MultiEpisodeEnv, 2), (zoo.TerminateIllegalWrapper, -1), zoo.AssertOutOfBoundsWrapper],
        AEC_FLAT,
    ),
    *cases(play_aec, partial(aec_env, render_mode="human"), [zoo.CaptureStdoutWrapper]),
    *cases(
        play_gym,
        gym_env,
        [
            *(gym.Autoreset, gym.OrderEnforcing, gym.PassiveEnvChecker, gym.RecordEpisodeStatistics),
            *((gym.TimeLimit, 2), gym.NormalizeReward, (gym.ClipReward, -1, 1), (gym.TransformReward, same)),
            *((gym.StickyAction, 0.5), (gym.TransformAction, same, None), gym.FlattenObservation),
            *((gym.TransformObservation, same, None), (gym.FrameStackObservation, 2), Monitor),
            *((gym.DelayObservation, 1), (ActionMasker, "action_masks"), *SUPERSUIT_ANY),
        ],
        [
            *(gym.NormalizeObservation, (gym.DtypeObservation, np.float64), (gym.MaxAndSkipObservation, 2)),
            *((gym.ReshapeObservation, COLUMN), (gym.RescaleObservation, np.float32(-1), np.float32(1))),
            *SUPERSUIT_FLAT,
        ],
        [(gym.FilterObservation, ["observation"])],
    ),
    *cases(play_gym, partial(registered, max_episode_steps=STEPS), [gym.TimeAwareObservation]),
    *cases(
        play_gym, partial(gym_env, render_mode="rgb_array"), [gym.RenderCollection, gym.AddRenderObservation]
    ),
    *cases(play_vector, vector_env, **VECTOR_WRAPPERS),
    *cases(play_vector, self_play, flat=VECTOR_WRAPPERS["flat"], dicts=VECTOR_WRAPPERS["any_space"]),
    *cases(play_vector, gym_env, [(supersuit.gym_vec_env_v0, 2)]),
    *cases(play_vector, partial(registered, gymnasium.make_vec, num_envs=2), [same]),
    *cases(play_sb3, lambda flat: MaskableVecEnv(self_play(flat=flat)), **SB3_WRAPPERS),
    *cases(play_sb3, supersuit_env, [MaskableVecEnv]),
    *cases(play_sb3, gym_env, [same, (supersuit.stable_baselines3_vec_env_v0, 2)]),
    *cases(play_sb3, lambda flat: env_util.make_vec_env(partial(gym_env, flat=flat), 2), [same]),
]


def in_subprocesses(flat):
    envs = registered(gymnasium.make_vec, num_envs=2, vectorization_mode="async", flat=flat)
    play_vector(envs)
    envs.close()


def vectorised_turns(flat):
    envs = supersuit.vectorize_aec_env_v0(aec_env(flat=flat), 2)
    envs.reset()
    for _ in range(4 * STEPS):
        assert len(envs.last()[0]) == 2
        envs.step(np.zeros(2, np.int64))


CHECKS = {
    "api_test": lambda flat: zoo_tests.api_test(aec_env(flat=flat), 20),
    "parallel_api_test": lambda flat: zoo_tests.parallel_api_test(parallel_env(flat=flat), 20),
    "seed_test": lambda flat: zoo_tests.seed_test(partial(aec_env, flat=flat)),
    "parallel_seed_test": lambda flat: zoo_tests.parallel_seed_test(partial(parallel_env, flat=flat)),
    "render_test": lambda flat: zoo_tests.render_test(partial(aec_env, flat=flat)),
    "state_test": lambda flat: state_test(aec_env(flat=flat), parallel_env(flat=flat)),
    # It fails by itself on any dict that has the key "observation".
    "bombardment_test": lambda flat: zoo_tests.bombardment_test(aec_env(flat=flat, observation_key="x"), 4),
    "max_cycles_test": lambda _: zoo_tests.max_cycles_test(red_alert_v1),
    "random_demo": lambda flat: zoo_utils.random_demo(aec_env(flat=flat, render_mode="ansi")),
    "average_total_reward": lambda flat: zoo_utils.average_total_reward(aec_env(flat=flat), 2),
    "gymnasium.check_env": lambda flat: check_env(registered(flat=flat).unwrapped),
    "check_environments_match": lambda flat: check_environments_match(
        gym_env(flat=flat), registered(flat=flat), 9
    ),
    "stable_baselines3.check_env": lambda flat: env_checker.check_env(
        gym_env(flat=flat, render_mode="rgb_array"), skip_render_check=False
    ),
    "AsyncVectorEnv": in_subprocesses,
    "vectorize_aec_env_v0": vectorised_turns,
}
TESTS = [
    pytest.param(partial(check, flat), id=f"{name}-{'flat' if flat else 'dict'}")
    for name, check in CHECKS.items()
    for flat in (False, True)
]


@pytest.mark.filterwarnings("ignore:Observation (is not|space for)")  # PettingZoo prefers a Box to a Dict
@pytest.mark.filterwarnings("ignore:overflow encountered in cast", "ignore:agent_selector is deprecated")
@pytest.mark.parametrize("check", TESTS + WRAPPERS)
def test_what_the_ecosystem_ships_works_on_the_matching_form(check):
    check()
