"""Random numbers, from the `dice` field of a record."""

import numpy as np

from ..arrays import Record
from ..kernels import helper


@helper
def roll(owner: Record) -> int:
    """32 random bits: the upper half of Knuth's 64-bit linear congruential generator."""
    owner.dice = owner.dice * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(owner.dice >> np.uint64(32)))


@helper
def uniform(owner: Record) -> float:
    return roll(owner) / 2**32
