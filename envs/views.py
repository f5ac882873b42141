"""Views: the optional parts of an observation, which are `entities` and `minimap`.

A view follows from a seat's Frame and the static map, so every Policy can have the one that it learned on.
"""

from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np
from pydantic import Field

from ..bridge.arrays import Array
from ..bridge.calls import Call
from ..bridge.frame import MAX_ACTORS
from ..bridge.maps import MAX_SIDE, GameMap
from .entities import EntityList
from .minimap import Minimap

View = EntityList | Minimap
VIEWS = {"entities": ("entity_rows", "entity_kinds"), "minimap": ("minimap_size",)}
"""Each view's name, which is also the setting that turns it on, and its other settings."""
VIEW_KEYS = frozenset(key for name, keys in VIEWS.items() for key in (name, *keys))
EntityRows = Annotated[int, Field(ge=2, le=2 * MAX_ACTORS)]
MinimapSize = Annotated[int, Field(ge=4, le=MAX_SIDE)]


def needed_views(viewer: object) -> list[str]:
    """The views for which a Policy or a network has `needs_entities` or `needs_minimap`."""
    return [name for name in VIEWS if getattr(viewer, f"needs_{name}", False)]


def view_settings(viewer: object) -> dict[str, Any]:
    """A Policy's or a network's own settings for the views that it needs, as plain Python values."""
    keys = [key for name in needed_views(viewer) for key in VIEWS[name]]
    values = {key: getattr(viewer, key, None) for key in keys}
    return {key: np.asarray(value).tolist() for key, value in values.items() if value is not None}


def view_attributes(viewer: object) -> dict[str, Any]:
    """The attributes with which another object asks for the same views."""
    return {f"needs_{name}": name in needed_views(viewer) for name in VIEWS} | view_settings(viewer)


class Writer(Protocol):
    """Keeps one view's array up to date, in the games that are running."""

    slots: Call
    """Writes it for both seats of a range of slots."""
    rows: Call
    """Writes it for a range of rows. A seat's row is `2 * slot + seat`."""

    def start(self, slot: int, game_map: GameMap) -> None: ...


class Canvas(NamedTuple):
    array: Array
    """[slot, seat, …]."""
    writer: Writer


class Canvases:
    """The arrays of all the views that an env's caller or its Policies have asked for."""

    def __init__(self, running: Array, frames: Array, geographies: Array) -> None:
        self._sources = running, frames, geographies
        self._canvases: dict[View, Canvas] = {}
        self._maps: dict[int, GameMap] = {}

    def of(self, view: View) -> Canvas:
        if view not in self._canvases:
            array = np.zeros((len(self._sources[0]), 2, *view.shape), view.dtype)
            canvas = Canvas(array, view.writer(array, *self._sources))
            for slot, game_map in list(self._maps.items()):
                canvas.writer.start(slot, game_map)
            self._canvases.setdefault(view, canvas)  # Another thread may have been quicker.
        return self._canvases[view]

    def start(self, slot: int, game_map: GameMap) -> None:
        self._maps[slot] = game_map
        for canvas in list(self._canvases.values()):
            canvas.writer.start(slot, game_map)
