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
