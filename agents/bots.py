"""The scripted bots, as Policies."""

import numpy as np
from numpy.typing import NDArray

from ..envs.policy import Observations, Policy, sample
from ..envs.v0.features import FEATURE_RECORD, UNITS
from .scripted.strategies import SPARRING, STRATEGIES, Strategy
from .scripted.tactics import compile_plan, decide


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
        self._plan = compile_plan(strategy)

    def act(self, batch: Observations) -> NDArray[np.int64]:
        boldness = batch.memory[:, 0]
        if not boldness.all():
            np.copyto(boldness, 0.8 + 0.4 * batch.random[:, 0], where=boldness == 0)
        views = (batch.observation * UNITS).view(FEATURE_RECORD).reshape(-1)
        actions = np.empty(len(batch), np.int64)
        decide(self._plan, views, batch.action_mask, np.ascontiguousarray(boldness), actions)
        return actions


BOTS: dict[str, Policy] = {
    "idle": Idle(),
    "random": Random(),
    **{name: Scripted(strategy) for name, strategy in (STRATEGIES | SPARRING).items()},
}
BOTS_VERSION = 1
"""Raise it whenever a bot could play differently. The recorded games notice if it was not."""
