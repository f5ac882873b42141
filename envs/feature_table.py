"""A compiled Spec's features, as a table from which their names, units and layout follow."""

from typing import Any

import numpy as np

from ..bridge.arrays import Array
from ..bridge.kernels import helper
from .interface import FEATURE_LIMIT

FeatureTable = tuple[tuple[str, int, tuple[str, ...], str], ...]
"""Rows of name, unit, the names of its parts if it has several, and meaning.

A feature is its natural value divided by its unit. Units are powers of two, so that counts come back exact.
"""


def lay_out(table: FeatureTable) -> tuple[tuple[str, ...], Array, np.dtype[Any]]:
    """Each column's name and unit, and the record that shows a row of them by name."""
    columns = [
        (f"{name}_{part}" if part else name, unit) for name, unit, parts, _ in table for part in parts or [""]
    ]
    record = np.dtype([(name, "f4", (len(parts),) if parts else ()) for name, _, parts, _ in table])
    return tuple(name for name, _ in columns), np.array([unit for _, unit in columns], np.float32), record


@helper
def scale(row: Array, scales: Array) -> None:
    """From natural values to features, in place. `scales` are the reciprocals of the units."""
    limit = np.float32(FEATURE_LIMIT)
    for column in range(len(row)):
        row[column] = min(max(row[column] * scales[column], -limit), limit)
