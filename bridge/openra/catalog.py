"""The install's maps and rules. A worker reads them once; after that they come from the cache."""

import base64
import gzip
import json
import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from ..engine import Rules
from ..errors import InputError, unknown
from ..maps import GENERATED, MAX_SIDE, GameMap, map_name
from .compiler import build_hash
from .install import Install, find_install, openra_cache
from .process import Worker, host_config, openra_launch
from .worker import Message

__all__ = ["installed_rules", "load_map", "map_names"]


@dataclass(frozen=True)
class InstalledMap:
    file: str
    title: str
    map: GameMap


@dataclass(frozen=True)
class Catalog:
    maps: dict[str, InstalledMap]
    rules: dict[str, Any]

    def find(self, text: str) -> InstalledMap:
        name = map_name(text)
        if name.startswith(GENERATED):
            raise InputError(f"{text!r} exists only in the simulator; see `openra-league engine maps`")
        if name not in self.maps:
            raise unknown("map", name, self.maps)
        return self.maps[name]


@cache
def read_catalog(install: Install) -> Catalog:
    path = openra_cache() / f"catalog-{build_hash(install)}.json.gz"
    with FileLock(f"{path}.lock"):
        try:
            text = gzip.decompress(path.read_bytes())
        except (OSError, EOFError, zlib.error):
            # Not there yet, or cut short.
            worker = Worker(openra_launch(install), host_config(Rules()))
            text = worker.call(Message.CATALOG)
            worker.close()
            path.write_bytes(gzip.compress(text))
    exported = json.loads(text)
    maps = [_unpack(each) for each in exported["maps"] if max(each["width"], each["height"]) <= MAX_SIDE]
    return Catalog(
        {each.map.name: each for each in sorted(maps, key=lambda m: m.map.name)}, exported["rules"]
    )


def _unpack(exported: dict[str, Any]) -> InstalledMap:
    def grid(key: str) -> NDArray[np.uint8]:
        cells = np.frombuffer(base64.b64decode(exported[key]), np.uint8)
        return cells.reshape(exported["height"], exported["width"]).copy()

    mines = tuple((x, y, bool(gems)) for x, y, gems in exported["mines"])
    first, second = ((x, y) for x, y in exported["spawns"])
    name = map_name(exported["file"])
    derricks = tuple((x, y) for x, y in exported["derricks"])
    gems = grid("gems").astype(bool)
    game_map = GameMap(name, grid("ground"), grid("ore"), gems, mines, (first, second), derricks)
    return InstalledMap(exported["file"], exported["title"], game_map)


def map_names() -> tuple[str, ...]:
    """The install's two-player Conquest maps. Like the rest, raises InputError without an install."""
    return tuple(read_catalog(find_install()).maps)


def load_map(name: str) -> GameMap:
    return read_catalog(find_install()).find(name).map


def installed_rules() -> dict[str, Any]:
    """OpenRA's own figures for the roster, with inheritance and defaults resolved.

    `["actors"][name]` lists an actor's traits and `["weapons"][name]` is a weapon. Each is a dict of OpenRA's
    fields, with its class under `"type"`. Distances are in 1024ths of a cell and angles in 1024ths of a turn.
    The actors are the roster, `player`, `world`, `mine` and `gmine`.
    """
    return read_catalog(find_install()).rules
