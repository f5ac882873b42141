"""Adapters for sb3-contrib's MaskablePPO: to train it through SuperSuit, and to let the result play."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from ..policy import Observations, sample

__all__ = ["MaskableVecEnv", "SB3Policy"]


class MaskableVecEnv(VecEnv):
    """Wraps `supersuit.concat_vec_envs_v1(…, base_class="gymnasium")`.

    SuperSuit's own wrapper for Stable-Baselines3 lacks masks and seeding, and reports a time limit as a real
    end, which stops the value from being bootstrapped.
    """

    def __init__(self, envs: Any) -> None:
        self._envs = envs
        super().__init__(envs.num_envs, envs.observation_space, envs.action_space)

    def reset(self) -> Any:
        observations, _ = self._envs.reset(seed=self._seeds[0])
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


class SB3Policy:
    """A trained MaskablePPO as a Policy. It samples with the game's random numbers, so games repeat."""

    def __init__(self, model: Any, greedy: bool = False) -> None:
        self._network, self._greedy = model.policy, greedy
        self._keys: Sequence[str] = list(model.observation_space)
        self.needs_entities = "entities" in self._keys
        self._network.set_training_mode(False)

    def act(self, batch: Observations) -> NDArray[np.int64]:
        inputs, _ = self._network.obs_to_tensor({key: getattr(batch, key) for key in self._keys})
        with torch.no_grad():
            chances = (
                self._network.get_distribution(inputs, batch.action_mask).distribution.probs.cpu().numpy()
            )
        chances *= batch.action_mask
        return np.asarray(chances.argmax(axis=1)) if self._greedy else sample(chances, batch.random[:, 0])
