"""Frozen weights as a Policy. Only entity encoders and users' networks need torch for that."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...bridge.arrays import Array
from ...bridge.calls import Call
from ...bridge.errors import InputError
from ...bridge.kernels import recorded
from ...envs.goals import Goal
from ...envs.policy import Observations
from ...envs.spec import Spec, find_spec
from . import compiled
from .architecture import Architecture

if TYPE_CHECKING:
    from .network import FrozenNetwork


class NetworkPolicy:
    """Plays frozen weights. It samples with the game's own random numbers, or takes the likeliest action."""

    def __init__(
        self,
        architecture: Architecture,
        weights: Mapping[str, Array],
        goal: Goal | None,
        greedy: bool,
        spec: str,
    ) -> None:
        self.architecture, self.weights, self.spec = architecture, weights, spec
        self.goal, self.greedy, self.needs_entities = goal, greedy, architecture.needs_entities
        self._logits: _Compiled | FrozenNetwork
        if architecture.built_in:
            self._logits = _Compiled(architecture, weights, find_spec(spec))
        else:
            from . import network  # imports torch

            self._logits = network.FrozenNetwork(architecture, weights, find_spec(spec))
        self.memory_size, self._actions = self._logits.memory_size, len(find_spec(spec).actions)

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkPolicy, (self.architecture, self.weights, self.goal, self.greedy, self.spec)

    def act(self, batch: Observations) -> NDArray[np.int64]:
        return self.decide(batch)[0]

    def probabilities(self, batch: Observations) -> NDArray[np.float32]:
        """[rows, actions], zero where masked."""
        return self.decide(batch)[1]

    def decide(self, batch: Observations) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The actions, and the probabilities from which they were drawn. It updates the batch's memory."""
        mask = _plain(batch.action_mask, np.bool_)
        if mask.shape != (len(batch), self._actions):
            raise InputError(f"a network for {self._actions} actions was given a mask of {mask.shape[1]}")
        logits = self._logits(batch.observation, mask, batch.memory[:, : self.memory_size], batch.entities)
        if logits.shape != mask.shape:
            raise InputError(
                f"{self.architecture.encoder} gave logits of shape {logits.shape}, not {mask.shape}"
            )
        actions, probabilities = np.empty(len(batch), np.int64), np.empty(logits.shape, np.float32)
        compiled.sample(_plain(logits), mask, _plain(batch.random), actions, probabilities)
        if not self.architecture.built_in and np.isnan(probabilities).any():
            raise InputError(f"{self.architecture.encoder} gave logits that are not finite")
        return (probabilities.argmax(axis=1) if self.greedy else actions), probabilities

    def calls(self, batch: Observations, actions: Array, probabilities: Array) -> list[Call]:
        """Compiled calls that do what `decide` does, on whatever the batch's arrays hold when they are made.

        Only an MLP or a GRU has them.
        """
        ((forward, arguments),) = recorded(
            lambda: self._logits(batch.observation, batch.action_mask, batch.memory, None)
        )
        sample = Call(compiled.sample, arguments[-1], batch.action_mask, batch.random, actions, probabilities)
        greedy = [Call(compiled.take_likeliest, probabilities, actions)] if self.greedy else []
        return [Call(forward, *arguments), sample, *greedy]


class _Compiled:
    def __init__(self, architecture: Architecture, weights: Mapping[str, Array], spec: Spec) -> None:
        self._features, self._actions = len(spec.features), len(spec.actions)
        self._widths = np.array([self._features + architecture.summary_width, *architecture.hidden])
        self.memory_size = architecture.hidden[-1] if architecture.encoder == "gru" else 0
        layers = [
            *(f"layers.{index}.{{}}" for index in range(len(architecture.hidden))),
            *(("gru.{}_ih_l0", "gru.{}_hh_l0") if self.memory_size else ()),
            "policy.{}",
        ]
        parts = (weights[layer.format(part)].T for layer in layers for part in ("bias", "weight"))
        self._parameters = np.concatenate([part.ravel() for part in parts])
        self._widest, self._summarise = max(int(self._widths.max()), 3 * self.memory_size), None
        if architecture.needs_entities:
            from .encoders import FrozenEncoder  # imports torch

            self._summarise = FrozenEncoder(architecture, weights)

    def __call__(self, observation: Array, mask: Array, memory: Array, entities: Array | None) -> Array:
        # The kernel checks no bounds.
        if (observation.shape[1], memory.shape[1]) != (self._features, self.memory_size):
            raise InputError(
                f"a network for {self._features} features and {self.memory_size} floats of memory "
                f"was given {observation.shape[1]} and {memory.shape[1]}"
            )
        if self._summarise:
            assert entities is not None
            observation = np.concatenate((observation, self._summarise(entities)), axis=1)
        logits, kept = np.empty((len(observation), self._actions), np.float32), _plain(memory)
        scratch, columns = np.empty((4, self._widest), np.float32), np.empty(self._widest, np.int64)
        inputs = _plain(observation)
        compiled.forward(
            self._parameters, self._widths, self._features, inputs, mask, kept, scratch, columns, logits
        )
        if self.memory_size:
            memory[:] = kept
        return logits


def _plain(array: Array, dtype: type[np.generic] = np.float32) -> Array:
    """The array in the layout that the kernels expect. Any other layout would make numba compile again."""
    flags = array.flags
    return (
        array
        if flags.c_contiguous and flags.writeable and array.dtype == dtype
        else np.array(array, dtype, order="C")
    )
