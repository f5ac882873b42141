"""A season's copies of its `py:` players' source, with which it goes on if the originals are gone."""

import hashlib
import sys
from contextlib import suppress
from pathlib import Path

from ...agents.storage import write_atomically
from ...bridge.errors import InputError
from ...envs import plugins
from .bot_files import modules_used_by
from .folder import SeasonFolder


def keep_source(season: SeasonFolder, name: str) -> None:
    """Copy the player's file, and the Python files beside it that it imports, unless it is installed."""
    with suppress(InputError):  # the last copy then stands
        plugins.load(name)
        file = Path(getattr(sys.modules.get(plugins.split(name)[0]), "__file__", None) or "")
        if file.suffix == ".py" and not {"site-packages", "dist-packages"} & set(file.parts):
            folder = _folder(season, name)
            for path in modules_used_by(file):
                (copy := folder / path.relative_to(file.parent)).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(copy, path.read_bytes())


def kept_name(season: SeasonFolder, name: str) -> str | None:
    """The name under which the copy loads, if there is one."""
    module, attribute = plugins.split(name)
    files = (
        _folder(season, name).resolve() / f"{stem}.py" for stem in (module.rpartition(".")[2], "__init__")
    )
    return next((f"{plugins.PREFIX}{file}:{attribute}" for file in files if file.is_file()), None)


def _folder(season: SeasonFolder, name: str) -> Path:
    return season.imports_path / f"source-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
