"""Which files make up a user's bot. They are found by reading its source, which is never run.

A bot's file may lie among anything, even in a home folder. So no folder is ever walked or taken whole here:
each file must be imported or named, and hidden ones are never taken.
"""

import ast
import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_SETTINGS = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg")
"""A file of these kinds may name further files, such as the weights of a network."""
_LONGEST_SETTINGS = 100_000


def modules_used_by(file: Path) -> Iterator[Path]:
    """A Python file, and the Python files beside it that it imports, directly or not."""

    def used(path: Path) -> Iterator[Path]:
        return (each for each in _modules(path, {file.parent}) if each.suffix == ".py")

    return _reached(file, used)


def files_used_by(file: Path) -> Iterator[Path]:
    """A Python file, and the files beside it or below that it imports or names, directly or not."""

    def used(path: Path) -> Iterator[Path]:
        patterns, beside = list(dict.fromkeys(_patterns(path))), {file.parent, path.parent}
        # A folder's name may stand apart from its file's, as in `here / "data" / "weights.npy"`.
        named = [each for each in patterns if "*" not in each]
        inner = set(filter(os.path.isdir, _matches(named, beside)))
        inner |= set(filter(os.path.isdir, _matches(named, inner)))
        yield from _modules(path, beside | inner)
        yield from _matches(patterns, inner)
        # Beside the bot, `*.txt` and f"{name}.txt" would match whatever else the user keeps there.
        yield from _matches((each for each in patterns if not re.fullmatch(r"[\W_]*\*[\w.]*", each)), beside)

    return _reached(file, used)


def syntax_of(file: Path) -> ast.Module:
    """The file's syntax tree, which is empty if the file is not valid Python."""
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.parse(file.read_bytes() if file.suffix.lower() == ".py" else "")
    return ast.Module([], [])


def _reached(file: Path, used: Callable[[Path], Iterable[Path]]) -> Iterator[Path]:
    seen, pending = {file}, [file]
    while pending:
        yield (path := pending.pop())
        for each in used(path):
            if each not in seen and each.is_relative_to(file.parent) and os.access(each, os.R_OK):
                seen.add(each)
                pending += filter(Path.is_file, [each])


def _modules(path: Path, folders: set[Path]) -> Iterator[Path]:
    """The modules that a file imports. A package comes with all its own, which it may import by any means."""
    for level, name in _imports(path):
        parts = name.split(".")
        if parts[0] != __name__.partition(".")[0] and all(map(str.isidentifier, parts)):
            places = set(path.parents[level - 1 : level]) if level else folders
            for depth in range(1, len(parts) + 1):
                stem = "/".join(parts[:depth])
                yield from _matches((f"{stem}.py", f"{stem}.so", f"{stem}.*.so"), places)
                yield from _matches(
                    ["*.py"], {each.parent for each in _matches([f"{stem}/__init__.py"], places)}
                )


def _imports(path: Path) -> Iterator[tuple[int, str]]:
    """For each import, its number of leading dots and its dotted name."""
    for node in ast.walk(syntax_of(path)):
        match node:
            case ast.Import(names=names):
                yield from ((0, each.name) for each in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                yield from ((level, f"{module or ''}.{each.name}".strip(".*")) for each in names)
            case ast.Call(
                func=ast.Name(id="import_module" | "__import__") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ):
                yield len(name) - len(name.lstrip(".")), name.lstrip(".")


def _patterns(path: Path) -> Iterator[str]:
    """Glob patterns for the files that a file may name."""
    for pattern in _strings(path):
        # In f"{here}/weights.npy" and in here + "/weights.npy", the folder itself comes first.
        yield re.sub(r"\*+", "*", pattern).replace("\\", "/").removeprefix("*/").lstrip("/")


def _strings(path: Path) -> Iterator[str]:
    if path.suffix.lower() in _SETTINGS and path.stat().st_size < _LONGEST_SETTINGS:
        yield from re.findall(r"[\w./-]+\.\w+", path.read_text(encoding="utf-8", errors="replace"))
    for node in ast.walk(syntax_of(path)):
        match node:
            case ast.Call(func=ast.Attribute(attr="load"), args=[ast.Constant(value=str(text)), *_]):
                yield glob.escape(f"{text}.zip")  # SB3 adds the suffix.
            case ast.Call(func=ast.Attribute(attr="with_suffix"), args=[ast.Constant(value=str(text))]):
                yield glob.escape(path.stem + text)
            case ast.Constant(value=str(text)) if re.search(r"[*{%].*\.\w+$", text):
                yield re.sub(r"\{.*?\}|%\w+", "*", text)
            case ast.Constant(value=str(text)):
                yield glob.escape(text)
            case ast.JoinedStr(values=[*parts, ast.Constant(value=str(end))]) if re.search(r"\.\w+$", end):
                texts = (str(each.value) if isinstance(each, ast.Constant) else "*" for each in parts)
                yield "".join(texts) + end


def _matches(patterns: Iterable[str], folders: set[Path]) -> Iterator[Path]:
    """What the patterns match inside the folders. Only a file's own name may have a wildcard."""
    for parts in (Path(each).parts for each in patterns):
        if parts and not any(each.startswith(".") for each in parts) and "*" not in "".join(parts[:-1]):
            for folder in folders:
                with suppress(OSError, ValueError):  # The string is no file name at all.
                    found = glob.glob("/".join(parts), root_dir=folder)  # noqa: PTH207 (it skips hidden files)
                    yield from (folder / name for name in sorted(found))
