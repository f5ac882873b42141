"""Whom an env plays itself: a Policy, a Player, or a player's name."""

import os
import pkgutil
from typing import Protocol, runtime_checkable

from ..bridge.errors import InputError
from .policy import Policy

_LOAD_PLAYER = "openra_league.league.players:load_player"
"""Names stand for checkpoints and seasons, of which the env knows nothing. So it is found when needed."""


@runtime_checkable
class Seated(Protocol):
    """What the env needs of a Player."""

    @property
    def policy(self) -> Policy | None: ...

    @property
    def stock_bot(self) -> str | None: ...


Opponent = Policy | Seated | str | os.PathLike[str]


def seat_opponent(opponent: Opponent) -> tuple[Policy | None, str | None]:
    """Its Policy, or else the name of the stock bot that it is."""
    if isinstance(opponent, str | os.PathLike):
        opponent = pkgutil.resolve_name(_LOAD_PLAYER)(opponent)
    if isinstance(opponent, Policy):
        return opponent, None
    if isinstance(opponent, Seated):
        return opponent.policy, opponent.stock_bot
    raise InputError(f"an opponent is a Policy, a Player or a player's name, not {opponent!r}")


def opponent_name(opponent: Opponent) -> str | None:
    """What errors call it, if it has a name."""
    if isinstance(opponent, str | os.PathLike):
        return os.fspath(opponent)
    return None if isinstance(opponent, Policy) else getattr(opponent, "name", None)
