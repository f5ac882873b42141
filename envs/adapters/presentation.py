"""The settings that say how the PettingZoo and Gymnasium forms show a game to their caller."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from pydantic import field_validator

from ...bridge.arrays import Array
from ..config import EnvConfig
from ..render import RenderMode
from ..spec import FEATURE_LIMIT, Spec
from ..views import VIEWS

Observation: TypeAlias = Any
"""A dict of arrays, or one array if the env is `flat`."""


class Presentation(EnvConfig):
    flat: bool = False
    """Make the observation a single array, and give the mask in `info`."""
    observation_key: str = "observation"
    """The key of the features in an observation that is a dict."""
    numeric_info: bool = False
    """Put only numbers in `info`, for trainers that turn it into tensors."""
    render_mode: RenderMode | None = None

    @field_validator("observation_key")
    @classmethod
    def _key_is_free(cls, key: str) -> str:
        if key in ("", "action_mask", *VIEWS):
            raise ValueError(f"{key!r} cannot be the key of the features")
        return key

    def batch_config(self) -> EnvConfig:
        """The config of the BatchEnv underneath."""
        return EnvConfig.parse({key: getattr(self, key) for key in EnvConfig.model_fields})

    def observation_space(self, spec: Spec) -> spaces.Space[Any]:
        if self.flat:
            return _features(flat_width(self, spec))
        parts: dict[str, spaces.Space[Any]] = {
            self.observation_key: _features(len(spec.features)),
            "action_mask": spaces.Box(0, 1, (len(spec.actions),), np.int8),
        }
        for name, view in self.views(spec).items():
            image = view.dtype is np.uint8
            parts[name] = spaces.Box(0, 255, view.shape, np.uint8) if image else _features(*view.shape)
        return spaces.Dict(parts)

    def observation(self, features: Array, mask: Array, views: Mapping[str, Array]) -> Observation:
        """Put together the observation of one seat, or of a batch of seats. It does not copy the arrays."""
        if self.flat:
            return flatten(features, views.values())
        return {self.observation_key: features, "action_mask": mask, **views}


def flatten(features: Array, views: Iterable[Array]) -> Array:
    """The features, followed by the views' numbers. Bytes are scaled to lie between 0 and 1."""
    scaled = [view / np.float32(255) if view.dtype == np.uint8 else view for view in views]
    parts = [view.reshape(*features.shape[:-1], -1) for view in scaled]
    return np.concatenate((features, *parts), axis=-1) if parts else features


def flat_width(config: EnvConfig, spec: Spec) -> int:
    return len(spec.features) + sum(math.prod(view.shape) for view in config.views(spec).values())


def _features(*shape: int) -> spaces.Box:
    return spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, shape, np.float32)
