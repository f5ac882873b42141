"""Frozen weights as a Policy. Only `cnn`, attention, transformers and users' networks need torch."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...bridge.arrays import Array, plain
from ...bridge.calls import Call
from ...bridge.errors import InputError
from ...envs.entities import EntityKinds, EntityList, folded
from ...envs.goals import Goal
from ...envs.policy import Observations, some_rows
from ...envs.spec import find_spec
from ...envs.turns import Compiled, check_fit
from ...envs.views import view_attributes
from . import compiled
from .architecture import Architecture

_COMPILED = ("mlp", "gru", "mean", "deepsets")
_LARGE = 1_000_000
"""With more weights than this, a network is quicker in batches on a GPU than row by row on a core."""


class NetworkPolicy(Compiled):
    """Plays frozen weights. It samples with the game's own random numbers, or takes the likeliest action."""

    def __init__(
        self,
        architecture: Architecture,
        weights: Mapping[str, Array],
        goal: Goal | None,
        greedy: bool,
        spec: str,
        device: str = "cpu",
    ) -> None:
        self.architecture, self.weights, self.spec = architecture, weights, spec
        self.goal, self.greedy = goal, greedy
        self.compiled, self._spec = architecture.encoder in _COMPILED and device == "cpu", find_spec(spec)
        sized, self._views = architecture.sized(self._spec), architecture.views(self._spec)
        vars(self).update(view_attributes(sized))  # So it gets the views that it learned on, in any env.
        self._copies: dict[str, NetworkPolicy] = {}
        if not self.compiled:
            from .serving import frozen  # imports torch

            self._network, self.memory_size = frozen(architecture, weights, self._spec, device)
            return
        self.memory_size = architecture.hidden[-1] if architecture.encoder == "gru" else 0
        self._widths = np.array([len(self._spec.features) + architecture.summary_width, *architecture.hidden])
        layers = [
            *(f"layers.{index}.{{}}" for index in range(len(architecture.hidden))),
            *(("gru.{}_ih_l0", "gru.{}_hh_l0") if self.memory_size else ()),
            "policy.{}",
        ]
        self._parameters = _flat(weights, layers)
        if self._views and sized.entity_kinds:
            self._embedding = _embedding(weights, sized.entity_kinds, architecture.encoder == "deepsets")

    def on(self, device: str) -> "NetworkPolicy":
        """This Policy on that torch device, unless a CPU plays it more quickly."""
        if device == "cpu" or (self.compiled and len(self._parameters) < _LARGE):
            return self
        if device not in self._copies:
            own = self.architecture, self.weights, self.goal, self.greedy, self.spec
            self._copies[device] = NetworkPolicy(*own, device)
        return self._copies[device]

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
        views, calls = batch.views, []
        for name, view in self._views.items():
            given, wanted = views[name].shape if name in views else (), (len(batch), *view.shape)
            if isinstance(view, EntityList):  # A list may have any length.
                wanted = (len(batch), *given[1:2], *view.shape[1:])
            if given != wanted:
                raise InputError(f"{self.architecture.encoder} needs the {name} of each row, as {view.shape}")
        if not self.compiled:
            self._write_logits(batch, probabilities)
            return [sample]
        if self._views:
            inputs = np.zeros((len(batch), self._widths[0]), np.float32)
            seen = batch.observation, plain(views["entities"]), mask
            calls.append(Call(compiled.summarise, self._embedding, *seen, inputs))
        layers = self._parameters, self._widths, len(self._spec.features)
        return [*calls, Call(compiled.forward, *layers, inputs, mask, batch.memory, probabilities), sample]

    def _write_logits(self, batch: Observations, result: Array) -> None:
        # Without memory, the rows that offer no choice need no pass.
        if not len(rows := np.flatnonzero(batch.action_mask.sum(axis=1) > (not self.memory_size))):
            return
        own, name = some_rows(batch, rows), self.architecture.encoder
        logits, batch.memory[rows] = self._network(own)
        if logits.shape != own.action_mask.shape:
            raise InputError(f"{name} gave logits of shape {logits.shape}, not {own.action_mask.shape}")
        finite = np.isfinite(logits).all()  # This quick check spares most networks the exact one.
        if not finite and not np.isfinite(np.where(own.action_mask, logits, -np.inf).max(axis=1)).all():
            raise InputError(f"{name} gave logits that are not finite")
        result[rows] = logits


def _flat(weights: Mapping[str, Array], layers: Iterable[str]) -> Array:
    """The layers' parameters, laid out as `compiled.dense` reads them."""
    return np.concatenate(
        [weights[layer.format(part)].T.ravel() for layer in layers for part in ("bias", "weight")]
    )


def _embedding(weights: Mapping[str, Array], known: EntityKinds, deep: bool) -> Array:
    """The parameters of `compiled.summarise`. A Kind that the network lacks counts as its catch-all."""
    traits, kinds = weights["entities.traits"], weights["entities.kinds"][folded(known)]
    layers = [np.zeros_like(traits[0]), traits.ravel(), kinds.ravel()]
    if deep:
        scaled = {**weights, "entities.rho.weight": weights["entities.rho.weight"] / 16}
        layers.append(_flat(scaled, ("entities.phi.{}", "entities.rho.{}")))
    return np.concatenate(layers)
