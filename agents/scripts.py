"""Scripts: the scripted bots' rules, played with any numbers."""

from typing import Self

from pydantic import model_validator

from ..bridge.errors import unknown
from ..envs.policy import Policy
from ..envs.settings import Settings
from ..envs.spec import DEFAULT_SPEC, find_spec
from .bots import BOTS_VERSION, FAMILIES, Scripted
from .player import Player, spec_mark

__all__ = ["FAMILIES", "Script", "ScriptPolicy", "script_of"]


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
        return Player(name, ScriptPolicy(self), key)


class ScriptPolicy(Scripted):
    def __init__(self, script: Script) -> None:
        super().__init__(FAMILIES[script.spec].strategy_of(script.all_numbers), script.spec)
        self.script = script


def script_of(policy: Policy | None) -> Script | None:
    """The script that comes closest to how a bot plays, or None for a Policy that is not scripted."""
    if isinstance(policy, ScriptPolicy):
        return policy.script
    if isinstance(policy, Scripted):
        return Script(spec=policy.spec, numbers=FAMILIES[policy.spec].numbers_of(policy.strategy))
    return None
