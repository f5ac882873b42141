import numpy as np
import pytest
import supersuit

from openra_league.envs import red_alert_v0
from openra_league.envs.adapters.sb3 import MaskableVecEnv


@pytest.mark.parametrize("cpus", [0, 2])
def test_the_adapter_seeds_masks_and_marks_the_time_limit(cpus):
    env = supersuit.pettingzoo_env_to_vec_env_v1(red_alert_v0.parallel_env(max_ticks=80))
    envs = MaskableVecEnv(supersuit.concat_vec_envs_v1(env, 2, num_cpus=cpus))
    starts = []
    for seed in (1, 1, 9):
        envs.seed(seed)
        starts.append(envs.reset()["observation"])
    assert np.array_equal(starts[0], starts[1])
    assert not np.array_equal(starts[0], starts[2])

    observations, _, done, _ = envs.step(np.zeros(4, int))
    assert envs.has_attr("action_masks")
    assert np.array_equal(envs.env_method("action_masks"), observations["action_mask"])
    assert not done.any()
    _, _, done, infos = envs.step(np.zeros(4, int))
    envs.close()
    assert done.all()
    assert all(info["TimeLimit.truncated"] and "terminal_observation" in info for info in infos)
