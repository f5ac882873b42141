"""Writing numbers and lists for a reader."""

from collections.abc import Sequence

import numpy as np


def short(value: float, digits: int = 3) -> str:
    """A number with a metric suffix, such as 1.5M for 1,500,000."""
    value = float(f"{value:.{digits}g}")
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= unit:
            return f"{value / unit:.{digits}g}{suffix}"
    return f"{value + 0.0:.{digits}g}"


def elided(name: str, longest: int = 14) -> str:
    """Shorten a long name in the middle, since a snapshot's number is at the end."""
    return name if len(name) <= longest else f"{name[: longest - 5]}…{name[-4:]}"


def clock(seconds: float) -> str:
    """Minutes and seconds, such as 2:05."""
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def with_interval(value: float, interval: Sequence[float], sign: str = "") -> str:
    return f"{value:{sign}.3f} ({interval[0]:{sign}.2f} to {interval[1]:{sign}.2f})"


def evenly_spaced(length: int, count: int) -> list[int]:
    """Up to `count` indices into a list of that length, from its first item to its last."""
    return sorted(set(np.linspace(0, length - 1, count).round().astype(int).tolist()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str], most: int = 3) -> str:
    """Such as "a, b, c and 4 more"."""
    words = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else list(items)
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
