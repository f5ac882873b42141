"""The decorators for compiled functions."""

import atexit
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from .kernel_cache import KernelCache
from .pipeline import Pipeline

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_COMPILE = "import pickle, sys; kernel, signature = pickle.load(sys.stdin.buffer); kernel.compile(signature)"


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """Kernels are compiled even under `NUMBA_DISABLE_JIT`, which goes on applying to the user's own code.

    They cannot run as plain Python: they rely on compiled integers' widths, and call each other by address.
    The garbage collector rests meanwhile, which saves a tenth of the time.
    """
    with global_compiler_lock:
        numba.config.reload_config()
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
        collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled
            if collecting:
                gc.enable()


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    _ahead: "subprocess.Popen[bytes] | None" = None

    def __reduce__(self) -> str:
        """It is pickled by name, as a function is."""
        return str(self.py_func.__qualname__)

    def compile(self, signature: Any) -> Any:
        if self._ahead:
            self._ahead.wait()
        with _jit_enabled():
            return super().compile(signature)

    def compile_ahead(self, signature: Any) -> None:
        """If the cache lacks this kernel, another process puts it there, while this one compiles others."""
        if not (self._ahead or self.overloads) and self._cache.lacks(signature, self.targetctx):
            self._ahead = subprocess.Popen(
                [sys.executable, "-P", "-c", _COMPILE],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
            atexit.register(self._ahead.kill)
            assert self._ahead.stdin
            with suppress(OSError), self._ahead.stdin as pipe:  # If it fails, `compile` does the work.
                pickle.dump((self, signature), pipe)


class _Helper(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, types: Any, keywords: Any) -> Any:
        """Widen the types, or numba would compile a helper again for each integer width and constant."""
        return super().get_call_template(tuple(map(_widened, types)), keywords)


def kernel(function: _Function) -> _Function:
    """Compile an entry point that Python calls. It releases the GIL, so that threads can share a batch."""
    compiled = _Kernel(function, targetoptions=_OPTIONS | {"nogil": True}, pipeline_class=Pipeline)
    compiled._cache = KernelCache(function)
    return cast(_Function, compiled)


def helper(function: _Function) -> _Function:
    """Compile a function that only kernels call. Leaving out its Python wrapper halves compile time.

    Neither kernels nor helpers may allocate arrays: reference counting is off, as it would cost more than
    most of these functions do.
    """
    options = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(_Function, _Helper(function, targetoptions=options, pipeline_class=Pipeline))


def _widened(argument: Any) -> Any:
    if isinstance(argument, numba.types.Integer) and argument != numba.uint64:
        return numba.int64
    return numba.types.unliteral(argument)
