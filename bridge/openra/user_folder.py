"""The user's own OpenRA folder, which holds their maps and the original game's art. It is only ever read."""

import os
import sys
from pathlib import Path

from platformdirs import user_config_path, user_documents_path

from .install import Install


def user_folder(install: Install) -> Path:
    """Where OpenRA itself would look, unless `OPENRA_SUPPORT_DIR` names another folder."""
    if named := os.environ.get("OPENRA_SUPPORT_DIR"):
        return Path(named).expanduser().resolve()
    if (portable := install.engine / "Support").is_dir():
        return portable
    if sys.platform == "linux":
        flatpak = Path.home() / ".var/app/net.openra.OpenRA"
        folders = [user_config_path("openra"), Path.home() / ".openra", flatpak / "config/openra"]
    else:
        folders = [
            user_config_path("OpenRA", appauthor=False, roaming=True),
            user_documents_path() / "OpenRA",
        ]
    return next((folder for folder in folders if folder.is_dir()), folders[0])
