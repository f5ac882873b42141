"""Whoever can take a seat: a Policy, or one of OpenRA's own bots."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ..bridge.engine import STOCK_BOTS
from ..bridge.errors import InputError, unknown
from ..envs import plugins
from ..envs.policy import Policy
from ..envs.spec import DEFAULT_SPEC, Spec, spec_of
from .bots import BOTS, bot_version
from .checkpoint import Checkpoint


@dataclass(frozen=True)
class Player:
    name: str
    policy: Policy | None = field(default=None, compare=False, repr=False)
    key: str | None = None
    """Changes whenever the player could play differently. Rankings keep no games of a player without one."""
    stock_bot: str | None = None
    """One of STOCK_BOTS, in place of a Policy."""
    rules: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The keys of EnvConfig under which it trained, as far as they are known."""
    steps: int | None = field(default=None, compare=False, repr=False)
    """The number of steps for which it trained, if it is a checkpoint that records them."""

    def __post_init__(self) -> None:
        if self.stock_bot is None and not isinstance(self.policy, Policy):
            raise InputError(f"{self.name} is not a Policy: it has no act(batch) method")
        try:
            spec_of(self.policy)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    @classmethod
    def bot(cls, name: str) -> Self:
        """One of the scripted bots, such as `steady`."""
        if name not in BOTS:
            raise unknown("bot", name, BOTS)
        return cls(
            f"bot:{name}", BOTS[name], key=f"bot:{name}:{bot_version(name)}{spec_mark(spec_of(BOTS[name]))}"
        )

    @classmethod
    def network(cls, name: str, checkpoint: Checkpoint, greedy: bool = False) -> Self:
        policy = checkpoint.policy(greedy)
        sources = "".join(f":{plugins.source_digest(each)}" for each in checkpoint.needs)
        key = checkpoint.sha256 + sources + spec_mark(spec_of(policy)) + ":greedy" * greedy
        steps = checkpoint.info.get("steps")
        return cls(name, policy, key, steps=steps if isinstance(steps, int) else None)

    @classmethod
    def stock(cls, name: str) -> Self:
        """One of OpenRA's own bots, such as `normal`. The engine's build covers its version."""
        if name not in STOCK_BOTS:
            raise unknown("OpenRA bot", name, STOCK_BOTS)
        return cls(f"openra:{name}", key=f"openra:{name}", stock_bot=name)

    @property
    def spec(self) -> Spec:
        return spec_of(self.policy)


def spec_mark(spec: Spec) -> str:
    """The text that a Spec adds to its players' keys. `v0` adds none, so that stored keys stay valid."""
    return "" if spec.name == DEFAULT_SPEC else f":{spec.label}"
