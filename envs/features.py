"""The features of `v0`, which a Policy with no `spec` sees. Those of `v1` are in `envs.v1.features`."""

from .entities import ENTITY_FEATURES, MAX_ENTITIES
from .v0.features import FEATURE_NAMES, FEATURES, UNITS

__all__ = ["ENTITY_FEATURES", "FEATURES", "FEATURE_NAMES", "MAX_ENTITIES", "UNITS"]
