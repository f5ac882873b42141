"""The types of arrays and of their records, and records as bytes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Record: TypeAlias = Any
"""One element of a structured array. Kernels read its fields as attributes; plain Python indexes by name."""
Array: TypeAlias = NDArray[Any]


def raw(records: Array) -> Array:
    """View records as bytes, which numpy copies a hundred times faster than it copies their fields."""
    return records.view(np.uint8)


def plain(array: Array, dtype: type[np.generic] = np.float32) -> Array:
    """The array in the layout that kernels expect. Any other layout would make numba compile again."""
    flags = array.flags
    fits = flags.c_contiguous and flags.writeable and array.dtype == dtype
    return array if fits else np.array(array, dtype, order="C")
