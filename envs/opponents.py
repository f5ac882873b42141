"""The opponents that an env moves for: each is a Policy, a Player, or a player's name."""

import os
from typing import Protocol, runtime_checkable

from ..bridge.errors import InputError
from . import hooks
from .policy import Policy
from .spec import spec_of


@runtime_checkable
class Seated(Protocol):
    """What the env needs of a Player."""

    @property
    def policy(self) -> Policy | None: ...

    @property
    def stock_bot(self) -> str | None: ...


Opponent = Policy | Seated | str | os.PathLike[str]


def seat_opponent(opponent: Opponent) -> tuple[Policy | None, str | None]:
    """Returns the opponent's Policy and the name of its stock bot, one of which is None."""
    found = hooks.load_player(opponent) if isinstance(opponent, str | os.PathLike) else opponent
    if isinstance(found, Policy):
        spec_of(found)  # a wrong `spec` is refused now, and not when the first game starts
        return found, None
    if isinstance(found, Seated):
        return found.policy, found.stock_bot
    raise InputError(f"an opponent is a Policy, a Player or a player's name, not {opponent!r}")


def opponent_name(opponent: Opponent) -> str | None:
    """The name by which errors refer to the opponent, if it has one."""
    if isinstance(opponent, str | os.PathLike):
        return os.fspath(opponent)
    return None if isinstance(opponent, Policy) else getattr(opponent, "name", None)
