"""The map `FAMILY-N`. Drawing one holds the GIL for as long as a game takes to play, so many are cached."""

import pickle
from pathlib import Path

import numpy as np

from ..cache import cache_dir, keep, recall
from ..errors import InputError
from ..kernel_cache import source_hash
from ..maps import GameMap
from .generator import generate_map
from .varied import varied_map

_CACHED_SEEDS = 2000
"""These include the maps of matches and of the shipped recipes, and take under 10 MB for a family."""


def numbered_map(name: str) -> GameMap:
    family, _, seed = name.partition("-")
    if not (seed.isascii() and seed.isdecimal()):
        raise InputError(f"unknown map {name!r}; {family} maps are numbered, as in '{family}-7'")
    draw = varied_map if family == "varied" else generate_map
    if int(seed) >= _CACHED_SEEDS:
        return draw(int(seed))
    version = f"{source_hash(Path(draw.__code__.co_filename))}-{np.__version__}"
    if data := recall(path := cache_dir() / "drawn-maps" / version / str(int(seed))):
        return GameMap(**pickle.loads(data))
    keep(path, pickle.dumps(vars(game_map := draw(int(seed)))), compression=1)
    return game_map
