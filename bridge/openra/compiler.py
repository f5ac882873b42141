"""Compiling the C# host against an install, once, into the user's cache."""

import hashlib
import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from ..errors import EngineError
from .dotnet import Sdk
from .install import ASSEMBLIES, Install, content_hash, openra_cache
from .layout import layout_source

HOST = "OpenRALeague.dll"
RUNTIME_CONFIG = "runtimeconfig.json"
_SOURCES = sorted(Path(__file__).with_name("host").rglob("*.cs"))
_OPTIONS = ("-nologo", "-target:library", "-optimize", "-unsafe", "-deterministic", "-debug:embedded")
# Warnings 1701 and 1702 say that OpenRA's .NET 6 references resolve to a newer runtime, which is intended.
_WARNINGS = ("-warnaserror", "-nowarn:1701,1702")
_RUNTIME_SETTINGS = {
    # The host runs without the ICU library, but OpenRA still asks for the culture "en".
    "System.Globalization.Invariant": True,
    "System.Globalization.PredefinedCulturesOnly": False,
    "System.GC.Concurrent": False,
}


@cache
def build_hash(install: Install) -> str:
    """A hash of all that is compiled: the install, the host's source and the layout."""
    texts = [content_hash(install), layout_source(), *(path.read_text(encoding="utf-8") for path in _SOURCES)]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def host_folder(install: Install, sdk: Sdk) -> Path:
    return openra_cache() / f"host-{build_hash(install)}-net{sdk.major}"


def compile_host(install: Install, sdk: Sdk) -> Path:
    """The folder of the compiled host. Any number of processes may ask at once."""
    folder = host_folder(install, sdk)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                draft = Path(scratch, "host")
                draft.mkdir()
                _compile(install, sdk, draft)
                draft.rename(folder)
    return folder


def _compile(install: Install, sdk: Sdk, folder: Path) -> None:
    (folder / "Layout.cs").write_text(layout_source(), encoding="utf-8")
    # The libraries are named one by one, since a self-contained install also holds a whole .NET 6.
    libraries = [install.binaries / name for name in (*ASSEMBLIES, "Eluant.dll")]
    arguments = [
        *_OPTIONS,
        *_WARNINGS,
        f"-out:{HOST}",
        *(f'-reference:"{path}"' for path in (*sorted(sdk.references.glob("*.dll")), *libraries)),
        *(f'"{path}"' for path in (*_SOURCES, "Layout.cs")),
    ]
    # The arguments go in a file, as they are too long for a command line on Windows.
    (folder / "arguments.rsp").write_text("\n".join(arguments), encoding="utf-8-sig")
    done = subprocess.run([*sdk.compiler, "@arguments.rsp"], cwd=folder, capture_output=True, check=False)
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise EngineError(f"the host did not compile against {install.root} with SDK {sdk.version}:\n{said}")
    options = {
        "framework": {"name": "Microsoft.NETCore.App", "version": f"{sdk.major}.0.0"},
        "configProperties": _RUNTIME_SETTINGS,
    }
    (folder / RUNTIME_CONFIG).write_text(json.dumps({"runtimeOptions": options}), encoding="utf-8")
    # OpenRA uses this folder for its settings, in place of the user's own.
    (folder / "support").mkdir()
