"""Checkpoint files: one safetensors file holds all that is needed to play a network anywhere."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..bridge.arrays import Array
from ..bridge.errors import InputError
from ..envs import plugins
from ..envs.entities import ENTITY_FEATURES, ENTITY_KINDS, KIND_NAMES
from ..envs.goals import Goal
from ..envs.spec import DEFAULT_SPEC, Spec, find_spec
from .networks.architecture import Architecture
from .networks.inference import NetworkPolicy
from .storage import checksum, pack, read_bytes, unpack, write_atomically

if TYPE_CHECKING:
    from .standalone import Standalone

__all__ = ["CHECKPOINT_FORMAT", "SUFFIX", "Checkpoint"]

CHECKPOINT_FORMAT = 3
SUFFIX = ".safetensors"
NEVER = -1e4
"""The logit of an action that did not exist when the network was trained."""
_PARTS = (("weight", 2), ("bias", 1))
"""A layer's arrays, each with its number of axes."""
_LAYOUT = ("actions", "features", "feature_units", "entity_features", "entity_kinds")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A network, laid out for this release's features and actions. Reading one runs none of a user's code."""

    architecture: Architecture
    weights: Mapping[str, Array]
    goal: Goal | None = None
    """The goal that it plays by default."""
    info: Mapping[str, Any] = field(default_factory=dict)
    """Where it comes from. A season records `name`, `learner`, `role`, `steps`, `engine` and more."""
    spec: str = DEFAULT_SPEC
    layout: Mapping[str, Any] | None = field(default=None, repr=False)
    """The saved names of its features and actions. They are kept only if checking them needs users' code."""
    source: str = field(default="the checkpoint", repr=False)

    def policy(self, greedy: bool = False) -> NetworkPolicy:
        """Raises InputError if it needs code that is missing, or that the user has not named."""
        for name in self.needs:
            plugins.load_for(self.source, name)
        now = _layout(find_spec(self.spec), self.architecture) if self.layout else {}
        if changed := [part for part, names in (self.layout or {}).items() if list(names) != now[part]]:
            what = changed[0].replace("_", " ")
            raise InputError(f"{self.source} was trained on other {what} than {self.spec} has now")
        return NetworkPolicy(self.architecture, self.weights, self.goal, greedy, self.spec)

    def module(self) -> "Standalone":
        """A `torch.nn.Module` from a batch of the env's observations to probabilities and values."""
        from .standalone import Standalone  # This imports torch.

        return Standalone(self.policy())

    @property
    def needs(self) -> list[str]:
        """The names of the users' code that is needed to play it."""
        return list(filter(plugins.is_plugin, (self.spec, self.architecture.encoder)))

    @property
    def sha256(self) -> str:
        """A hash of the weights, the goal and the code that reads them. Equal hashes mean equal play."""
        content: Any = self.goal and self.goal.model_dump()
        if self.needs or self.spec != DEFAULT_SPEC:
            content = [content, self.spec, self.architecture.encoder, self.architecture.options]
        return checksum(content, self.weights)

    def to_bytes(self) -> bytes:
        content = {
            "architecture": self.architecture.model_dump(),
            "spec": self.spec,
            "goal": self.goal and self.goal.model_dump(),
            "info": dict(self.info),
            **(self.layout or _layout(find_spec(self.spec), self.architecture)),
        }
        return pack("checkpoint", CHECKPOINT_FORMAT, content, self.weights)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, source: object = "the checkpoint") -> Self:
        content, weights = unpack(source, data, "checkpoint", CHECKPOINT_FORMAT)
        architecture, spec = Architecture.parse(content["architecture"]), content.get("spec", DEFAULT_SPEC)
        # Up to format 2 every Spec had v0's entities, and the architecture did not say so.
        if len(content["entity_kinds"]) <= ENTITY_KINDS and architecture.encoder not in ("mlp", "gru", "cnn"):
            architecture = architecture.model_copy(update={"entity_kinds": "v0"})
        if not all(np.isfinite(tensor).all() for tensor in weights.values()):
            raise InputError(f"{source} holds weights that are not finite")
        if architecture.built_in:
            _check_shapes(source, architecture, content, weights)
        layout = {part: content[part] for part in _LAYOUT}
        if shipped := architecture.built_in and not plugins.is_plugin(spec):
            _lay_out(source, architecture, content, weights)
        goal = None if content["goal"] is None else Goal.parse(content["goal"])
        return cls(
            architecture, weights, goal, content["info"], spec, None if shipped else layout, str(source)
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Raises InputError if the file is damaged, is no checkpoint, or is from a newer release."""
        return cls.from_bytes(read_bytes(Path(path)), path)


def _layout(spec: Spec, architecture: Architecture) -> dict[str, list[Any]]:
    kinds = KIND_NAMES[architecture.entity_kinds or spec.entity_kinds]
    parts = (spec.actions, spec.features, spec.units.tolist(), ENTITY_FEATURES, kinds)
    return dict(zip(_LAYOUT, map(list, parts), strict=True))


def _check_shapes(
    source: object, architecture: Architecture, content: Mapping[str, Any], weights: Mapping[str, Array]
) -> None:
    """Refuse weights of the wrong shape or type, since the compiled forward pass checks no bounds."""
    widths = (len(content["features"]) + architecture.summary_width, *architecture.hidden)
    layers = {f"layers.{index}": (width, widths[index]) for index, width in enumerate(architecture.hidden)}
    layers |= {"policy": (len(content["actions"]), widths[-1]), "value": (1, widths[-1])}
    shapes = {f"{layer}.{{}}": shape for layer, shape in layers.items()}
    if architecture.encoder == "gru":
        shapes |= dict.fromkeys(("gru.{}_ih_l0", "gru.{}_hh_l0"), (3 * widths[-1], widths[-1]))
    width = architecture.entity_width
    if architecture.encoder == "deepsets":
        shapes |= dict.fromkeys(("entities.phi.{}", "entities.rho.{}"), (width, width))
    named = {layer.format(part): shape[:size] for layer, shape in shapes.items() for part, size in _PARTS}
    if architecture.needs_entities:
        named["entities.kinds"] = len(content["entity_kinds"]), width
        named["entities.traits"] = len(content["entity_features"]), width
    for name, wanted in named.items():
        if name not in weights or weights[name].shape != wanted or weights[name].dtype != np.float32:
            raise InputError(f"{source} does not fit its architecture: {name} must be float32 {wanted}")


def _lay_out(
    source: object, architecture: Architecture, content: Mapping[str, Any], weights: dict[str, Array]
) -> None:
    """Reorder the weights for this release's features and actions.

    A feature that is new since training gets a weight of 0, and a new action is never chosen.
    """
    try:
        spec = find_spec(content.get("spec", DEFAULT_SPEC))
    except InputError:
        raise InputError(f"{source} plays the Spec {content['spec']}; upgrade openra-league") from None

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
    units = moved(np.array(content["feature_units"]), "features", list(spec.features), 1.0)
    # The network reads the square root of each feature.
    features = moved(features, "features", list(spec.features)) * np.sqrt(spec.units / units)[:, None]
    weights["layers.0.weight"] = np.ascontiguousarray(np.concatenate((features, summary)).T)
    weights["policy.weight"] = moved(weights["policy.weight"], "actions", spec.actions)
    weights["policy.bias"] = moved(weights["policy.bias"], "actions", spec.actions, NEVER)
    if architecture.needs_entities:
        kinds = _layout(spec, architecture)["entity_kinds"]
        weights["entities.kinds"] = moved(weights["entities.kinds"], "entity_kinds", kinds)
        weights["entities.traits"] = moved(weights["entities.traits"], "entity_features", ENTITY_FEATURES)
