"""The settings that say how the PettingZoo and Gymnasium forms show a game to their caller."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from pydantic import field_validator

from ...bridge.arrays import Array
from ..config import EnvConfig
from ..entities import ENTITY_FEATURES, MAX_ENTITIES
from ..policy import Policy
from ..render import RenderMode
from ..spec import FEATURE_LIMIT, Spec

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
        if key in ("", "action_mask", "entities"):
            raise ValueError(f"{key!r} cannot be the key of the features")
        return key

    def batch_config(self, opponents: Iterable[Policy | None]) -> EnvConfig:
        """The config of the BatchEnv underneath, which also lists entities if only an opponent needs them."""
        entities = self.entities or any(getattr(policy, "needs_entities", False) for policy in opponents)
        values = {key: getattr(self, key) for key in EnvConfig.model_fields}
        return EnvConfig.parse(values | {"entities": entities})

    def observation_space(self, spec: Spec) -> spaces.Space[Any]:
        if self.flat:
            return _features(len(spec.features) + self.entities * MAX_ENTITIES * len(ENTITY_FEATURES))
        parts: dict[str, spaces.Space[Any]] = {
            self.observation_key: _features(len(spec.features)),
            "action_mask": spaces.Box(0, 1, (len(spec.actions),), np.int8),
        }
        if self.entities:
            parts["entities"] = _features(MAX_ENTITIES, len(ENTITY_FEATURES))
        return spaces.Dict(parts)

    def observation(self, features: Array, mask: Array, entities: Array | None) -> Observation:
        """Put together the observation of one seat, or of a batch of seats. It does not copy the arrays."""
        if self.flat:
            return flatten(features, entities)
        parts = {self.observation_key: features, "action_mask": mask}
        return parts if entities is None else parts | {"entities": entities}


def flatten(features: Array, entities: Array | None) -> Array:
    """The features, followed by the entities' rows if there are any."""
    if entities is None:
        return features
    return np.concatenate((features, entities.reshape(*features.shape[:-1], -1)), axis=-1)


def _features(*shape: int) -> spaces.Box:
    return spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, shape, np.float32)
