"""Finding the .NET SDK."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError

OLDEST = 8
"""The host's C# needs this major version."""
_USUAL_ROOTS = ("~/.dotnet", "/usr/share/dotnet", "/usr/lib/dotnet", "/usr/local/share/dotnet")
_PROGRAM = "dotnet.exe" if os.name == "nt" else "dotnet"


@dataclass(frozen=True)
class Sdk:
    root: Path
    version: str
    references: Path
    """The folder of the runtime's reference assemblies."""

    @property
    def major(self) -> int:
        return _numbers(self.version)[0]

    @property
    def compiler(self) -> list[str]:
        """The C# compiler alone: unlike `dotnet build`, it restores nothing and leaves no server running."""
        return [str(self.root / _PROGRAM), str(self.root / "sdk" / self.version / "Roslyn/bincore/csc.dll")]


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)] or [0]


def _roots() -> Iterator[Path]:
    if named := os.environ.get("DOTNET_ROOT"):
        yield Path(named)
    if program := shutil.which("dotnet"):
        yield Path(program).resolve().parent
        yield from _reported_roots(program)
    yield from (Path(root).expanduser() for root in _USUAL_ROOTS)


def _reported_roots(program: str) -> list[Path]:
    """The `dotnet` of Homebrew, Snap, Nix or asdf is a wrapper, so it is asked where its SDKs are."""
    try:
        listing = subprocess.run(
            [program, "--list-sdks"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    # A line is like "8.0.408 [/usr/share/dotnet/sdk]".
    folders = re.findall(r"^\d\S* \[(.+)\]\s*$", os.fsdecode(listing), re.MULTILINE)
    return [Path(folder).parent for folder in dict.fromkeys(folders)]


def find_sdk() -> Sdk:
    """The newest SDK in the first .NET installation that has a usable one."""
    too_old = []
    for root in _roots():
        versions = [compiler.parents[2].name for compiler in root.glob("sdk/*/Roslyn/bincore/csc.dll")]
        for version in sorted(versions, key=_numbers, reverse=True):
            major = _numbers(version)[0]
            packs = sorted(root.glob(f"packs/Microsoft.NETCore.App.Ref/*/ref/net{major}.0"))
            if major < OLDEST:
                too_old.append(version)
            elif packs:
                return Sdk(root, version, packs[-1])
    problem = f"the .NET SDK {too_old[0]} is too old" if too_old else "no .NET SDK was found"
    raise InputError(
        f"{problem}; install SDK {OLDEST} or later from https://dotnet.microsoft.com/download "
        "and put `dotnet` on PATH, or set DOTNET_ROOT to its folder"
    )
