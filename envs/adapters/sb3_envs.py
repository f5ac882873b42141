"""A vector env as Stable-Baselines3 and sb3-contrib want it."""

from copy import deepcopy
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import iterate
from gymnasium.wrappers.vector import DictInfoToList
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from ...bridge.arrays import Array
from ..vector import VectorEnv

_Infos = list[dict[str, Any]]


class MaskableVecEnv(VecEnv):
    """Wraps a `vector_env`, or `supersuit.concat_vec_envs_v1(…, base_class="gymnasium")`.

    SuperSuit's own wrapper for Stable-Baselines3 lacks masks and seeding, and reports a time limit as a real
    end, which stops the value from being bootstrapped.
    """

    def __init__(self, envs: Any) -> None:
        self._envs = envs
        self._rows = _OwnRows(envs) if isinstance(envs.unwrapped, VectorEnv) else _SuperSuitRows(envs)
        super().__init__(envs.num_envs, *self._rows.spaces)
        self.metadata["render_fps"] = envs.metadata["render_fps"]

    def reset(self) -> Any:
        observations, self.reset_infos = self._rows.reset(self._seeds[0])
        self._reset_seeds()
        self._masks = self._rows.masks(observations, self.reset_infos)
        return observations

    def step_async(self, actions: NDArray[np.int64]) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, infos = self._rows.step(self._actions)
        self._masks = self._rows.masks(observations, infos)
        for row in np.flatnonzero(truncated):
            infos[row]["TimeLimit.truncated"] = True
        return observations, rewards, np.logical_or(terminated, truncated), infos

    def action_masks(self) -> NDArray[np.bool_]:
        return np.array(self._masks, np.bool_)

    def get_images(self) -> list[Array | None]:
        return self._rows.images()

    def close(self) -> None:
        self._envs.close()

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or super().has_attr(attr_name)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(f"the rows of a vector env have no {attr_name!r} of their own to set")

    def env_method(self, method_name: str, *_: Any, indices: Any = None, **__: Any) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the rows of a vector env have no {method_name!r} of their own to call")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class _OwnRows:
    """A `vector_env` in any autoreset mode. Stable-Baselines3 wants a game restarted in its last step."""

    def __init__(self, envs: gymnasium.vector.VectorEnv[Any, Any, Any]) -> None:
        self._envs: Any = DictInfoToList(envs)
        self.spaces = envs.single_observation_space, envs.single_action_space

    def reset(self, seed: int | None) -> Any:
        return self._envs.reset(seed=seed)

    def step(self, actions: Array) -> Any:
        envs = self._envs
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        ended = terminated | truncated
        if ended.any() and envs.metadata["autoreset_mode"] is not AutoresetMode.SAME_STEP:
            last = list(iterate(envs.observation_space, observations))
            observations, first_infos = envs.reset(options={"reset_mask": ended})
            for row in np.flatnonzero(ended):
                infos[row] |= first_infos[row] | {"final_obs": last[row]}
        for row in np.flatnonzero(ended):
            infos[row] |= {
                "terminal_observation": infos[row].pop("final_obs"),
                **infos[row].pop("final_info"),
            }
        return observations, rewards, terminated, truncated, infos

    def masks(self, observations: Any, infos: _Infos) -> Any:
        return self._envs.unwrapped.action_masks()

    def images(self) -> list[Array | None]:
        return list(self._envs.render())


class _SuperSuitRows:
    """SuperSuit's vector env, which is used without importing SuperSuit, as that may not be installed."""

    def __init__(self, envs: Any) -> None:
        self._envs, self.step = envs, envs.step
        self.spaces = envs.observation_space, envs.action_space

    def reset(self, seed: int | None) -> Any:
        envs = self._envs
        if not hasattr(envs, "pipes"):
            return envs.reset(seed=seed)
        # SuperSuit adds 1 for each process and 1 for each game in it, which gives seeds like 0, 1, 1, 2.
        for pipe, row in zip(envs.pipes, envs.idx_starts, strict=False):
            first = None if seed is None else seed + row // envs.metadata.get("num_agents", 1)
            pipe.send(("reset", (first, None)))
        infos = [info for process in envs._receive_info() for _, info in process]
        return deepcopy(envs.observations_buffers), infos

    def masks(self, observations: Any, infos: _Infos) -> Any:
        if isinstance(observations, dict):
            return observations["action_mask"]
        return [info["action_mask"] for info in infos]

    def images(self) -> list[Array | None]:
        """SuperSuit draws only its first game."""
        return [self._envs.render()]
