"""Training Stable-Baselines3's and sb3-contrib's models on both seats, through SuperSuit."""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from supersuit.vector.multiproc_vec import ProcConcatVec


class MaskableVecEnv(VecEnv):
    """Wraps `supersuit.concat_vec_envs_v1(…, base_class="gymnasium")`.

    SuperSuit's own wrapper for Stable-Baselines3 lacks masks and seeding, and reports a time limit as a real
    end, which stops the value from being bootstrapped.
    """

    def __init__(self, envs: Any) -> None:
        self._envs = envs
        super().__init__(envs.num_envs, envs.observation_space, envs.action_space)

    def reset(self) -> Any:
        envs, seed = self._envs, self._seeds[0]
        if seed is None or not isinstance(envs, ProcConcatVec):
            observations, _ = envs.reset(seed=seed)
        else:
            # SuperSuit adds 1 for each process and 1 for each game in it, which gives seeds like 0, 1, 1, 2.
            for pipe, row in zip(envs.pipes, envs.idx_starts, strict=False):
                pipe.send(("reset", (seed + row // envs.metadata.get("num_agents", 1), None)))
            envs._receive_info()
            observations = deepcopy(envs.observations_buffers)
        self._reset_seeds()
        self._masks = observations["action_mask"]
        return observations

    def step_async(self, actions: NDArray[np.int64]) -> None:
        self._envs.step_async(actions)

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, infos = self._envs.step_wait()
        self._masks = observations["action_mask"]
        for row in np.flatnonzero(truncated):
            infos[row]["TimeLimit.truncated"] = True
        return observations, rewards, np.logical_or(terminated, truncated), infos

    def action_masks(self) -> NDArray[np.bool_]:
        return np.array(self._masks, np.bool_)

    def close(self) -> None:
        self._envs.close()

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or super().has_attr(attr_name)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(f"SuperSuit gives no way to set {attr_name!r} on its envs")

    def env_method(self, method_name: str, *_: Any, indices: Any = None, **__: Any) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"SuperSuit gives no way to call {method_name!r} on its envs")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
