"""The disk cache of compiled kernels. A file that is damaged, or cannot be written, costs only a compilation.

It replaces numba's own cache, which misses edits to imported files, runs damaged machine code, and ignores
settings such as `NUMBA_BOUNDSCHECK`.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache, _cache_log
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from .cache import cache_dir, keep, recall

_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE")
"""Those of numba's settings that change the machine code."""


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


class KernelCache(NullCache):  # type: ignore[misc]
    """One file for each signature of a function. Installs of the same source share their files."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._folder = cache_dir() / "kernels" / source_hash(Path(function.__code__.co_filename))

    def lacks(self, signature: Any, context: Any) -> bool:
        """Whether it has no file for that signature, and could take one."""
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        return os.access(self._folder, os.W_OK) and not self._path(signature, context).exists()

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context)
        if (data := recall(path)) is None:
            return None
        _cache_log("[cache] data loaded from %r", str(path))
        return CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # it holds addresses that are good only in this process
            return
        path = self._path(signature, compiled.target_context)
        if keep(path, dumps(compiled._reduce())):
            _cache_log("[cache] data saved to %r", str(path))

    def _path(self, signature: Any, context: Any) -> Path:
        settings = [str(getattr(numba.config, name)) for name in _SETTINGS]
        versions = numba.__version__, sys.implementation.cache_tag, context.codegen().magic_tuple()
        key = self._function.__module__, self._function.__code__.co_firstlineno, *map(str, signature)
        digest = hashlib.sha256(repr((key, settings, versions)).encode()).hexdigest()[:16]
        return self._folder / f"{self._function.__name__}-{digest}.nbc"
