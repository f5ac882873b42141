"""The scripted bots, as Policies."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..bridge.arrays import Array
from ..envs.policy import Observations, Policy, sample
from ..envs.v0 import features as v0_features
from ..envs.v1 import features as v1_features
from .scripted.v0.strategies import SPARRING, STRATEGIES, Strategy
from .scripted.v0.tactics import compile_plan, decide
from .scripted.v1 import presets, strategy, tactics


class Idle:
    """Does nothing, though its commander still deploys the MCV."""

    def act(self, batch: Observations) -> NDArray[np.int64]:
        return np.zeros(len(batch), np.int64)


class Random:
    """Any legal action, with equal chance."""

    def act(self, batch: Observations) -> NDArray[np.int64]:
        return sample(batch.action_mask, batch.random[:, 0])


class Scripted:
    """Plays a Strategy. Its one float of memory is how bold it is in this game."""

    memory_size = 1

    def __init__(self, strategy: Strategy) -> None:
        self.strategy, self._plan = strategy, compile_plan(strategy)

    def act(self, batch: Observations) -> NDArray[np.int64]:
        views = (batch.observation * v0_features.UNITS).view(v0_features.FEATURE_RECORD)
        return follow(decide, self._plan, views, batch)


class ScriptedV1:
    """The same, for a Strategy of `v1`."""

    spec = "v1"
    memory_size = 1

    def __init__(self, numbers: strategy.Strategy) -> None:
        self.strategy, self._plan = numbers, numbers.record()

    def act(self, batch: Observations) -> NDArray[np.int64]:
        views = (batch.observation * v1_features.UNITS).view(v1_features.FEATURE_RECORD)
        return follow(tactics.decide, self._plan, views, batch)


def follow(rules: Callable[..., None], plan: Array, views: Array, batch: Observations) -> NDArray[np.int64]:
    boldness = batch.memory[:, 0]
    if not boldness.all():
        np.copyto(boldness, 0.8 + 0.4 * batch.random[:, 0], where=boldness == 0)
    actions = np.empty(len(batch), np.int64)
    rules(plan, views.reshape(-1), batch.action_mask, np.ascontiguousarray(boldness), actions)
    return actions


BOTS: dict[str, Policy] = {
    "idle": Idle(),
    "random": Random(),
    **{name: Scripted(strategy) for name, strategy in (STRATEGIES | SPARRING).items()},
    **{name: ScriptedV1(numbers) for name, numbers in presets.ALL.items()},
}
BOTS_VERSION = 1
"""Raise it whenever a bot or a script could play differently. The recorded games notice if it was not."""


def bot_version(name: str) -> int:
    return BOTS_VERSION + presets.REVISIONS.get(name, 0)
