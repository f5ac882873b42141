"""Setting OpenRA up, and saying how far that has got."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from .art import content_files, content_folder
from .catalog import read_catalog
from .compiler import build_hash, host_folder
from .dotnet import find_sdk
from .install import RELEASE, Install, find_install, locate, remember
from .process import openra_launch

__all__ = ["Status", "set_up", "status"]


@dataclass(frozen=True)
class Status:
    ready: bool
    """Whether games can be played. If the host is not compiled, the first one compiles it."""
    install: str | None
    version: str | None
    sdk: str | None
    host: str | None
    """The folder of the compiled host."""
    build: str | None
    problems: list[str]
    content: str | None = None
    """The folder of the original game's content, if there is any."""


def set_up(path: Path) -> Install:
    """Compile the host against the install at `path`, read its maps and, if all that worked, remember it."""
    install = locate(path)
    openra_launch(install)
    read_catalog(install)
    remember(install)
    return install


def status() -> Status:
    install, sdk, problems = None, None, []
    try:
        install = find_install()
    except InputError as error:
        problems.append(str(error))
    try:
        sdk = find_sdk()
    except InputError as error:
        problems.append(str(error))
    host = host_folder(install, sdk) if install and sdk else None
    return Status(
        ready=not problems,
        install=str(install.root) if install else None,
        version=RELEASE if install else None,
        sdk=sdk.version if sdk else None,
        host=str(host) if host and host.is_dir() else None,
        build=build_hash(install) if install else None,
        problems=problems,
        content=str(content_folder(install)) if install and content_files(install) else None,
    )
