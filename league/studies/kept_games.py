"""Where rankings keep their games: one log for each set of rules and versions, with players by their keys."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from os.path import getmtime
from pathlib import Path

from ...agents.storage import write_atomically
from ...bridge.cache import cache_dir
from ...bridge.errors import InputError
from ...envs.config import EnvConfig
from ...envs.views import VIEWS
from ...evaluation.game_log import GameLog
from ...evaluation.migrations import carried_forward, declared_versions
from ...evaluation.versions import Versions, same_commanders


def kept_games(config: EnvConfig, fingerprint: Mapping[str, str]) -> Path:
    """The log's path. If there is no log yet, the newest one whose games still count is copied there."""
    folder = cache_dir() / "rankings"
    path = folder / _name(config, fingerprint)
    for old in () if path.exists() else sorted(folder.glob("*.sqlite"), key=getmtime, reverse=True):
        with suppress(InputError, OSError), GameLog(old) as log:
            names = {_name(rules, carried_forward(then, fingerprint)) for rules, then in log.conditions()}
            if names == {path.name}:
                write_atomically(path, old.read_bytes())
                break
    return path


def same_versions(stored: Versions, now: Versions) -> bool:
    stored = declared_versions(stored, now)
    return stored["engine"] == now["engine"] and same_commanders(stored, now)


def _name(config: EnvConfig, fingerprint: Mapping[str, str]) -> str:
    # Views and shaping change no result. Defaults are left out, so that a new setting renames no log.
    # The fingerprint names v0's commander. The version of any other Spec is part of its players' keys.
    rules = config.model_dump(mode="json", exclude={*VIEWS, "shaping"}, exclude_defaults=True)
    if config.map_family == "generated":  # That is what a config without the key means.
        del rules["map_family"]
    text = json.dumps([rules, fingerprint["engine"], fingerprint["commander"]], sort_keys=True)
    return f"{config.engine}-{hashlib.sha256(text.encode()).hexdigest()[:16]}.sqlite"
