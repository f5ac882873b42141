"""Scripts: the scripted bots' rules, with any numbers. Each Spec that has such rules is a Family."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from ..bridge.arrays import Array
from ..bridge.errors import unknown
from ..envs.policy import Observations, Policy
from ..envs.settings import Settings
from ..envs.spec import DEFAULT_SPEC, find_spec
from ..envs.v0 import features as v0_features
from ..envs.v1 import features as v1_features
from .bots import BOTS_VERSION, Scripted, ScriptedV1, follow
from .player import Player, spec_mark
from .scripted.v0 import numbers as v0_numbers
from .scripted.v0 import tactics as v0_tactics
from .scripted.v0.strategies import SPARRING, STRATEGIES
from .scripted.v1 import presets
from .scripted.v1 import strategy as v1_strategy
from .scripted.v1 import tactics as v1_tactics

Numbers = Mapping[str, float]


@dataclass(frozen=True)
class Family:
    ranges: Mapping[str, tuple[float, float]]
    starts: Sequence[Numbers]
    """Those of the shipped bots. The first stands in for whatever a script leaves out."""
    plan: Callable[[Numbers], Array]
    decide: Callable[[Array, Array, Array, Array, Array], None]
    view: np.dtype[np.void]
    """A row of features, seen by name."""

    def point(self, numbers: Numbers) -> Array:
        """Each number as a share of its range."""
        return np.array([(numbers[name] - low) / (high - low) for name, (low, high) in self.ranges.items()])

    def numbers(self, point: Array) -> dict[str, float]:
        """The inverse of `point`, to three digits. What lies outside a range is moved to its edge."""
        return {
            name: min(max(float(f"{low + share * (high - low):.3g}"), low), high)
            for (name, (low, high)), share in zip(self.ranges.items(), point.tolist(), strict=True)
        }


FAMILIES = {
    "v0": Family(
        v0_numbers.RANGES,
        [v0_numbers.numbers_of(each) for each in (STRATEGIES["balanced"], *(STRATEGIES | SPARRING).values())],
        lambda numbers: v0_tactics.compile_plan(v0_numbers.strategy_of(numbers)),
        v0_tactics.decide,
        v0_features.FEATURE_RECORD,
    ),
    "v1": Family(
        v1_strategy.RANGES,
        [asdict(each) for each in (v1_strategy.Strategy(), *presets.STRATEGIES.values())],
        lambda numbers: v1_strategy.Strategy(**numbers).record(),
        v1_tactics.decide,
        v1_features.FEATURE_RECORD,
    ),
}


class Script(Settings):
    spec: str = DEFAULT_SPEC
    numbers: dict[str, float]

    @model_validator(mode="after")
    def _within_its_family(self) -> Self:
        if self.spec not in FAMILIES:
            raise unknown("Spec with scripts", self.spec, FAMILIES)
        ranges = FAMILIES[self.spec].ranges
        for name, value in self.numbers.items():
            if name not in ranges:
                raise unknown(f"number of a {self.spec} script", name, ranges)
            if not ranges[name][0] <= value <= ranges[name][1]:
                raise ValueError("numbers.{} is from {} to {}, not {:g}".format(name, *ranges[name], value))
        return self

    @property
    def all_numbers(self) -> dict[str, float]:
        """With those that it leaves out."""
        return {**FAMILIES[self.spec].starts[0], **self.numbers}

    def player(self, name: str) -> Player:
        key = f"script:{self.digest()}:{BOTS_VERSION}{spec_mark(find_spec(self.spec))}"
        return Player(name, Scripts([self]), key)


class Scripts:
    """Plays any number of a Family's scripts in one call. A game follows the one that its memory names."""

    memory_size = 2
    WHICH = 1
    """The column of memory with the script's index. The other holds how bold it is in this game."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self.spec, self.scripts, family = scripts[0].spec, scripts, FAMILIES[scripts[0].spec]
        self._plans = np.concatenate([family.plan(each.all_numbers) for each in scripts])

    def act(self, batch: Observations) -> NDArray[np.int64]:
        family = FAMILIES[self.spec]
        plans = self._plans.take(batch.memory[:, self.WHICH].astype(np.int64))
        views = (batch.observation * find_spec(self.spec).units).view(family.view)
        return follow(family.decide, plans, views, batch)


def script_of(policy: Policy | None) -> Script | None:
    """The numbers by which a bot or a script plays, or the nearest, if it has any."""
    if isinstance(policy, Scripted):
        return Script(numbers=v0_numbers.numbers_of(policy.strategy))
    if isinstance(policy, ScriptedV1):
        return Script(spec=policy.spec, numbers=asdict(policy.strategy))
    return policy.scripts[0] if isinstance(policy, Scripts) else None
