"""Users' own code, named as `py:module:name`."""

import hashlib
import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from ..bridge.cache import cache_dir
from ..bridge.errors import InputError, unknown
from ..bridge.paths import expanded
from . import plugin_files

PREFIX = "py:"
_loaded: dict[str, Any] = {}
_provided: dict[str, Any] = {}


class MissingCodeError(InputError):
    """A file needs code that is absent, or that the user has not named."""


class BrokenCodeError(InputError):
    """The code is there, and raised or exited as it was imported or made. That error is the `__cause__`."""


def is_plugin(name: str) -> bool:
    return name.startswith(PREFIX)


def choice(name: str, built_in: Sequence[str]) -> str:
    """A setting that is one of `built_in`, or a user's own. Nothing is imported yet."""
    if is_plugin(name):
        split(name)
    elif (name := name.strip().lower().replace("_", "-")) not in built_in:
        raise unknown("value", name, [*built_in, "py:module:name"])
    return name


def load(name: str) -> Any:
    """Import what the user has named. From then on, checkpoints that need it may import it too."""
    if name in _provided:
        return _provided[name]
    module_name, attribute = split(name)
    if module_name not in sys.modules:
        _look_here()
    with running(name, "load"):
        module = _import(module_name)
    if isinstance(module, ModuleNotFoundError):
        place = name.removeprefix(PREFIX).rpartition(":")[0]
        cause = f"there is no file {place}" if place.endswith(".py") else module
        raise InputError(f"cannot load {name}: {cause}")
    if not hasattr(module, attribute):
        raise unknown(
            f"name in {name.removeprefix(PREFIX).rpartition(':')[0]}",
            attribute,
            [each for each in vars(module) if each[0] != "_"],
        )
    if name not in _loaded and (mark := _mark(name)):
        with suppress(OSError):  # without the mark, the user is later asked for `--trust`
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()
    _loaded[name] = getattr(module, attribute)
    return _loaded[name]


def load_for(source: object, name: str) -> Any:
    """Load code that a file asks for. That runs it, so the user must have named or imported it before."""
    module_name, _ = split(name)
    if name not in _provided and module_name not in sys.modules:
        _look_here()
        if (mark := _mark(name)) is None:
            raise MissingCodeError(
                f"{source} needs {name}, and there is no module {module_name} here; "
                f"put it in the current folder or install it, and add --trust {name}"
            )
        if not mark.exists():
            raise MissingCodeError(
                f"{source} needs {name}, which is not run until you name it; "
                f"add --trust {name}, or in Python import {module_name} first"
            )
    try:
        return load(name)
    except InputError as error:
        raise MissingCodeError(f"{source} needs {name}: {error}") from error


def make(name: str, method: str, *arguments: object, **options: object) -> Any:
    """An instance of the class `name`, or the object of that name. It must have `method`."""
    found = load(name)
    if not callable(getattr(found, method, None)):
        raise InputError(f"{name} has no {method}() method")
    if not isinstance(found, type):
        if options:
            raise InputError(f"{name} is not a class, so it takes no options such as {min(options)}")
        return found
    with running(name, "make"):
        return found(*arguments, **options)


@contextmanager
def running(name: str, verb: str) -> Iterator[None]:
    """Run the user's code among its own files. Whatever it raises, but for Ctrl-C, is a BrokenCodeError."""
    with plugin_files.beside(split(name)[0]):
        try:
            yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise BrokenCodeError(f"cannot {verb} {name}: {describe(error)}") from error


def source_digest(name: str) -> str | None:
    """A hash of the file that holds `name`, if it was loaded from one."""
    file = getattr(sys.modules.get(split(name)[0]), "__file__", None)
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()[:16] if file else None


def loaded() -> dict[str, Any]:
    """What `load` has returned from the modules that are still imported, by name."""
    modules = {name: sys.modules.get(split(name)[0]) for name in _loaded}
    return {
        name: found
        for name, found in _loaded.items()
        if getattr(modules[name], split(name)[1], None) is found
    }


def provide(objects: Mapping[str, Any]) -> None:
    """Adopt another process's `loaded()`, in a worker that cannot see the user's files."""
    _provided.update(objects)


def split(name: str) -> tuple[str, str]:
    """The module, and the name in it. The module may be written as a path, with or without `.py`."""
    place, _, attribute = name.removeprefix(PREFIX).rpartition(":")
    stem = place.removesuffix(".py")
    module_name = stem.replace("/", ".").lstrip(".")
    if not module_name or not attribute:
        raise InputError(f"cannot read {name!r}; write py:module:name, such as py:my_bot:MyBot")
    file = expanded(f"{stem}.py")
    if place != file.stem and os.path.isfile(file):  # noqa: PTH113 (Path's own raises for a long name)
        _look_here()
        return plugin_files.module_of(file), attribute
    return module_name, attribute


def describe(error: BaseException) -> str:
    """One line on an error in a user's code, with its place."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    outside = last.filename.startswith("<") or last.line is None or last.filename == __file__
    said = traceback.TracebackException(type(error), error, None)  # even if its `__str__` raises
    return f"{type(error).__name__}: {said}" + f" ({last.filename}, line {last.lineno})" * (not outside)


def _import(module_name: str) -> ModuleType | ModuleNotFoundError:
    """Returns the error if this module is missing, and raises it if one that it imports is missing."""
    try:
        return importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if error.name and f"{module_name}.".startswith(f"{error.name}."):
            return error
        raise


def _look_here() -> None:
    """Put the current folder on `sys.path`, which `python -m` does and an installed command does not."""
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    importlib.invalidate_caches()


def _mark(name: str) -> Path | None:
    """The file which records that the user named this code in this place. Finding it imports nothing."""
    try:
        found = importlib.util.find_spec(split(name)[0].partition(".")[0])
    except ValueError:  # __main__
        return None
    if found is None:
        return None
    place = found.origin or list(found.submodule_search_locations or ())
    return cache_dir() / "named" / hashlib.sha256(f"{split(name)} {place}".encode()).hexdigest()[:32]
