"""The user's own OpenRA folder, which holds their maps and the original game's art. It is only ever read."""

import os
import sys
from pathlib import Path

from platformdirs import user_config_path, user_documents_path

from ..paths import expanded
from .install import Install

_FLATPAK = "net.openra.OpenRA"


def user_folder(install: Install) -> Path:
    """The folder that OpenRA's `Platform.cs` chooses, unless `OPENRA_SUPPORT_DIR` names another."""
    if named := os.environ.get("OPENRA_SUPPORT_DIR"):
        return expanded(named).resolve()
    if (portable := install.engine / "Support").is_dir():
        return portable
    folders = _usual_folders(install, sys.platform)
    return next((folder for folder in folders if folder.is_dir()), folders[0])


def _usual_folders(install: Install, platform: str) -> list[Path]:
    """The folder that OpenRA prefers comes first. The others are used only if it does not exist."""
    home = Path.home()
    if platform == "win32":
        return [user_config_path("OpenRA", appauthor=False, roaming=True), user_documents_path() / "OpenRA"]
    if platform == "darwin":
        return [home / "Library/Application Support/OpenRA"]
    # OpenRA takes every other system for Linux. A Flatpak has both folders inside its sandbox.
    sandboxed = [home / ".var/app" / _FLATPAK / name for name in ("config/openra", ".openra")]
    if _FLATPAK in install.engine.parts:
        return sandboxed
    return [
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "openra"),
        home / ".openra",
        *sandboxed,
    ]
