"""Finding the user's OpenRA, which is only ever read."""

import hashlib
import json
import os
import platform
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from ..cache import cache_dir
from ..errors import InputError
from ..paths import expanded

RELEASE = "release-20250330"
ASSEMBLIES = ("OpenRA.Game.dll", "OpenRA.Mods.Common.dll", "OpenRA.Mods.Cnc.dll")
_DOWNLOAD = f"get OpenRA {RELEASE} from https://github.com/OpenRA/OpenRA/releases/tag/{RELEASE}"
_SETTING_VERSION = 1


@dataclass(frozen=True)
class Install:
    root: Path
    """The path that the user gave."""
    binaries: Path
    """The folder of OpenRA.Game.dll."""
    engine: Path
    """The folder that holds `mods`."""


def _layouts() -> list[tuple[str, str]]:
    """Where each kind of package keeps its binaries and its `mods`."""
    chips = ["arm64", "x86_64"] if platform.machine() in ("arm64", "aarch64") else ["x86_64", "arm64"]
    together = (".", "usr/lib/openra", "lib/openra", "files/lib/openra", "current/active/files/lib/openra")
    return [
        *((folder, folder) for folder in together),
        *((f"Contents/MacOS/{chip}", "Contents/Resources") for chip in chips),
        ("bin", "."),
        (".", ".."),
        (".", "../../Resources"),
    ]


def locate(path: Path) -> Install:
    """The install in a folder or an AppImage. Raises InputError if it is not one, or of another release."""
    root = expanded(path).resolve()
    if not root.exists():
        raise InputError(f"{root} does not exist; name an OpenRA folder, app or AppImage, or {_DOWNLOAD}")
    folder = _extracted(root) if root.is_file() else root
    found = [
        Install(root, (folder / binaries).resolve(), (folder / engine).resolve())
        for binaries, engine in _layouts()
        if (folder / binaries / ASSEMBLIES[0]).is_file()
    ]
    if not found:
        raise InputError(f"{root} is not an OpenRA install, as it has no {ASSEMBLIES[0]}; {_DOWNLOAD}")
    install = next((each for each in found if (each.engine / "mods/ra/mod.yaml").is_file()), None)
    if install is None:
        raise InputError(f"{root} has OpenRA but not its Red Alert mod (mods/ra); use the Red Alert package")
    if (version := _version(install)) != RELEASE:
        hint = f"run `make version VERSION={RELEASE}` in a checkout of that tag, or " * ("DEV" in version)
        raise InputError(f"{root} is OpenRA {version}, which is not supported; {hint}{_DOWNLOAD}")
    for name in ASSEMBLIES:
        if not (install.binaries / name).is_file():
            raise InputError(f"{install.binaries} lacks {name}; install OpenRA again")
    return install


def _version(install: Install) -> str:
    manifest = (install.engine / "mods/ra/mod.yaml").read_text(encoding="utf-8-sig", errors="replace")
    found = re.search(r"^\s+Version:[ \t]*(\S+)", manifest, re.MULTILINE)
    return found[1] if found else "of an unknown version"


def _extracted(image: Path) -> Path:
    """An AppImage's files, unpacked once into the cache by the AppImage itself."""
    with image.open("rb") as file:
        header = file.read(11)
    if header[8:] != b"AI\x02" and image.suffix.lower() != ".appimage":
        raise InputError(f"{image} is not an AppImage; name the folder that OpenRA is installed in")
    status = image.stat()
    key = hashlib.sha256(f"{image}{status.st_size}{status.st_mtime_ns}".encode()).hexdigest()[:16]
    target = openra_cache() / f"appimage-{key}"
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                _unpack(image, Path(scratch)).rename(target)
    return target


def _unpack(image: Path, scratch: Path) -> Path:
    # A download is seldom executable, and the user's file must not be changed, so a copy is run.
    copy = scratch / "image"
    copy.write_bytes(image.read_bytes())
    copy.chmod(0o700)
    advice = "AppImages run on Linux only; if this is Linux, download it again"
    try:
        done = subprocess.run([copy, "--appimage-extract"], cwd=scratch, capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"{image} could not be unpacked ({error.strerror}). {advice}") from error
    if done.returncode or not (scratch / "squashfs-root").is_dir():
        said = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
        raise InputError(f"{image} could not be unpacked ({said}). {advice}")
    return scratch / "squashfs-root"


def openra_cache() -> Path:
    folder = cache_dir().resolve() / "openra"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot create the cache {folder} ({error.strerror}); set OPENRA_LEAGUE_CACHE to another folder"
        ) from error
    return folder


def remember(install: Install) -> None:
    setting = openra_cache() / "install.json"
    draft = setting.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps({"version": _SETTING_VERSION, "path": str(install.root)}), encoding="utf-8")
    draft.replace(setting)


def find_install() -> Install:
    """The install that `OPENRA_DIR` names, or else the one that `engine setup` remembered."""
    if named := os.environ.get("OPENRA_DIR"):
        try:
            return locate(Path(named))
        except InputError as error:
            raise InputError(f"OPENRA_DIR: {error}") from error
    setting = cache_dir() / "openra" / "install.json"
    again = "run `openra-league engine setup PATH`"
    if not setting.is_file():
        raise InputError(f"OpenRA is not set up; {_DOWNLOAD}, then {again} or set OPENRA_DIR")
    try:
        saved = json.loads(setting.read_text(encoding="utf-8-sig"))
        newer, path = saved["version"] > _SETTING_VERSION, Path(saved["path"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{setting} is damaged; {again}") from error
    if newer:
        raise InputError(f"{setting} was written by a newer openra-league; upgrade, or {again}")
    if not path.exists():
        raise InputError(f"OpenRA is no longer at {path}; {again}")
    return locate(path)


@cache
def content_hash(install: Install) -> str:
    """A hash of the install's code, rules and maps."""
    ra = install.engine / "mods" / "ra"
    data = sorted(path for path in ra.rglob("*") if path.suffix in (".yaml", ".bin", ".oramap"))
    digest = hashlib.sha256()
    for path in (*(install.binaries / name for name in ASSEMBLIES), *data):
        digest.update(path.read_bytes())
    return digest.hexdigest()
