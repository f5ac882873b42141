"""Frozen weights as a Policy. Only entity encoders and users' networks need torch for that."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...bridge.arrays import Array
from ...bridge.calls import Call
from ...bridge.errors import InputError
from ...envs.goals import Goal
from ...envs.policy import Observations
from ...envs.spec import find_spec
from ...envs.turns import Compiled, check_fit, some_rows
from . import compiled
from .architecture import Architecture


class NetworkPolicy(Compiled):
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
        self.compiled, self._spec = architecture.built_in and not self.needs_entities, find_spec(spec)
        if not architecture.built_in:
            from .network import FrozenNetwork  # imports torch

            self._network = FrozenNetwork(architecture, weights, self._spec)
            self.memory_size = self._network.memory_size
            return
        self.memory_size = architecture.hidden[-1] if architecture.encoder == "gru" else 0
        self._widths = np.array([len(self._spec.features) + architecture.summary_width, *architecture.hidden])
        layers = [
            *(f"layers.{index}.{{}}" for index in range(len(architecture.hidden))),
            *(("gru.{}_ih_l0", "gru.{}_hh_l0") if self.memory_size else ()),
            "policy.{}",
        ]
        parts = (weights[layer.format(part)].T for layer in layers for part in ("bias", "weight"))
        self._parameters = np.concatenate([part.ravel() for part in parts])
        if self.needs_entities:
            from .encoders import FrozenEncoder  # imports torch

            self._summarise = FrozenEncoder(architecture, weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkPolicy, (self.architecture, self.weights, self.goal, self.greedy, self.spec)

    def probabilities(self, batch: Observations) -> NDArray[np.float32]:
        """[rows, actions], zero where masked."""
        return self.decide(batch)[1]

    def calls(self, batch: Observations, actions: Array, probabilities: Array) -> list[Call]:
        """Unless it is `compiled`, torch does its part now, so the Calls are good for this step only."""
        check_fit(batch, self._spec, self.memory_size)
        inputs, mask = batch.observation, batch.action_mask
        sample = Call(compiled.sample, mask, batch.random, int(self.greedy), actions, probabilities)
        if not self.compiled:
            # Without memory, a row that offers no choice needs no pass.
            rows = np.flatnonzero(np.count_nonzero(mask, axis=1) > (not self.memory_size))
            if not self.architecture.built_in:
                probabilities[rows] = self._logits(batch, rows) if len(rows) else 0
                return [sample]
            assert batch.entities is not None
            inputs = np.pad(inputs, ((0, 0), (0, self.architecture.summary_width)))
            if len(rows):
                inputs[rows, len(self._spec.features) :] = self._summarise(batch.entities[rows])
        layers = self._parameters, self._widths, len(self._spec.features)
        return [Call(compiled.forward, *layers, inputs, mask, batch.memory, probabilities), sample]

    def _logits(self, batch: Observations, rows: Array) -> Array:
        own, name = some_rows(batch, rows), self.architecture.encoder
        logits, batch.memory[rows] = self._network(own)
        if logits.shape != own.action_mask.shape:
            raise InputError(f"{name} gave logits of shape {logits.shape}, not {own.action_mask.shape}")
        if not np.isfinite(np.where(own.action_mask, logits, -np.inf).max(axis=1)).all():
            raise InputError(f"{name} gave logits that are not finite")
        return logits
