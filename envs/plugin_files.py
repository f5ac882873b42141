"""Importing a user's file by its path, so that it finds the files beside it and no other user's.

Its folder is a package. In that package's modules, `import utils` means the package's own `utils`, if any.
"""

import builtins
import hashlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

_folders: dict[str, Path] = {}
"""The users' folders, by the name of their package."""
_files: dict[str, Path] = {}
"""The files that users named, by the name of their module."""


def module_of(file: Path) -> str:
    """The name under which `file` can now be imported. Finding it runs none of the user's code."""
    parts, place = file.with_suffix("").parts, file.absolute()
    if not any("." in part for part in parts) and not file.is_absolute() and _is_here(parts[0]):
        package = ".".join(parts[:-1])  # as `import` would name it
        if not package:
            return file.stem
    else:
        package = f"_folder_{hashlib.sha256(bytes(place.parent.resolve())).hexdigest()[:12]}"
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [str(place.parent.resolve())]
        sys.modules.setdefault(package, module_from_spec(spec))
    name = f"{package}.{file.stem.replace('.', '·')}"
    _folders[package], _files[name] = place.parent.resolve(), place
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    return name


def package_of(module: str) -> str | None:
    """The package of the user's folder that a module is in, if any."""
    return max((each for each in _folders if module.startswith(f"{each}.")), key=len, default=None)


@contextmanager
def beside(module: str) -> Iterator[None]:
    """For a while, let `pickle`, `torch.load` and `import_module` too find the files beside a module."""
    if (package := package_of(module)) is None or str(_folders[package]) in sys.path:
        yield
        return
    folder, known = _folders[package], set(sys.modules)
    sys.path.append(added := str(folder))
    try:
        yield
    finally:
        sys.path[:] = [entry for entry in sys.path if entry is not added]
        new = set(sys.modules) - known
        own = {name for name in new if "." not in name and _lies_in(sys.modules[name], folder / name)}
        for name in new:
            if name.partition(".")[0] in own:
                del sys.modules[name]


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if (package := package_of(name)) is None:
            return None
        spec = spec_from_file_location(name, _files[name]) if name in _files else None
        spec = spec or PathFinder.find_spec(name, path)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.origin, package)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, package: str) -> None:
        super().__init__(name, path)
        self._package = package

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        super().exec_module(module)

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        top = name.partition(".")[0]
        # C code, such as pickle's, passes a list, and then looks for the plain name in `sys.modules`.
        if level or isinstance(fromlist, list) or not _is_beside(top, _folders[self._package]):
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        module = builtins.__import__(f"{self._package}.{name}", globals, locals, fromlist or ())
        return module if fromlist else sys.modules[f"{self._package}.{top}"]


@cache
def _is_beside(name: str, folder: Path) -> bool:
    """Whether `import name` means a file in the folder."""
    own = None if name in sys.stdlib_module_names else PathFinder.find_spec(name, [str(folder)])
    if own is None or name == __name__.partition(".")[0]:
        return False
    if own.origin and not (folder / "__init__.py").exists():
        return True
    # A real package, or a mere folder of data, must not hide an installed module.
    other = _plain_spec(name)
    return other is None or other.origin in (None, own.origin)


def _is_here(name: str) -> bool:
    """Whether `import name` means the file or folder of that name in the current folder."""
    spec, place = _plain_spec(name), Path.cwd() / name
    return spec is not None and (
        spec.origin == f"{place}.py" or str(place) in (spec.submodule_search_locations or ())
    )


def _plain_spec(name: str) -> ModuleSpec | None:
    with suppress(ValueError):  # a module without one, such as __main__
        return find_spec(name)
    return None


def _lies_in(module: object, place: Path) -> bool:
    names = getattr(module, "__dict__", {})
    return names.get("__file__") == f"{place}.py" or str(place) in names.get("__path__", ())
