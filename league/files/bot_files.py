"""Which files make up a user's bot. They are found by reading its source, which is never run."""

import ast
import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_SETTINGS = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg")
"""A file of these kinds may name further files, such as the weights of a network."""
_LONGEST_SETTINGS = 100_000


def files_in(folder: Path) -> Iterator[Path]:
    """The files at any depth, except those of hidden folders, Python's caches and virtual environments."""
    seen = set()
    for place, folders, names in os.walk(folder, followlinks=True):
        if "pyvenv.cfg" in names or (real := os.path.realpath(place)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        yield from filter(Path.is_file, (Path(place, name) for name in sorted(names)))


def files_used_by(file: Path) -> Iterator[Path]:
    """A Python file, and the files and folders beside it that it imports or names, directly or not."""
    seen, pending = {file}, [file]
    while pending:
        yield (path := pending.pop())
        for pattern in dict.fromkeys(_patterns(path)):
            for found in _matches(pattern, {file.parent, path.parent}):
                for each in files_in(found) if found.is_dir() else filter(Path.is_file, [found]):
                    if each not in seen:
                        seen.add(each)
                        pending.append(each)


def syntax_of(file: Path) -> ast.Module:
    """The file's syntax tree, which is empty if the file is not valid Python."""
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.parse(file.read_bytes())
    return ast.Module([], [])


def _patterns(path: Path) -> Iterator[str]:
    """Glob patterns for whatever a file may refer to."""
    if path.suffix.lower() in _SETTINGS and path.stat().st_size < _LONGEST_SETTINGS:
        yield from re.findall(r"[\w./-]+\.\w+", path.read_text(encoding="utf-8", errors="replace"))
    for node in ast.walk(syntax_of(path)) if path.suffix == ".py" else ():
        match node:
            case ast.alias(name=str(name)) | ast.ImportFrom(module=str(name)):
                if (top := name.partition(".")[0]) != __name__.partition(".")[0]:
                    yield from (top + suffix for suffix in ("", ".py", ".*so"))
            case ast.Constant(value=str(text)):
                # A string may also be a module, a model that SB3 saved, or the argument of `with_suffix`.
                yield from map(glob.escape, (text, f"{text}.py", f"{text}.zip", path.stem + text))
                if re.search(r"[*{%].*\.\w+$", text):
                    yield re.sub(r"\{.*?\}|%\w+", "*", text)
            case ast.JoinedStr(values=[*parts, ast.Constant(value=str(end))]) if re.search(r"\.\w+$", end):
                texts = (str(each.value) if isinstance(each, ast.Constant) else "*" for each in parts)
                yield "".join(texts) + end


def _matches(pattern: str, folders: set[Path]) -> Iterator[Path]:
    """What a pattern matches inside the folders. One that would lead out of them matches nothing."""
    # In f"{here}/weights.npy" and in here + "/weights.npy", the folder itself comes first.
    relative = Path(re.sub(r"\*+", "*", pattern).replace("\\", "/").removeprefix("*/").lstrip("/"))
    if relative.parts and ".." not in relative.parts:
        for folder in folders:
            with suppress(OSError, ValueError):  # The string is no file name at all.
                yield from sorted(folder.glob(str(relative)))
