"""The types of arrays and of their records, and records as bytes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Record: TypeAlias = Any
"""One element of a structured array. Kernels read its fields as attributes; plain Python indexes by name."""
Array: TypeAlias = NDArray[Any]


def raw(records: Array) -> Array:
    """numpy copies records field by field, which is a hundred times slower than copying their bytes."""
    return records.view(np.uint8)
