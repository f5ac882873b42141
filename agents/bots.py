"""The scripted bots, as Policies."""

import numpy as np
from numpy.typing import NDArray

from ..bridge.arrays import Array
from ..bridge.errors import InputError
from ..envs.policy import Observations, Policy, sample
from ..envs.spec import find_spec
from .scripted.v0.family import V0
from .scripted.v1 import presets
from .scripted.v1.family import V1

FAMILIES = {"v0": V0, "v1": V1}


class Idle:
    """Does nothing, though its commander still deploys the MCV."""

    def act(self, batch: Observations) -> NDArray[np.int64]:
        return np.zeros(len(batch), np.int64)


class Random:
    """Takes any legal action, with equal probability."""

    def act(self, batch: Observations) -> NDArray[np.int64]:
        return sample(batch.action_mask, batch.random[:, 0])


class Scripted:
    """Follows a Strategy of the Spec `spec`. Its first float of memory is how bold it is in this game."""

    memory_size = 1

    def __init__(self, strategy: object, spec: str = "v1") -> None:
        self.strategy, self.spec, self._plans = strategy, spec, FAMILIES[spec].plan(strategy)

    def act(self, batch: Observations) -> NDArray[np.int64]:
        family, spec = FAMILIES[self.spec], find_spec(self.spec)
        given = batch.observation.shape[1:], batch.action_mask.shape
        if given != ((len(spec.features),), (len(batch), len(spec.actions))):  # The kernel checks no bounds.
            raise InputError(
                f"a bot of {self.spec} needs {len(spec.features)} features and a mask of {len(spec.actions)} "
                f"actions in each row, and was given shapes {batch.observation.shape} and {given[1]}"
            )
        boldness, actions = batch.memory[:, 0], np.empty(len(batch), np.int64)
        if not boldness.all():
            np.copyto(boldness, 0.8 + 0.4 * batch.random[:, 0], where=boldness == 0)
        views = (batch.observation * spec.units).view(family.view).reshape(-1)
        family.decide(
            self._plans_of(batch), views, batch.action_mask, np.ascontiguousarray(boldness), actions
        )
        return actions

    def _plans_of(self, batch: Observations) -> Array:
        return self._plans


ScriptedV1 = Scripted
BOTS: dict[str, Policy] = {
    **{name: Scripted(strategy) for name, strategy in V1.bots.items()},
    "idle": Idle(),
    "random": Random(),
    **{name: Scripted(strategy, "v0") for name, strategy in V0.bots.items()},
}
BOTS_VERSION = 1
"""Raise it whenever a bot or a script could play differently. The recorded games notice if it was not."""


def bot_version(name: str) -> int:
    return BOTS_VERSION + presets.REVISIONS.get(name, 0)
