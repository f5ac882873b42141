"""Whoever can take a seat: a Policy, or one of OpenRA's own bots."""

from dataclasses import dataclass, field
from typing import Self

from ..agents.bots import BOTS, bots_version
from ..bridge.engine import STOCK_BOTS
from ..bridge.errors import InputError, unknown
from ..envs.policy import Policy


@dataclass(frozen=True)
class Player:
    name: str
    policy: Policy | None = field(default=None, compare=False, repr=False)
    key: str | None = None
    """Changes whenever the player could play differently. Rankings keep no games of a player without one."""
    stock_bot: str | None = None
    """One of STOCK_BOTS, in place of a Policy."""

    def __post_init__(self) -> None:
        if self.stock_bot is None and not isinstance(self.policy, Policy):
            raise InputError(f"{self.name} is not a Policy: it has no act(batch) method")

    @classmethod
    def bot(cls, name: str) -> Self:
        """One of the scripted bots, such as `balanced`."""
        if name not in BOTS:
            raise unknown("bot", name, BOTS)
        return cls(f"bot:{name}", BOTS[name], key=f"bot:{name}:{bots_version()}")

    @classmethod
    def stock(cls, name: str) -> Self:
        """One of OpenRA's own bots, such as `normal`. The engine's build covers its version."""
        if name not in STOCK_BOTS:
            raise unknown("OpenRA bot", name, STOCK_BOTS)
        return cls(f"openra:{name}", key=f"openra:{name}", stock_bot=name)

    @property
    def needs_entities(self) -> bool:
        return bool(getattr(self.policy, "needs_entities", False))
