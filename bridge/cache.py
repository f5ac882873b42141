"""Where derived files go. Nothing is ever written into the installed package."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    """The user's cache folder for this project; `OPENRA_LEAGUE_CACHE` overrides it."""
    return Path(os.environ.get("OPENRA_LEAGUE_CACHE") or user_cache_path("openra-league", appauthor=False))


def recall(path: Path) -> bytes | None:
    """What `keep` wrote, or None if the file is missing or fails zlib's checksum."""
    try:
        return zlib.decompress(path.read_bytes())
    except (OSError, zlib.error):
        return None


def keep(path: Path, data: bytes, compression: int = 0) -> bool:
    """Write a whole file or none, and return whether that was possible."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        (draft := path.with_suffix(f".{os.getpid()}")).write_bytes(zlib.compress(data, compression))
        draft.replace(path)
        return True
    return False
