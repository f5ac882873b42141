"""Checkpoint files: one safetensors file holds all that is needed to play a network anywhere."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..bridge.arrays import Array
from ..bridge.errors import InputError
from ..bridge.units import NAMES
from ..envs.entities import ENTITY_FEATURES
from ..envs.goals import Goal
from ..envs.v0.actions import ACTION_NAMES
from ..envs.v0.features import FEATURE_NAMES, FEATURES, UNITS
from .networks.architecture import Architecture
from .networks.inference import NetworkPolicy
from .storage import checksum, pack, read_bytes, unpack, write_atomically

__all__ = ["CHECKPOINT_FORMAT", "SUFFIX", "Checkpoint"]

CHECKPOINT_FORMAT = 1
SUFFIX = ".safetensors"
NEVER = -1e4
"""The logit of an action that did not exist when the network was trained."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A network, laid out for this release's features and actions."""

    architecture: Architecture
    weights: Mapping[str, Array]
    goal: Goal | None = None
    """The goal that it plays by default."""
    info: Mapping[str, Any] = field(default_factory=dict)
    """Where it comes from. A season records `name`, `learner`, `role`, `steps`, `engine` and more."""

    def policy(self, greedy: bool = False) -> NetworkPolicy:
        return NetworkPolicy(self.architecture, self.weights, self.goal, greedy)

    @property
    def sha256(self) -> str:
        """Of the weights and the goal: two checkpoints that share it play alike."""
        return checksum(self.goal and self.goal.model_dump(), self.weights)

    def to_bytes(self) -> bytes:
        content = {
            "architecture": self.architecture.model_dump(),
            "goal": self.goal and self.goal.model_dump(),
            "info": dict(self.info),
            "actions": ACTION_NAMES,
            "features": FEATURE_NAMES,
            "feature_units": UNITS.tolist(),
            "entity_features": ENTITY_FEATURES,
            "entity_kinds": NAMES,
        }
        return pack("checkpoint", CHECKPOINT_FORMAT, content, self.weights)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, source: object = "the checkpoint") -> Self:
        content, weights = unpack(source, data, "checkpoint", CHECKPOINT_FORMAT)
        architecture = Architecture.parse(content["architecture"])
        _check_shapes(source, architecture, content, weights)
        _lay_out(source, architecture, content, weights)
        goal = None if content["goal"] is None else Goal.parse(content["goal"])
        return cls(architecture, weights, goal, content["info"])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Raises InputError if the file is damaged, is no checkpoint, or is from a newer release."""
        return cls.from_bytes(read_bytes(Path(path)), path)


def _check_shapes(
    source: object, architecture: Architecture, content: Mapping[str, Any], weights: Mapping[str, Array]
) -> None:
    """The compiled forward pass checks no bounds."""
    widths = (len(content["features"]) + architecture.summary_width, *architecture.hidden)
    layers = {f"layers.{index}": (width, widths[index]) for index, width in enumerate(architecture.hidden)}
    layers |= {"policy": (len(content["actions"]), widths[-1]), "value": (1, widths[-1])}
    for layer, shape in layers.items():
        for name, wanted in ((f"{layer}.weight", shape), (f"{layer}.bias", shape[:1])):
            if name not in weights or weights[name].shape != wanted or weights[name].dtype != np.float32:
                raise InputError(f"{source} does not fit its architecture: {name} must be float32 {wanted}")
    if not all(np.isfinite(tensor).all() for tensor in weights.values()):
        raise InputError(f"{source} holds weights that are not finite")


def _lay_out(
    source: object, architecture: Architecture, content: Mapping[str, Any], weights: dict[str, Array]
) -> None:
    """Move weights to where their names now are. New features get no weight, and new actions no chance."""

    def moved(array: Array, what: str, now: Sequence[str], fill: float = 0.0) -> Array:
        places = {name: place for place, name in enumerate(now)}
        if unknown := [name for name in content[what] if name not in places]:
            raise InputError(
                f"{source} needs {what.replace('_', ' ')} that this release lacks ({', '.join(unknown)}); "
                "upgrade openra-league"
            )
        result = np.full((len(now), *array.shape[1:]), fill, np.float32)
        result[[places[name] for name in content[what]]] = array
        return result

    features, summary = np.split(weights["layers.0.weight"].T, [len(content["features"])])
    units = moved(np.array(content["feature_units"]), "features", FEATURE_NAMES, 1.0)
    # The network reads the square root of each feature.
    features = moved(features, "features", FEATURE_NAMES) * np.sqrt(UNITS / units).reshape(FEATURES, 1)
    weights["layers.0.weight"] = np.ascontiguousarray(np.concatenate((features, summary)).T)
    weights["policy.weight"] = moved(weights["policy.weight"], "actions", ACTION_NAMES)
    weights["policy.bias"] = moved(weights["policy.bias"], "actions", ACTION_NAMES, NEVER)
    if architecture.needs_entities:
        weights["entities.kinds"] = moved(weights["entities.kinds"], "entity_kinds", NAMES)
        weights["entities.traits"] = moved(weights["entities.traits"], "entity_features", ENTITY_FEATURES)
