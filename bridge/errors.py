"""The errors that reach users as a message instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave or set up is wrong. The message names the cause; the exit status is 2."""


class EngineError(RuntimeError):
    """Games could not be played, through no fault of the input. The exit status is 1."""


def unknown(what: str, given: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest valid one."""
    names = list(choices)
    nearest = get_close_matches(given.lower(), names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {what} {given!r}; {hint}")
