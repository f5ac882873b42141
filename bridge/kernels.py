"""The decorator for compiled functions, with a disk cache that notices edits to imported files."""

import hashlib
import re
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import UserProvidedCacheLocator
from numba.core.registry import CPUDispatcher

from .cache import cache_dir
from .indexing import UnsignedIndexing

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "pipeline_class": UnsignedIndexing, "_nrt": False}
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
KernelCall = tuple[Any, tuple[Any, ...]]
"""A kernel and its arguments."""
_recording = ContextVar[list[KernelCall] | None]("recording", default=None)


@cache
def _imports(file: Path) -> list[Path]:
    found = []
    for dots, module, names in _RELATIVE_IMPORT.findall(file.read_text(encoding="utf-8")):
        base = file.parents[len(dots) - 1].joinpath(*module.split("."))
        found += [base.with_suffix(".py"), *(base / f"{name}.py" for name in re.findall(r"\w+", names))]
    return [path for path in found if path.is_file()]


@cache
def source_hash(file: Path) -> str:
    """A hash of a source file, of every project file that it imports, and of their same-named tables."""
    files, pending = set(), [file.resolve()]
    while pending:
        if (path := pending.pop()) not in files:
            files.add(path)
            pending += _imports(path)
    files |= {table for path in files if (table := path.with_suffix(".csv")).is_file()}
    texts = sorted(path.read_text(encoding="utf-8") for path in files)
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


class _AnyInstall(UserProvidedCacheLocator):  # type: ignore[misc]
    """Leaves the source's path out of the cache's, so that installs of the same code share their kernels."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return Path(py_file).parent.name


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if (calls := _recording.get()) is None:
            return super().__call__(*arguments, **keywords)
        return calls.append((self, arguments))


def recorded(work: Callable[[], object]) -> list[KernelCall]:
    """The calls of kernels that `work` makes. They are not carried out."""
    calls: list[KernelCall] = []
    token = _recording.set(calls)
    try:
        work()
    finally:
        _recording.reset(token)
    return calls


def kernel(function: _Function) -> _Function:
    """Compile an entry point that Python calls. It releases the GIL, so that threads can share a batch."""
    # numba keys its cache on the function's own file alone; a folder per source hash covers the imports.
    folder = cache_dir() / "kernels" / source_hash(Path(function.__code__.co_filename))
    config = numba.config
    previous = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    # Where the cache cannot be written, numba goes on to its own places.
    locators = f"{__name__}.{_AnyInstall.__name__},InTreeCacheLocator,UserWideCacheLocator"
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), locators
    try:
        compiled = numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = previous
    compiled.__class__ = _Kernel
    return cast(_Function, compiled)


def helper(function: _Function) -> _Function:
    """Compile a function that only kernels call. Leaving out its Python wrapper halves compile time.

    Neither kernels nor helpers may allocate arrays: reference counting is off, as it would cost more than
    most of these functions do.
    """
    compiled = numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
    # Left alone, numba would compile it again for every width of integer, and for every constant passed.
    template = compiled.get_call_template
    compiled.get_call_template = lambda types, keywords: template(tuple(map(_widened, types)), keywords)
    return cast(_Function, compiled)


def _widened(argument: Any) -> Any:
    if isinstance(argument, numba.types.Integer) and argument != numba.uint64:
        return numba.int64
    return numba.types.unliteral(argument)
