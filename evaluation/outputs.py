"""Checking where a result is to be written, before the work that leads to it."""

import os
from pathlib import Path

from ..bridge.errors import InputError

_MARKS = ("season.json", "state.safetensors", "state.backup.safetensors")
"""Any one of these makes a folder a season's: the others can be restored from it."""
_SEASONS_OWN = {
    *_MARKS,
    *(f"games.sqlite{ending}" for ending in ("", "-journal", "-wal", "-shm")),
    *("metrics.jsonl", "players", "imports", "tensorboard", ".lock", "report.html"),
}
_NEVER_RESULTS = {".safetensors": "a checkpoint", ".sqlite": "a game log", ".py": "code", ".toml": "a recipe"}


def check_output_file(path: Path, what: str) -> None:
    """Refuse a path that cannot be written, or that would replace a season's file, a checkpoint or code.

    `what` is the writer, such as `--csv`.
    """
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: {what} needs a file in a folder that exists")
    real = Path(os.path.realpath(path))
    _check_outside_seasons(path, what)
    if real.is_file() and (kind := _NEVER_RESULTS.get(real.suffix.lower())):
        raise InputError(f"{what} would overwrite {path}, which is {kind}")
    if not os.access(path if path.exists() else real.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def check_output_folder(path: Path, what: str) -> None:
    """Likewise for a folder of replays, which need not exist yet."""
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"{what} needs a folder, and {path} cannot be one")
    _check_outside_seasons(path, what)
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write to {path}: permission denied")


def _check_outside_seasons(path: Path, what: str) -> None:
    # Both as it is written and as it resolves, since either the path or a season's part may be a link.
    for whole in (Path(os.path.realpath(path)), Path(os.path.abspath(path))):  # noqa: PTH100
        for folder in whole.parents:
            part = whole.relative_to(folder).parts[0].lower()  # some file systems ignore case
            own = part in _SEASONS_OWN or (part == "replays" and whole.is_file())
            own |= part == "first" and whole.parent == folder  # within it, that season's own marks apply
            if own and any((folder / mark).exists() for mark in _MARKS):
                raise InputError(f"{what} cannot write {path}: {part} belongs to the season in {folder}")
