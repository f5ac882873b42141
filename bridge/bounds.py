"""Checks of the numbers that callers give, since kernels index with them and check no bounds."""

import operator
from typing import SupportsIndex

from .errors import InputError


def whole_number(what: str, given: SupportsIndex, lowest: int, highest: int) -> int:
    """Returns a plain `int`, because numba would compile a kernel again for any other type of integer."""
    try:
        number = operator.index(given)
    except TypeError:
        number = None
    if number is None or not lowest <= number <= highest:
        raise InputError(f"{what} must be a whole number from {lowest} to {highest}, not {given!r}")
    return number


def slot_index(slot: SupportsIndex, slots: int) -> int:
    return whole_number("a slot", slot, 0, slots - 1)
