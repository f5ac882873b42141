"""The opponents that an env moves for: each is a Policy, a Player, or a player's name."""

import os
import pkgutil
from typing import Protocol, runtime_checkable

from ..bridge.errors import InputError
from .policy import Policy

_LOAD_PLAYER = "openra_league.league.players:load_player"
"""It is imported only when a name is given, because `envs` must not depend on `league`."""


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
    if isinstance(opponent, str | os.PathLike):
        opponent = pkgutil.resolve_name(_LOAD_PLAYER)(opponent)
    if isinstance(opponent, Policy):
        return opponent, None
    if isinstance(opponent, Seated):
        return opponent.policy, opponent.stock_bot
    raise InputError(f"an opponent is a Policy, a Player or a player's name, not {opponent!r}")


def opponent_name(opponent: Opponent) -> str | None:
    """The name by which errors refer to the opponent, if it has one."""
    if isinstance(opponent, str | os.PathLike):
        return os.fspath(opponent)
    return None if isinstance(opponent, Policy) else getattr(opponent, "name", None)
