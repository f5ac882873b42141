"""The features of `v0`, which is what a name without a version means."""

from .entities import ENTITY_FEATURES, MAX_ENTITIES
from .v0.features import FEATURE_NAMES, FEATURES, UNITS

__all__ = ["ENTITY_FEATURES", "FEATURES", "FEATURE_NAMES", "MAX_ENTITIES", "UNITS"]
