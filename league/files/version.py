"""Which code is running."""

import hashlib
from pathlib import Path

from ... import __version__


def source_version() -> str:
    """A hash of the package's Python source and of its shipped recipes."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for package in ("bridge", "envs", "agents", "evaluation", "league", "configs"):
        pattern = "*.toml" if package == "configs" else "*.py"
        for path in sorted((root / package).rglob(pattern), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:12]


def code_version() -> str:
    """The release, and the hash of its source."""
    return f"{__version__}+{source_version()}"
