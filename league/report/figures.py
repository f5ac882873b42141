"""Numbers and lists as they are written for a reader."""

from collections.abc import Sequence


def short(value: float, digits: int = 3) -> str:
    """1,500,000 is 1.5M."""
    value = float(f"{value:.{digits}g}")
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= unit:
            return f"{value / unit:.{digits}g}{suffix}"
    return f"{value + 0.0:.{digits}g}"


def elided(name: str, longest: int = 14) -> str:
    """Cut in the middle, since a snapshot's number is at the end."""
    return name if len(name) <= longest else f"{name[: longest - 5]}…{name[-4:]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str], most: int = 3) -> str:
    """Such as "a, b, c and 4 more"."""
    words = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else list(items)
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
