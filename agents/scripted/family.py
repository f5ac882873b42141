"""A Family: one Spec's scripted rules, the bots that follow them, and the numbers that a search may vary."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...bridge.arrays import Array

Numbers = Mapping[str, float]


@dataclass(frozen=True)
class Family:
    bots: Mapping[str, Any]
    """The Strategy of each shipped bot."""
    ranges: Mapping[str, tuple[float, float]]
    starts: Sequence[Numbers]
    """The scripts from which a search starts. The first also supplies any number that a script leaves out."""
    strategy_of: Callable[[Numbers], Any]
    numbers_of: Callable[[Any], dict[str, float]]
    plan: Callable[[Any], Array]
    """Turns a Strategy into the record that `decide` reads."""
    decide: Callable[[int, int, Array, Array, Array, Array, Array], None]
    view: np.dtype[np.void]
    """The record type through which `decide` reads a row of features by name."""

    def point(self, numbers: Numbers) -> Array:
        """Each number as a share of its range."""
        return np.array([(numbers[name] - low) / (high - low) for name, (low, high) in self.ranges.items()])

    def numbers(self, point: Array) -> dict[str, float]:
        """The inverse of `point`, to three digits. What lies outside a range is moved to its edge."""
        return {
            name: min(max(float(f"{low + share * (high - low):.3g}"), low), high)
            for (name, (low, high)), share in zip(self.ranges.items(), point.tolist(), strict=True)
        }
