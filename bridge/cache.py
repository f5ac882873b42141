"""Where derived files go. Nothing is ever written into the installed package."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    """The user's cache folder for this project; `OPENRA_LEAGUE_CACHE` overrides it."""
    return Path(os.environ.get("OPENRA_LEAGUE_CACHE") or user_cache_path("openra-league", appauthor=False))
