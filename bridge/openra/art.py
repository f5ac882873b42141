"""The lengths of the original game's animations. Game logic waits for some, the build-ups above all."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from .catalog import ask_once
from .install import Install
from .user_folder import user_folder
from .worker import Message


@dataclass(frozen=True)
class Art:
    folder: Path
    """Where OpenRA installs the original game's content."""
    frames: dict[str, int]
    """The number of frames in each picture file. It is empty if no content is installed."""
    missing: tuple[str, ...] = ()
    """The build-ups that the content lacks."""

    @property
    def mark(self) -> str:
        """A suffix for the engine's version, because other lengths change the course of a game."""
        text = json.dumps(self.frames, sort_keys=True)
        return f"+art-{hashlib.sha256(text.encode()).hexdigest()[:8]}" if self.frames else ""

    @property
    def problem(self) -> str | None:
        """Why a real client would not play as the host does."""
        mend = "start OpenRA's Red Alert once and let it install the content, or set OPENRA_SUPPORT_DIR"
        if not self.frames:
            return (
                f"the original game's content is not in {self.folder}, so the lengths of the build-up "
                f"animations are unknown, and a real client would lose sync; {mend}"
            )
        if self.missing:
            return (
                f"the content in {self.folder} lacks {len(self.missing)} of the build-ups, such as "
                f"{self.missing[0]}, so a real client may lose sync; {mend}"
            )
        return None


def content_folder(install: Install) -> Path:
    return user_folder(install) / "Content" / "ra" / "v2"


def content_files(install: Install) -> list[Path]:
    return sorted(path for path in content_folder(install).rglob("*") if path.is_file())


def read_art(install: Install) -> Art:
    """Read the lengths from the user's installed content, with OpenRA's own loaders."""
    folder = content_folder(install)
    stats = {str(path): path.stat() for path in content_files(install)}
    # The mode and the owner are in the key because a file that cannot be read counts as missing.
    files = [
        (path, each.st_size, each.st_mtime_ns, each.st_mode, each.st_uid) for path, each in stats.items()
    ]
    if not files:
        return Art(folder, {})
    key = hashlib.sha256(json.dumps(files).encode()).hexdigest()[:16]
    read = ask_once(install, f"art-{key}", Message.ART, str(user_folder(install)))
    return Art(folder, read["frames"], tuple(read["missing"])) if read["found"] else Art(folder, {})
