"""What is fixed when a ladder is made: the rules, the maps, the engine, the clock and the seed."""

import shutil
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from ...bridge.errors import InputError
from ...bridge.openra.install import find_install
from ...bridge.openra.map_files import SUFFIX, is_own, kept_copy, read_map
from ...envs.config import EnvConfig
from ...evaluation.matches.rules import rules_of, spelled
from ..report.figures import listed
from .folder import LadderFolder, Record

MOVE_TIMEOUT = 1.0
"""The seconds for a move, in a ladder that was made without a clock of its own."""


def new_record(terms: Mapping[str, Any]) -> Record:
    """`terms` are `move_timeout`, `seed` and keys of EnvConfig. The engine must be able to play them."""
    record = _resolved(terms)
    with closing(record.config.open_engine(1, 1)) as engine:
        for name in record.config.maps if terms.get("maps") else ():
            engine.load_map(name)
    return record


def check_terms(folder: LadderFolder, record: Record, terms: Mapping[str, Any]) -> None:
    """A later command may repeat the ladder's terms, but not change them."""
    fixed = _terms_of(record)
    asked = _terms_of(_resolved(fixed | dict(terms)))
    if other := {key: value for key, value in fixed.items() if asked[key] != value}:
        shown = other | ({"maps": listed(other["maps"])} if "maps" in other else {})
        raise InputError(
            f"{folder.path} was made with {spelled(shown)}, and that is fixed; "
            "leave the option out, or make a ladder in another folder"
        )


def keep_maps(folder: LadderFolder, record: Record) -> None:
    """Copy the user's own maps, so that the ladder also plays on another machine."""
    for number, name in enumerate(filter(is_own, record.config.maps), 1):
        folder.maps_path.mkdir(exist_ok=True)
        shutil.copyfile(kept_copy(name, find_install()), folder.maps_path / f"{number}{SUFFIX}")


def offer_maps(folder: LadderFolder) -> None:
    """Put the ladder's maps where the engines look for them."""
    for path in folder.maps_path.glob(f"*{SUFFIX}"):
        read_map(path).keep()


def _resolved(terms: Mapping[str, Any]) -> Record:
    rules = dict(terms)
    move_timeout, seed = rules.pop("move_timeout", MOVE_TIMEOUT), rules.pop("seed", 0)
    config = EnvConfig.parse({"map_family": "varied"} | rules)
    rules = rules_of(config) | {"maps": list(config.map_pool)}
    return Record.parse({"rules": rules, "move_timeout": move_timeout, "seed": seed})


def _terms_of(record: Record) -> dict[str, Any]:
    return rules_of(record.config) | record.rules | {"move_timeout": record.move_timeout, "seed": record.seed}
