"""The interface for a user's own reward shaping."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from ...bridge.arrays import Array
from ...bridge.errors import InputError, unknown
from ..interface import Spec
from ..measures import MEASURES, measure_so_far


@dataclass(frozen=True)
class Standing:
    """How some games stand. Each array is [slot, seat], and a slot is one game at one moment."""

    spec: Spec
    arrays: Mapping[str, Array]
    """`observation`, `potentials`, and the `figures` from which the measures come."""

    @property
    def potentials(self) -> Array:
        """[slot, seat, the built-in potentials]."""
        return self.arrays["potentials"]

    def feature(self, name: str) -> Array:
        """One of the Spec's features, in its natural unit."""
        return self.spec.feature(self.arrays["observation"], name)

    def measure(self, name: str) -> Array:
        """One of the measures of a match, over the game so far."""
        if name not in MEASURES:
            raise unknown("measure", name, MEASURES)
        return measure_so_far(name, self.arrays)


class Reward(Protocol):
    def potential(self, standing: Standing) -> ArrayLike:
        """Φ for each [slot, seat]. A step's reward gains the change in it."""


def potential_of(reward: Reward, standing: Standing) -> Array:
    potential = np.array(reward.potential(standing), np.float32)
    if potential.shape != standing.potentials.shape[:2] or not np.isfinite(potential).all():
        raise InputError(f"{type(reward).__name__} must give a finite potential for each [slot, seat]")
    return potential
