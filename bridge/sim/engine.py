"""The simulator as an Engine."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import raw
from ..bounds import slot_index
from ..calls import Call
from ..engine import Game, Placement, Rules, check_handicap
from ..errors import InputError
from ..frame import FRAME
from ..maps import GameMap, is_generated, map_name
from ..orders import ORDERS
from ..units import KINDS, MODELLED, NAMES, Kind
from .families import numbered_map
from .game import place_actor, step_games
from .prefetch import prefetch_worlds
from .setup import Ground, prepare, set_up
from .state import WORLD

__all__ = ["SavedGame", "SimEngine"]

VERSION = 3
"""Raise it whenever a game could take another course. The recorded games notice if it was not."""


@lru_cache(maxsize=512)
def _ground(name: str) -> Ground:
    if not is_generated(name):
        from ..openra.catalog import load_map  # only real maps need OpenRA

        return prepare(load_map(name))
    return prepare(numbered_map(name))


@dataclass(frozen=True)
class SavedGame:
    """A game at one moment, for an engine of the same build and Rules to take up again."""

    build: str
    rules: Rules
    world: bytes
    frames: bytes


class SimEngine:
    """Plays one game in each of `slots`. It starts no threads, but its caller's threads may share it."""

    def __init__(self, rules: Rules, slots: int) -> None:
        if rules.crates:
            raise InputError("the simulator has no crates; turn them off, or use the openra engine")
        self.rules = rules
        self.frames = np.zeros((slots, 2), FRAME)
        self.orders = np.zeros((slots, 2), ORDERS)
        self.worlds = np.zeros(slots, WORLD)
        """The true state of each game, which no player may see."""
        self._all = np.ones(slots, np.bool_)

    @property
    def build(self) -> str:
        return f"sim-{VERSION}"

    def load_map(self, name: str) -> GameMap:
        return _ground(map_name(name)).map

    def start(self, slot: int, game: Game) -> None:
        slot = slot_index(slot, len(self.worlds))
        for seat in game.seats:
            check_handicap(seat.handicap)
            if seat.stock_bot is not None:
                raise InputError(
                    f"openra:{seat.stock_bot} is one of OpenRA's own bots; it needs the openra engine"
                )
        ground = _ground(map_name(game.map))
        set_up(self.worlds[slot : slot + 1], self.frames[slot], ground, game, self.rules)
        first = int(self.worlds["first"][slot])
        mcvs = [Placement(seat, Kind.MCV, *ground.map.spawns[seat]) for seat in (first, 1 - first)]
        for actor in (*mcvs, *game.placements):
            self._place(slot, actor, game.map)
        self.orders["length"][slot] = 0
        step_games(slot, slot + 1, self._all, self.worlds, self.frames, self.orders, 0)

    def step(self, active: NDArray[np.bool_]) -> dict[int, str]:
        active = np.ascontiguousarray(active, np.bool_)
        if active.shape != self._all.shape:
            raise InputError(
                f"`active` must have one entry for each of {len(self._all)} slots, not {active.shape}"
            )
        step_games(0, len(active), active, self.worlds, self.frames, self.orders, self.rules.decision_ticks)
        return {}

    def calls(self, active: NDArray[np.bool_]) -> tuple[Call, Call]:
        step = Call(step_games, active, self.worlds, self.frames, self.orders, self.rules.decision_ticks)
        return Call(prefetch_worlds, active, self.worlds), step

    def save(self, slot: int) -> SavedGame:
        slot = slot_index(slot, len(self.worlds))
        world, frames = raw(self.worlds[slot : slot + 1]), raw(self.frames[slot])
        return SavedGame(self.build, self.rules, world.tobytes(), frames.tobytes())

    def restore(self, slot: int, saved: SavedGame) -> None:
        """Take up a saved game, in place of whatever the slot held."""
        slot = slot_index(slot, len(self.worlds))
        if (saved.build, saved.rules) != (self.build, self.rules):
            raise InputError("that game was saved by another build of the simulator, or under other rules")
        raw(self.worlds[slot : slot + 1])[:] = np.frombuffer(saved.world, np.uint8)
        raw(self.frames[slot])[:] = np.frombuffer(saved.frames, np.uint8)
        self.orders["length"][slot] = 0

    def close(self) -> None:
        """Do nothing, since the simulator holds only memory."""

    def _place(self, slot: int, actor: Placement, name: str) -> None:
        if actor.seat not in (0, 1) or actor.kind not in range(KINDS) or not MODELLED[actor.kind]:
            raise InputError(f"a placement needs seat 0 or 1 and a kind from the roster, unlike {actor}")
        if not place_actor(self.worlds, slot, int(actor.seat), int(actor.kind), int(actor.x), int(actor.y)):
            raise InputError(
                f"there is no room for a {NAMES[actor.kind]} at ({actor.x}, {actor.y}) on {name}"
            )
