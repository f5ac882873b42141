"""Copying and pickling objects whose arrays share memory.

numpy copies a view as an independent array. An env's kernels write through views, so a plain copy of the
env would never see what they write.
"""

import io
import pickle
from copy import deepcopy
from types import FunctionType
from typing import Any, NamedTuple, Self

import numpy as np

from ..bridge.arrays import Array


class CopiedDeeply:
    """Two envs cannot share a game, so even `copy.copy` makes a deep copy."""

    def __copy__(self) -> Self:
        return deepcopy(self)


class Packed(NamedTuple):
    """An object in a form that `deepcopy`, `pickle` and `cloudpickle` can each copy in their usual way."""

    structure: bytes
    """A pickle that refers to the `parts` by index. It holds each view as a place in another array."""
    parts: list[Any]
    """The arrays that own their memory, and the classes and functions, which may have no importable name."""


def pack(state: object, owner: object) -> Packed:
    """The state may refer back to its `owner`, which is then left to the outer copy."""
    packer = _Packer(file := io.BytesIO(), owner)
    packer.dump(state)
    return Packed(file.getvalue(), packer.parts)


def unpack(packed: Packed) -> Any:
    return _Unpacker(packed).load()


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, owner: object) -> None:
        super().__init__(file)
        self.parts: list[Any] = [owner]
        self._indices = {id(owner): 0}

    def persistent_id(self, item: Any) -> int | None:
        is_part = isinstance(item, type | FunctionType | np.ndarray) and not _is_view(item)
        if is_part and id(item) not in self._indices:
            self._indices[id(item)] = len(self.parts)
            self.parts.append(item)
        return self._indices.get(id(item))

    def reducer_override(self, item: Any) -> Any:
        if not _is_view(item):
            return NotImplemented
        offset = item.ctypes.data - item.base.ctypes.data if item.size else 0
        return _view, (item.base, offset, item.shape, item.strides, item.dtype, item.flags.writeable)


class _Unpacker(pickle.Unpickler):
    def __init__(self, packed: Packed) -> None:
        super().__init__(io.BytesIO(packed.structure))
        # Ray delivers arrays in read-only memory.
        self._parts = [
            part.copy() if isinstance(part, np.ndarray) and not part.flags.writeable else part
            for part in packed.parts
        ]

    def persistent_load(self, index: int) -> Any:
        return self._parts[index]


def _is_view(item: Any) -> bool:
    base = item.base if type(item) is np.ndarray else None
    return isinstance(base, np.ndarray) and base.flags.c_contiguous and not base.dtype.hasobject


def _view(
    base: Array, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], dtype: Any, writeable: bool
) -> Array:
    view: Array = np.ndarray(shape, dtype, base, offset, strides)
    view.flags.writeable = writeable
    return view
