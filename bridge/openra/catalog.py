"""Maps and rules, as OpenRA reads them. A worker does that once; after that they come from the cache."""

import base64
import gzip
import json
import zlib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from ..engine import Rules
from ..errors import InputError
from ..maps import GameMap, is_generated, map_name
from .compiler import build_hash
from .install import Install, find_install, openra_cache
from .map_files import canonical_map, has_stock_rules, map_path
from .process import Worker, host_config, openra_launch
from .worker import Message

__all__ = ["installed_rules", "load_map", "map_names"]

_STOCK_RULES = "play its terrain alone with --stock-rules, or the env setting stock_rules"


@dataclass(frozen=True)
class InstalledMap:
    file: str
    title: str
    map: GameMap
    custom: str | None = None
    """What the map brings that the simulator does not have, such as `rules`."""


@dataclass(frozen=True)
class Catalog:
    install: Install
    maps: dict[str, InstalledMap]
    """The install's two-player Conquest maps."""
    rules: dict[str, Any]
    _others: dict[str, InstalledMap] = field(default_factory=dict)

    def find(self, text: str) -> InstalledMap:
        """The map of that name, title or path."""
        name = text if text in self.maps else canonical_map(text)
        if is_generated(name):
            raise InputError(f"{text!r} exists only in the simulator; see `openra-league engine maps`")
        if name not in self.maps and name not in self._others:
            self._others[name] = self._read(name)
        return self.maps.get(name) or self._others[name]

    def _read(self, name: str) -> InstalledMap:
        path = map_path(name, self.install, self.maps)
        exported = ask_once(self.install, f"map-{path.stem}", Message.MAP, str(path))
        if problem := exported["problem"]:
            # With no `map` in its answer, OpenRA failed to load it, as it does with most balance patches.
            if "map" not in exported and not has_stock_rules(name):
                problem += f"\nIf the cause is what the map adds to the game, {_STOCK_RULES}"
            raise InputError(f"the map {name} cannot be played: {problem}")
        return unpack_map(exported["map"] | {"file": str(path)}, name)


def ask_once(install: Install, key: str, message: Message, request: str = "") -> Any:
    """A worker's answer, which is cached under `key` for this build of the host.

    An answer that reports a `problem` is not cached, because the cause may lie outside the request, as a
    missing Lua library does.
    """
    path = openra_cache() / f"{key}-{build_hash(install)}.json.gz"
    with FileLock(f"{path}.lock"):
        try:
            text = gzip.decompress(path.read_bytes())
        except (OSError, EOFError, zlib.error):
            # The file is missing, or was cut short.
            worker = Worker(openra_launch(install), host_config(Rules()))
            text = worker.call(message, request.encode())
            worker.close()
            if not json.loads(text).get("problem"):
                path.write_bytes(gzip.compress(text))
    return json.loads(text)


@cache
def read_catalog(install: Install) -> Catalog:
    exported = ask_once(install, "catalog", Message.CATALOG)
    maps = {(name := map_name(each["file"])): unpack_map(each, name) for each in exported["maps"]}
    return Catalog(install, dict(sorted(maps.items())), exported["rules"])


def unpack_map(exported: dict[str, Any], name: str) -> InstalledMap:
    def grid(key: str) -> NDArray[np.uint8]:
        cells = np.frombuffer(base64.b64decode(exported[key]), np.uint8)
        return cells.reshape(exported["height"], exported["width"]).copy()

    mines = tuple((x, y, bool(gems)) for x, y, gems in exported["mines"])
    first, second = ((x, y) for x, y in exported["spawns"])
    derricks = tuple((x, y) for x, y in exported["derricks"])
    gems = grid("gems").astype(bool)
    game_map = GameMap(name, grid("ground"), grid("ore"), gems, mines, (first, second), derricks)
    return InstalledMap(exported["file"], exported["title"], game_map, exported["custom"])


def map_names() -> tuple[str, ...]:
    """The install's two-player Conquest maps. Like the rest, raises InputError without an install."""
    return tuple(read_catalog(find_install()).maps)


def load_map(name: str) -> GameMap:
    """One of OpenRA's maps, or of the user's, for the simulator."""
    found = read_catalog(find_install()).find(name)
    if found.custom:
        raise InputError(
            f"the map {found.map.name} has {found.custom} of its own, and the simulator knows only "
            f"the stock game; play it on the openra engine, or {_STOCK_RULES}"
        )
    return found.map


def installed_rules() -> dict[str, Any]:
    """OpenRA's own figures for the roster, with inheritance and defaults resolved.

    `["actors"][name]` lists an actor's traits and `["weapons"][name]` is a weapon. Each is a dict of OpenRA's
    fields, with its class under `"type"`. Distances are in 1024ths of a cell and angles in 1024ths of a turn.
    The actors are the roster, `player`, `world`, `mine` and `gmine`.
    """
    return read_catalog(find_install()).rules
