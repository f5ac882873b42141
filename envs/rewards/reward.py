"""The interface for a user's own reward shaping."""

from dataclasses import dataclass
from typing import Protocol

from numpy.typing import ArrayLike

from ...bridge.arrays import Array
from ...bridge.errors import unknown
from ..interface import SeatArrays, Spec
from ..measures import MEASURES, measure_so_far


@dataclass(frozen=True)
class Standing:
    """How every seat of a BatchEnv stands now. Each array is [slot, seat]."""

    spec: Spec
    arrays: SeatArrays
    potentials: Array
    """[slot, seat, the built-in potentials]."""

    def feature(self, name: str) -> Array:
        """One of the Spec's features, in its natural unit."""
        return self.spec.feature(self.arrays.observation, name)

    def measure(self, name: str) -> Array:
        """One of the measures of a match, over the game so far."""
        if name not in MEASURES:
            raise unknown("measure", name, MEASURES)
        return measure_so_far(name, self.arrays.books, self.arrays.frames)


class Reward(Protocol):
    def potential(self, standing: Standing) -> ArrayLike:
        """Φ for each [slot, seat]. A step's reward gains the change in it."""
