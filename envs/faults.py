"""Calling a user's Policy, and reporting what went wrong in it."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..bridge.arrays import Array
from ..bridge.engine import Game
from ..bridge.errors import EngineError
from .missing_spec import hint_for_action, hint_for_error
from .policy import Observations, Policy, some_rows
from .spec import find_spec

FaultKind = Literal["raised", "exited", "died", "overran", "illegal"]
_LONGEST_CAUSE, _LONGEST_TRACEBACK = 500, 20_000


@dataclass(frozen=True)
class Fault:
    """What a Policy did in place of a move."""

    kind: FaultKind
    cause: str
    """What went wrong, in one line."""
    traceback: str = ""

    @classmethod
    def of(cls, error: BaseException) -> "Fault":
        """The Fault for a caught error. Its traceback leaves out the frame that caught it."""
        frames = error.__traceback__ and error.__traceback__.tb_next
        report = traceback.TracebackException(type(error), error, frames)
        cause = " ".join(f"{type(error).__name__}: {report}".split()).removesuffix(":")
        kind: FaultKind = "exited" if isinstance(error, SystemExit) else "raised"
        return cls(kind, cause[:_LONGEST_CAUSE], "".join(report.format()).rstrip()[-_LONGEST_TRACEBACK:])


class PolicyError(EngineError):
    """A Policy raised, exited or returned no action. The message has all that `details` has."""

    def __init__(self, message: str, details: dict[str, str | int] | None = None) -> None:
        super().__init__(message)
        self.details = details or {}
        """`player`, `kind`, `cause`, `traceback`, and the game's `map` and `seed` if known."""


@dataclass(frozen=True)
class Moves:
    """A Policy's actions, the seconds that they took and its faults, each by row."""

    actions: Array
    seconds: Array
    faults: dict[int, Fault]


class Forfeiting(ABC):
    """A Policy whose fault in a game of `referee.play` costs it that game, and ends nothing else."""

    @abstractmethod
    def moves(self, batch: Observations) -> Moves:
        """The arena calls this in place of `act`. A row with a fault must still get a legal action."""

    def act(self, batch: Observations) -> Array:
        """Envs have no forfeits, so there a fault is raised as an error."""
        moves = self.moves(batch)
        for fault in moves.faults.values():
            raise EngineError(f"{fault.cause}\n{fault.traceback}".rstrip())
        return moves.actions


def ask(
    policy: Policy, batch: Observations, name: str | None = None, game_of: Callable[[int], Game] | None = None
) -> Array:
    """The Policy's actions, all within the batch's Spec. Any fault but Ctrl-C becomes a PolicyError.

    The Policy sees a copy, so only `batch.memory` changes. `game_of` gives the game in a row of the batch.
    """
    if not isinstance(answer := attempt(policy, batch), Fault):
        return answer
    row, fault, among = 0, answer, len(batch)
    for each in range(len(batch) if len(batch) > 1 and game_of else 0):
        if isinstance(alone := attempt(policy, some_rows(batch, np.array([each]))), Fault):
            row, fault, among = each, alone, 1
            break
    name, game = name or type(policy).__name__, game_of(row) if game_of else None
    place = f" on {game.map} with seed {game.seed}" if game else ""
    place += f" or in one of {among - 1} other games" * bool(game and among > 1)
    where: dict[str, str | int] = {"map": game.map, "seed": game.seed} if game else {}
    raise PolicyError(
        f"{name} failed{place}: {fault.cause}\n{fault.traceback}".rstrip(),
        {"player": name, **vars(fault), **where},
    )


def attempt(policy: Policy, batch: Observations) -> Array | Fault:
    """Call `act` once, on a copy of the batch. `batch.memory` is written only if the call succeeds."""
    own = some_rows(batch, np.arange(len(batch)))
    try:
        answer = _checked(policy, policy.act(own), len(batch), len(find_spec(batch.spec).actions))
        if isinstance(answer, str):
            return Fault("illegal", f"{type(policy).__name__}.act {answer}"[:_LONGEST_CAUSE])
        if own.memory.size:
            batch.memory[:] = own.memory
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # SystemExit too, which would end the command as if all were well
        fault = Fault.of(error)
        return replace(fault, cause=fault.cause + hint_for_error(policy, error))
    return answer


def _checked(policy: Policy, returned: object, rows: int, count: int) -> Array | str:
    """The actions, or what is wrong with them."""
    wanted = "must return an array of one integer for each row"
    try:
        actions = np.asarray(returned)
    except Exception as error:  # such as lists of unequal length, or a tensor on a GPU
        return f"{wanted}, and its {type(returned).__name__} is no array: {error}"
    if isinstance(returned, list | tuple) and not {bool, np.bool_}.isdisjoint(map(type, returned)):
        return f"{wanted}, not True or False"
    if actions.shape != (rows,) or actions.dtype.kind not in "iu":
        found = f"{actions.dtype} of shape {actions.shape}" if actions.ndim else f"{returned!r:.60}"
        return f"{wanted}, here {rows}, not {found}"
    if (unsigned := actions.astype(np.uint64)).max(initial=0) >= count:  # a negative action becomes huge
        wrong = actions[unsigned >= count][0]
        hint = hint_for_action(policy, int(wrong))
        return f"returned {wrong}, which is outside the action space of 0 to {count - 1}{hint}"
    return unsigned.view(np.int64)
