"""Users' own maps. Each is copied into the cache, and named for its content: `my-arena@3f2a9c41d07e`."""

import hashlib
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import InputError, unknown
from ..maps import is_generated, map_name
from ..paths import expanded
from .install import Install, find_install, openra_cache
from .user_folder import user_folder

SUFFIX = ".oramap"
MAX_BYTES = 100_000_000
"""Of a map's files, unpacked."""
_NAMED_FOR_CONTENT = re.compile(r"[\w-]*@([0-9a-f]{12})")


@dataclass(frozen=True)
class MapFile:
    path: Path
    files: dict[str, bytes]
    """The files in the order in which OpenRA reads them, since its id for the map depends on that order."""

    @cached_property
    def title(self) -> str:
        text = self.files["map.yaml"].decode("utf-8-sig", errors="replace")
        found = re.search(r"^Title:(.*?)(?:(?<!\\)#.*)?$", text, re.MULTILINE)
        return found[1].replace("\\#", "#").strip() if found else ""

    @cached_property
    def name(self) -> str:
        """A name made of the title and a hash of the content, so a folder and its archive share it."""
        digest = hashlib.sha256()
        for name in sorted(self.files.keys() - {"map.png"}):
            digest.update(os.fsencode(name) + hashlib.sha256(self.files[name]).digest())
        words = re.findall(r"[^\W_]+", self.title.lower()[:40]) or ["map"]
        title = "-".join(words)
        return f"{'map-' * title.startswith('generated-')}{title}@{digest.hexdigest()[:12]}"

    def keep(self) -> str:
        """Copy it into the cache, so that later edits change no game that has its name. Returns that name."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in self.files.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        copy = _copy_of(self.name)
        if not copy.is_file() or copy.read_bytes() != packed.getvalue():
            copy.parent.mkdir(exist_ok=True)
            draft = copy.with_suffix(f".{os.getpid()}")
            draft.write_bytes(packed.getvalue())
            draft.replace(copy)
        return self.name


def read_map(path: Path) -> MapFile:
    """An `.oramap` file, a map's folder, or the map.yaml in one."""
    path = path.parent if path.name == "map.yaml" else path
    try:
        files = _from_folder(path) if path.is_dir() else _from_archive(path)
    except OSError as error:
        raise InputError(f"cannot read the map {path}: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(f"{path} is not an OpenRA map, or is damaged: it does not open as a zip") from None
    if missing := [name for name in ("map.yaml", "map.bin") if name not in files]:
        raise InputError(f"{path} is not an OpenRA map: it has no {missing[0]} at its top level")
    return MapFile(path, files)


def _from_folder(path: Path) -> dict[str, bytes]:
    files = [each for each in path.iterdir() if each.is_file() and not each.name.startswith(".")]
    _check_size(path, sum(each.stat().st_size for each in files))
    return {each.name: each.read_bytes() for each in sorted(files, key=lambda each: each.name.lower())}


def _from_archive(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        entries = [each for each in archive.infolist() if not each.is_dir()]
        _check_size(path, sum(each.file_size for each in entries))
        return {each.filename: archive.read(each) for each in entries}


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES // 10**6} MB, which is the limit for a map")


def _copy_of(name: str) -> Path:
    return openra_cache() / "maps" / f"{name.rpartition('@')[2]}{SUFFIX}"


def stock_folder(install: Install) -> Path:
    return install.engine / "mods" / "ra" / "maps"


def user_map_folders(install: Install) -> list[Path]:
    """The user's map folders, newest first. OpenRA keeps one for each of its releases."""
    return sorted((each for each in user_folder(install).glob("maps/ra/*") if each.is_dir()), reverse=True)


def maps_in(folder: Path) -> Iterator[MapFile]:
    """The maps in a folder. Other files are skipped, as OpenRA skips them."""
    for path in sorted(folder.iterdir()):
        with suppress(InputError):
            yield read_map(path)


def is_own(name: str) -> bool:
    return bool(_NAMED_FOR_CONTENT.fullmatch(name))


def has_stock_rules(name: str) -> bool:
    """Whether it names a copy that `stock_rules.py` made."""
    return "-stock-rules@" in name


def kept_copy(name: str, install: Install) -> Path:
    """The file of a map that is named for its content."""
    if _copy_of(name).is_file():
        return _copy_of(name)
    for folder in user_map_folders(install):
        for each in maps_in(folder):
            if each.name == name:
                return _copy_of(each.keep())
    raise InputError(
        f"the map {name} is not on this machine; play it once with --map FILE, "
        f"or put it in a folder under {user_folder(install) / 'maps' / 'ra'}"
    )


def map_path(name: str, install: Install, suggestions: Iterable[str]) -> Path:
    """The file of a map, by its canonical name."""
    stock = {map_name(path.name): path for path in stock_folder(install).iterdir()}
    if name not in stock and not is_own(name):
        raise unknown("map", name, suggestions)
    return stock.get(name) or kept_copy(name, install)


def canonical_map(text: str) -> str:
    """The name under which games are kept, for a map's name, title or path."""
    try:
        return _canonical(text, expanded(text))
    except (OSError, RuntimeError) as error:  # such as a name too long for a file, or ~nobody
        raise InputError(
            f"cannot look for the map {text[:200]!r}: {getattr(error, 'strerror', error)}"
        ) from None


def _canonical(text: str, path: Path) -> str:
    name, archive = map_name(text), path.suffix.lower() == SUFFIX
    if path.name != text or (archive and path.exists()):
        if archive or path.exists():
            return read_map(path).keep()
    elif is_own(name) or (is_generated(name) and name[-1].isdecimal()):
        return name
    try:
        install = find_install()
    except InputError:
        # The engine says what is missing, if a game is ever played.
        return name
    if any(name == map_name(each.name) for each in stock_folder(install).iterdir()):
        return name
    if (path / "map.yaml").is_file() or path.is_file():
        return read_map(path).keep()
    return _by_title(text, install) or name


def _by_title(text: str, install: Install) -> str | None:
    for folder in (stock_folder(install), *user_map_folders(install)):
        found = {
            each.name: each
            for each in maps_in(folder)
            if map_name(text) in (map_name(each.title), map_name(each.path.name))
        }
        if len(found) > 1:
            files = ", ".join(str(each.path) for each in found.values())
            raise InputError(f"{len(found)} maps are called {text!r}; name one of their files: {files}")
        for each in found.values():
            return map_name(each.path.name) if folder == stock_folder(install) else each.keep()
    return None
