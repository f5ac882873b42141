"""The scripted bots, as Policies."""

import numpy as np

from ..bridge.arrays import Array
from ..bridge.calls import Call
from ..bridge.kernels import kernel
from ..envs.policy import Observations, Policy, draw
from ..envs.spec import find_spec
from ..envs.turns import Compiled, check_fit
from .scripted.v0.family import V0
from .scripted.v1 import presets
from .scripted.v1.family import V1

FAMILIES = {"v0": V0, "v1": V1}


class Idle(Compiled):
    """Does nothing, though its commander still deploys the MCV."""

    def calls(self, batch: Observations, actions: Array, probabilities: Array) -> list[Call]:
        return []


class Random(Compiled):
    """Takes any legal action, with equal probability."""

    def calls(self, batch: Observations, actions: Array, probabilities: Array) -> list[Call]:
        return [Call(_take_any, batch.action_mask, batch.random, actions)]


class Scripted(Compiled):
    """Follows a Strategy of the Spec `spec`. Its one float of memory is how bold it is in this game."""

    memory_size = 1

    def __init__(self, strategy: object, spec: str = "v1") -> None:
        self.strategy, self.spec, self._plan = strategy, spec, FAMILIES[spec].plan(strategy)

    def calls(self, batch: Observations, actions: Array, probabilities: Array) -> list[Call]:
        family, spec = FAMILIES[self.spec], find_spec(self.spec)
        check_fit(batch, spec, self.memory_size)
        natural, boldness = np.empty_like(batch.observation), batch.memory.reshape(-1)
        views = natural.view(family.view).reshape(-1)
        return [
            Call(_look, batch.observation, spec.units, batch.random, boldness, natural),
            Call(family.decide, self._plan, views, batch.action_mask, boldness, actions),
        ]


@kernel
def _take_any(first: int, last: int, masks: Array, randoms: Array, actions: Array) -> None:
    for row in range(first, last):
        actions[row] = draw(masks[row], randoms[row, 0])


@kernel
def _look(
    first: int, last: int, observations: Array, units: Array, randoms: Array, boldness: Array, natural: Array
) -> None:
    """Write the features in their natural units. At the start of a game, draw the bot's boldness."""
    for row in range(first, last):
        for column in range(len(units)):
            natural[row, column] = observations[row, column] * units[column]
        if boldness[row] == 0:
            boldness[row] = np.float32(0.8) + np.float32(0.4) * randoms[row, 0]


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
