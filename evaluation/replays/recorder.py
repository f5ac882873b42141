"""Recording what both players saw and chose, step by step."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...bridge.arrays import Array
from ...bridge.engine import TICKS_PER_SECOND
from ...bridge.frame import BLOCK, BLOCKS
from ...bridge.maps import GameMap
from ...bridge.units import FIGHTS, NAMES, ROLE, SIGHT
from ...envs.arena import Arena
from ...envs.render import GEM_COLOUR, ORE_COLOUR, SEAT_COLOURS, SIZES, TERRAIN_COLOURS
from ...envs.results import GameResult
from ...envs.v0.actions import ACTION_NAMES

FORMAT = 1
SUBCELLS = 16
"""Positions are stored in this fraction of a cell."""
ORE_STEP = 25
"""Credits. A block's ore is stored in steps of this, up to 255 of them."""
_ACTOR = np.dtype([("id", "<u2"), ("x", "<u2"), ("y", "<u2"), ("kind", "u1"), ("health", "u1")])
_REMEMBERED = 128
"""Added to the health of a building that is under fog."""


@dataclass(frozen=True)
class Replay:
    facts: dict[str, Any]
    """The game, its players, its map, and their curves and actions; all that is needed to read `steps`."""
    steps: bytes
    """zlib. For each step and seat: the counts of own and enemy actors (uint16), those actors, and then one
    byte per block for `explored` and one for ore."""


@dataclass
class _Track:
    ticks: list[int] = field(default_factory=list)
    figures: list[list[tuple[int, int, int, int]]] = field(default_factory=list)
    packer: "zlib._Compress" = field(default_factory=zlib.compressobj)
    packed: bytearray = field(default_factory=bytearray)


class Recorder:
    """Pass `watch` to `arena.play`, and call `finish` for each game as it ends."""

    def __init__(self) -> None:
        self._tracks: dict[int, _Track] = {}

    def watch(self, index: int, slot: int, arena: Arena) -> None:
        engine, track = arena.env.engine, self._tracks.setdefault(index, _Track())
        self._load_map, frames = engine.load_map, engine.frames[slot]
        track.ticks.append(int(frames["tick"][0]))
        track.figures.append([])
        for frame, action in zip(frames, arena.actions[slot].tolist(), strict=True):
            own, enemies = frame["own"][: frame["own_count"]], frame["enemies"][: frame["enemy_count"]]
            army = int(own["value"][FIGHTS[own["kind"]]].sum())
            track.figures[-1].append((action, int(frame["cash"]), int(frame["totals"]["earned"]), army))
            ore = np.minimum((frame["ore"].astype(int) + ORE_STEP - 1) // ORE_STEP, 255).astype(np.uint8)
            counts = np.array([len(own), len(enemies)], "<u2")
            for part in (counts, _pack(own), _pack(enemies), frame["explored"], ore):
                track.packed += track.packer.compress(part.tobytes())

    def finish(self, index: int, result: GameResult, names: tuple[str, str]) -> Replay:
        """The replay of fixture `index`. `names` are by seat."""
        track, game = self._tracks.pop(index), result.game
        curves = np.array(track.figures).transpose(1, 2, 0).tolist()
        seats = [
            {
                "name": name,
                "faction": seat.faction.name.lower(),
                "handicap": seat.handicap,
                "outcome": outcome.value,
                "colour": colour,
                # The action chosen on seeing one step is only known at the next.
                "actions": None if seat.stock_bot else [*actions[1:], 0],
                "cash": cash,
                "earned": earned,
                "army": army,
            }
            for name, seat, outcome, colour, (actions, cash, earned, army) in zip(
                names, game.seats, result.outcomes, SEAT_COLOURS, curves, strict=True
            )
        ]
        facts = {
            "format": FORMAT,
            "engine": result.engine,
            "seed": game.seed,
            "digest": result.digest,
            "map": _describe(self._load_map(game.map)),
            "seats": seats,
            "ticks": track.ticks,
            **_LEGEND,
        }
        return Replay(facts, bytes(track.packed + track.packer.flush()))


def _pack(actors: Array) -> Array:
    packed = np.empty(len(actors), _ACTOR)
    packed["id"], packed["kind"] = actors["id"] & 0xFFFF, actors["kind"]
    packed["x"], packed["y"] = actors["x"].clip(0) * SUBCELLS, actors["y"].clip(0) * SUBCELLS
    packed["health"] = actors["health"] + _REMEMBERED * actors["remembered"]
    return packed


def _describe(game_map: GameMap) -> dict[str, Any]:
    ore = (game_map.ore > 0) * (1 + game_map.gems)
    return {
        "name": game_map.name,
        "terrain": ["".join(map(str, row)) for row in game_map.terrain.tolist()],
        "ore": ["".join(map(str, row)) for row in ore.tolist()],
    }


_LEGEND = {
    "ticks_per_second": TICKS_PER_SECOND,
    "block": BLOCK,
    "blocks": BLOCKS,
    "subcells": SUBCELLS,
    "actions": ACTION_NAMES,
    "kinds": [
        {"name": name, "role": int(role), "size": size.tolist(), "sight": float(sight)}
        for name, role, size, sight in zip(NAMES, ROLE, SIZES, SIGHT, strict=True)
    ],
    "colours": {"terrain": TERRAIN_COLOURS.tolist(), "ore": [ORE_COLOUR, GEM_COLOUR]},
}
