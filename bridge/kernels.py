"""The decorators for compiled functions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from .indexing import UnsignedIndexing
from .kernel_cache import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False}


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """Kernels are compiled even under `NUMBA_DISABLE_JIT`, which goes on applying to the user's own code.

    They cannot run as plain Python: they rely on compiled integers' widths, and call each other by address.
    """
    with global_compiler_lock:
        numba.config.reload_config()
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def __reduce__(self) -> str:
        """It is pickled by name, as a function is."""
        return str(self.py_func.__qualname__)

    def compile(self, signature: Any) -> Any:
        with _jit_enabled():
            return super().compile(signature)


class _Helper(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, types: Any, keywords: Any) -> Any:
        """Widen the types, or numba would compile a helper again for each integer width and constant."""
        return super().get_call_template(tuple(map(_widened, types)), keywords)


def kernel(function: _Function) -> _Function:
    """Compile an entry point that Python calls. It releases the GIL, so that threads can share a batch."""
    compiled = _Kernel(function, targetoptions=_OPTIONS | {"nogil": True}, pipeline_class=UnsignedIndexing)
    compiled._cache = KernelCache(function)
    return cast(_Function, compiled)


def helper(function: _Function) -> _Function:
    """Compile a function that only kernels call. Leaving out its Python wrapper halves compile time.

    Neither kernels nor helpers may allocate arrays: reference counting is off, as it would cost more than
    most of these functions do.
    """
    options = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, _Helper(function, targetoptions=options, pipeline_class=UnsignedIndexing))


def _widened(argument: Any) -> Any:
    if isinstance(argument, numba.types.Integer) and argument != numba.uint64:
        return numba.int64
    return numba.types.unliteral(argument)
