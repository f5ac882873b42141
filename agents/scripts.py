"""Scripts: the scripted bots' rules, played with any numbers."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from ..bridge.arrays import Array
from ..bridge.errors import unknown
from ..envs.policy import Observations, Policy
from ..envs.settings import Settings
from ..envs.spec import DEFAULT_SPEC, find_spec
from .bots import BOTS_VERSION, FAMILIES, Scripted
from .player import Player, spec_mark

__all__ = ["FAMILIES", "Script", "Scripts", "script_of"]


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
        """Its numbers, with the Family's defaults for those that it leaves out."""
        return {**FAMILIES[self.spec].starts[0], **self.numbers}

    def player(self, name: str) -> Player:
        key = f"script:{self.digest()}:{BOTS_VERSION}{spec_mark(find_spec(self.spec))}"
        return Player(name, Scripts([self]), key)


class Scripts(Scripted):
    """Plays any number of one Spec's scripts in one call. Each game follows the one that its memory names."""

    memory_size = 2
    WHICH = 1
    """The column of memory that holds the script's index."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self.spec, self.scripts, family = scripts[0].spec, scripts, FAMILIES[scripts[0].spec]
        self._plans = np.concatenate([family.plan(family.strategy_of(each.all_numbers)) for each in scripts])

    def _plans_of(self, batch: Observations) -> Array:
        return self._plans.take(batch.memory[:, self.WHICH].astype(np.int64))


def script_of(policy: Policy | None) -> Script | None:
    """The script that comes closest to how a bot plays, or None for a Policy that is not scripted."""
    if isinstance(policy, Scripts):
        return policy.scripts[0]
    if isinstance(policy, Scripted):
        return Script(spec=policy.spec, numbers=FAMILIES[policy.spec].numbers_of(policy.strategy))
    return None
