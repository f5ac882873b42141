"""A world before its first tick: the map's part, which is worked out once, and each game's own."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Array, raw
from ..engine import Game, Rules
from ..errors import InputError
from ..frame import BLOCK
from ..maps import GEM_VALUE, MAX_SIDE, ORE_VALUE, GameMap, Terrain
from ..units import KINDS, ROLE, Role
from .bitsets import pack_plane, pack_tiles
from .calibration import INFANTRY_FIREPOWER
from .state import ACTORS, CELL, MAX_MINES, MINE, NEVER, NOBODY, SHOTS, SOLID, TILE_MARGIN, WORLD


@dataclass(frozen=True, eq=False)
class Ground:
    """A map in the form of the world's fields."""

    map: GameMap
    cells: Array
    open: Array
    free_ore: Array
    news: Array
    mines: Array


def prepare(game_map: GameMap) -> Ground:
    if len(game_map.mines) > MAX_MINES:
        raise InputError(
            f"map {game_map.name} has {len(game_map.mines)} mines; the simulator takes {MAX_MINES}"
        )
    height, width, passable = game_map.height, game_map.width, game_map.terrain >= Terrain.CLEAR
    worth = game_map.ore * np.where(game_map.gems, GEM_VALUE // ORE_VALUE, 1)
    cells = np.zeros((height, width), CELL)
    cells["occupant"], cells["crowd"], cells["terrain"] = NOBODY, SOLID * ~passable, game_map.terrain
    cells["bales"], cells["gems"], cells["ore_seen"] = game_map.ore, game_map.gems, -worth[..., None]
    news = np.zeros((MAX_SIDE, MAX_SIDE), np.bool_)
    news[:height, :width] = worth > 0
    rows, columns = (np.minimum(np.arange(0, side, BLOCK) + BLOCK // 2, side - 1) for side in (height, width))
    news[np.ix_(rows, columns)] = True
    return Ground(
        game_map,
        cells,
        pack_plane(passable),
        pack_plane((game_map.ore > 0) & passable),
        np.pad(pack_tiles(news), TILE_MARGIN),
        np.array(list(game_map.mines), MINE),
    )


@cache
def _blank() -> Array:
    blank = np.zeros(1, WORLD)
    world = blank[0]
    world["nodes"]["before"] = world["nodes"]["after"] = np.arange(len(world["nodes"]))
    world["actors"]["slot"], world["sides"]["roster"] = np.arange(ACTORS), np.arange(ACTORS).reshape(2, -1)
    world["free_shots"], world["free_shot_count"] = np.arange(SHOTS), SHOTS
    world["sides"]["seat"], world["sides"]["base_changed"] = (0, 1), True
    world["sides"]["powers"]["due"] = NEVER
    return raw(blank)


def set_up(world: Array, frames: Array, ground: Ground, game: Game, rules: Rules) -> None:
    """Set up one world and its two Frames, except for the actors."""
    raw(world)[:], raw(frames)[:] = _blank(), 0
    state, game_map = world[0], ground.map
    sides = state["sides"]
    state["width"], state["height"], state["mine_count"] = game_map.width, game_map.height, len(ground.mines)
    state["cells"].view(np.uint64)[: game_map.height, : game_map.width] = ground.cells.view(np.uint64)
    state["open"], state["free_ore"], sides["news"] = ground.open, ground.free_ore, ground.news
    state["mines"][: len(ground.mines)] = ground.mines
    state["fog"], state["short_game"], sides["cash"] = rules.fog, rules.short_game, rules.cash
    sides["latency"], sides["spawn"] = [seat.latency for seat in game.seats], game_map.spawns
    count = state["derrick_count"] = frames["derrick_count"] = len(game_map.derricks)
    left, top = np.reshape(game_map.derricks, (count, 2)).T
    state["derricks"]["left"][:count], state["derricks"]["top"][:count] = left, top
    frames["derricks"]["x"][:, :count], frames["derricks"]["y"][:, :count] = left + 1, top + 1

    handicaps = np.array([seat.handicap for seat in game.seats])
    sides["faction"], sides["handicap"] = [seat.faction for seat in game.seats], handicaps
    sides["firepower"], sides["frailty"] = 1 - handicaps / 100, 100 / (100 - handicaps)

    # Luck and the first turn go with the spawn, so that nothing at all depends on a seat's number.
    rng, flipped = np.random.default_rng(game.seed), game_map.spawns[0] > game_map.spawns[1]
    dice = rng.integers(2**63, size=4)
    state["dice"], state["first"] = dice[0], dice[1] & 1 ^ flipped
    sides["dice"] = dice[:1:-1] if flipped else dice[2:]
    factors = 1 + rules.randomisation * rng.uniform(-1, 1, KINDS + 2)
    state["harvest_time"], state["travel_time"] = factors[:2]
    state["lethality"] = factors[2:] * np.where(ROLE == Role.INFANTRY, INFANTRY_FIREPOWER, 1)
