"""Finding the source that a player's name stands for, and copying it. None of it is run here."""

import ast
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...bridge.errors import InputError
from ...bridge.paths import expanded
from ...envs.plugins import PREFIX, split
from ..files.bot_files import files_used_by, syntax_of
from ..report.figures import listed

MAX_BYTES, MAX_FILES = 10**9, 10_000
_INSTALLED = {"site-packages", "dist-packages"}


@dataclass(frozen=True)
class Source:
    file: Path
    attribute: str
    whole: Path | None = None
    """The folder to copy with all that it holds. Without one, the file is copied with those that it uses."""
    package: bool = False
    """Whether `whole` is imported as a package."""

    @property
    def top(self) -> Path:
        return self.whole or self.file.parent

    @property
    def name(self) -> str:
        """Its `py:` name, as seen from the file's folder."""
        dotted = ".".join(self.file.relative_to(self.top.parent).with_suffix("").parts)
        module = dotted.removesuffix(".__init__") if self.package else self.file.name
        return f"{PREFIX}{module}:{self.attribute}"

    def copy(self, root: Path, skipped: Iterable[Path]) -> Path:
        """Copy it into `root`. Returns the folder of the file's copy.

        Whatever lies in `skipped` is left out, unless the bot itself lies there.
        """
        skipped = [
            each.resolve() for each in skipped if not self.file.resolve().is_relative_to(each.resolve())
        ]
        found = files_in(self.whole) if self.whole else files_used_by(self.file)
        inner = (each for each in found if not any(map(each.resolve().is_relative_to, skipped)))
        for path in _within_limits(inner, self.top):
            (copy := root / path.relative_to(self.top.parent)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        return root / self.file.parent.relative_to(self.top.parent)


def files_in(folder: Path) -> Iterator[Path]:
    """The files at any depth, except hidden ones, and those of Python's caches and virtual environments."""
    if _holds_home(folder):
        raise InputError(f"{folder} holds your home folder, so it is not copied; name the bot's own file")
    seen, count = set(), 0
    for place, folders, names in os.walk(folder, followlinks=True):
        real = Path(place).resolve()
        above = real in folder.resolve().parents or _holds_home(real)  # A link may lead there.
        if above or "pyvenv.cfg" in names or real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        names = sorted(name for name in names if not name.startswith("."))
        if (count := count + len(names) + len(folders)) > MAX_FILES:
            raise _too_large(folder)
        yield from filter(Path.is_file, (Path(place, name) for name in names))


def source_at(path: Path, attribute: str | None = None) -> Source:
    """The bot in a file or folder. Without `attribute`, it is the one class there that has an `act`."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (`resolve` would rename a link)
    folder = path if path.is_dir() else None
    if folder or not attribute:
        files = [each for each in files_in(path) if each.suffix == ".py"]
        path, attribute = _policy_among(files if folder else [path], attribute, path)
    # A file that lies in a package needs all of it. The current folder and home are no packages.
    package = None
    for parent in path.parents:
        workplace = Path.cwd().is_relative_to(parent) and not (folder and parent.is_relative_to(folder))
        if workplace or _holds_home(parent) or not (parent / "__init__.py").is_file():
            break
        package = parent
    whole = min(filter(None, (folder, package)), key=lambda each: len(each.parts), default=None)
    parts = path.relative_to(whole.parent).with_suffix("").parts if whole else ()
    return Source(
        path, attribute, whole, bool(package) and package == whole and all(map(str.isidentifier, parts))
    )


def source_named(name: str) -> Source | None:
    """The source of `py:module:name`. It is None for an installed module, and for one that is nowhere."""
    split(name)
    place, _, attribute = name.removeprefix(PREFIX).rpartition(":")
    stem, parts = place.removesuffix(".py"), place.split(".")
    if os.path.isfile(file := expanded(f"{stem}.py")):  # noqa: PTH113 (Path's own raises for a long name)
        return source_at(file, attribute)
    if os.path.isdir(folder := expanded(stem)):  # noqa: PTH112
        return source_at(folder, attribute)
    if not all(map(str.isidentifier, parts)) or parts[0] == __name__.partition(".")[0]:
        return None
    for base in (Path.cwd(), *(Path(entry).absolute() for entry in sys.path)):
        for file in (base.joinpath(*parts, "__init__.py"), base.joinpath(*parts).with_suffix(".py")):
            if os.path.isfile(file) and not _INSTALLED & set(file.parts):  # noqa: PTH113
                alone = file.parent == base
                return Source(file, attribute, None if alone else base / parts[0], not alone)
    return None


def _policy_among(files: list[Path], attribute: str | None, place: Path) -> tuple[Path, str]:
    """Of several candidates, the one that lies least deep in the folder is meant."""
    trees = {file: syntax_of(file) for file in files}
    found = _definitions(trees, attribute) if attribute else _policies(trees)
    least = min((len(file.parts) for file, _ in found), default=0)
    if len(found := [each for each in found if len(each[0].parts) == least]) == 1:
        return found[0]
    if not found and attribute and place / "__init__.py" in files:  # It may import the name.
        return place / "__init__.py", attribute
    if found:
        choices = listed([f"{PREFIX}{os.path.relpath(file)}:{name}" for file, name in found])
        raise InputError(f"{place} holds several bots: {choices}; name one")
    wanted = f"defines {attribute}" if attribute else "has a class with an act(batch) method"
    raise InputError(f"no valid Python in {place} {wanted}; name the Policy, as in py:FOLDER/FILE.py:NAME")


def _definitions(trees: dict[Path, ast.Module], name: str) -> list[tuple[Path, str]]:
    def defines(node: ast.stmt) -> bool:
        targets = map(ast.unparse, node.targets) if isinstance(node, ast.Assign) else ()
        return name in (getattr(node, "name", None), *targets)

    found = [(file, name) for file, tree in trees.items() if any(map(defines, tree.body))]
    return [each for each in found if each[0].name == "__init__.py"] or found


def _policies(trees: dict[Path, ast.Module]) -> list[tuple[Path, str]]:
    """The classes that have or inherit an `act`, and from which no other class inherits."""
    classes = [
        (file, node) for file, tree in trees.items() for node in tree.body if isinstance(node, ast.ClassDef)
    ]
    bases = {node: {ast.unparse(base).rpartition(".")[2] for base in node.bases} for _, node in classes}
    acting = {node for node in bases if any(getattr(each, "name", None) == "act" for each in node.body)}
    while heirs := {node for node in bases.keys() - acting if bases[node] & {each.name for each in acting}}:
        acting |= heirs
    inherited = {name for node in acting for name in bases[node] - {node.name}}
    return [(file, node.name) for file, node in classes if node in acting and node.name not in inherited]


def _within_limits(files: Iterable[Path], folder: Path) -> list[Path]:
    taken, size = [], 0
    for file in files:
        taken.append(file)
        if (size := size + file.stat().st_size) > MAX_BYTES or len(taken) > MAX_FILES:
            raise _too_large(folder)
    return taken


def _too_large(folder: Path) -> InputError:
    return InputError(
        f"a bot may have {MAX_FILES:,} files and {MAX_BYTES // 10**6:,} MB, and the one in {folder} "
        "has more; give it a folder with only what it needs"
    )


def _holds_home(folder: Path) -> bool:
    return Path.home().resolve().is_relative_to(folder.resolve())
