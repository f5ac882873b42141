"""Recording what both players saw and chose, step by step."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...bridge.arrays import Array
from ...bridge.engine import TICKS_PER_SECOND
from ...bridge.frame import BLOCK, Holder
from ...bridge.maps import GameMap, Terrain
from ...bridge.units import FIGHTS, ROLE, SIGHT, Kind, Role
from ...envs.arena import Arena
from ...envs.render import GEM_COLOUR, ORE_COLOUR, SEAT_COLOURS, SIZES, TERRAIN_COLOURS
from ...envs.results import GameResult
from .battles import Losses, battles
from .names import BUILD, TITLES, TRAIN, action_title
from .packing import SUBCELLS, Packer

FORMAT = 2
SHORTEST_STEP = TICKS_PER_SECOND
"""The battlefield is recorded at most once in this many ticks. Every action is recorded."""


@dataclass(frozen=True)
class Replay:
    facts: dict[str, Any]
    """The game, its players, its map, and their curves and actions; all that is needed to read `steps`."""
    steps: bytes
    """The battlefield at each of `facts["ticks"]`, as `packing.py` lays it out."""
    orarep: bytes | None = None
    """The file for OpenRA's own client, if the engine could write one."""


@dataclass
class _Track:
    packer: Packer
    ticks: list[int] = field(default_factory=list)
    figures: list[list[tuple[int, int, int, int]]] = field(default_factory=list)
    """[step][seat]: cash, earned, army and lost."""
    actions: list[list[int]] = field(default_factory=list)
    losses: list[Losses] = field(default_factory=list)
    neutral: Counter[tuple[float, float, int]] = field(default_factory=Counter)
    """By an oil derrick's x and y, and a seat: for how many steps it knew the derrick as nobody's."""

    def add(self, frames: Array) -> None:
        gone, figures = self.packer.add(frames), [_figures(frame) for frame in frames]
        if self.figures:
            first, second = (now[-1] - then[-1] for now, then in zip(figures, self.figures[-1], strict=True))
            if first or second:
                # Take the median actor's place. With two fronts, the mean would lie between them.
                middle = gone[:, gone[0].argsort()[gone.shape[1] // 2]].tolist() if gone.size else None
                self.losses.append(Losses(len(self.ticks), (first, second), middle and tuple(middle)))
        for seat, frame in enumerate(frames):
            for x, y, holder in frame["derricks"][: frame["derrick_count"]].tolist():
                self.neutral[x, y, seat] += holder == Holder.NEUTRAL
        self.ticks.append(int(frames["tick"][0]))
        self.figures.append(figures)


class Recorder:
    """Pass `watch` to `referee.play`, and call `finish` for each game as it ends."""

    def __init__(self) -> None:
        self._tracks: dict[int, _Track] = {}

    def watch(self, index: int, slot: int, arena: Arena) -> None:
        env = arena.env
        self._load_map, self._config = env.engine.load_map, env.config
        frames, track = env.engine.frames[slot], self._tracks.get(index)
        if track is None:
            ground = self._load_map(arena.game(2 * slot).map)
            track = self._tracks[index] = _Track(Packer(max(ground.width, ground.height)))
        else:
            track.actions.append(arena.actions[slot].tolist())
        if not track.ticks or not env.running[slot] or frames["tick"][0] - track.ticks[-1] >= SHORTEST_STEP:
            track.add(frames)

    def finish(self, index: int, result: GameResult, names: tuple[str, str]) -> Replay:
        """The replay of fixture `index`. `names` are by seat."""
        track, game, seats = self._tracks.pop(index), result.game, []
        curves = np.array(track.figures).transpose(1, 2, 0).tolist()
        for number, seat in enumerate(game.seats):
            # There is one action every `decision_ticks`, and a noop for the last step.
            actions = [] if seat.stock_bot else [*(each[number] for each in track.actions), 0]
            seats.append(
                {
                    "name": names[number],
                    "faction": seat.faction.name.lower(),
                    "handicap": seat.handicap,
                    "outcome": result.outcomes[number].value,
                    "colour": SEAT_COLOURS[number],
                    "actions": actions or None,
                    "meanings": _meanings(actions[:-1], result.action_names[number]),
                    **dict(zip(("cash", "earned", "army", "lost"), curves[number], strict=True)),
                }
            )
        facts = {
            "format": FORMAT,
            "engine": result.engine,
            "seed": game.seed,
            "digest": result.digest,
            "map": _describe(self._load_map(game.map)),
            "seats": seats,
            "ticks": track.ticks,
            "decision_ticks": self._config.decision_ticks,
            "fog": self._config.fog,
            "battles": battles(track.losses, track.ticks),
            "neutrals": [
                {"kind": Kind.OIL_DERRICK, "x": x, "y": y, "steps": [count, track.neutral[x, y, 1]]}
                for (x, y, seat), count in track.neutral.items()
                if seat == 0
            ],
            "blocks": track.packer.blocks,
            **_LEGEND,
        }
        return Replay(facts, track.packer.finish())


def _figures(frame: Array) -> tuple[int, int, int, int]:
    own, totals = frame["own"][: frame["own_count"]], frame["totals"]
    army = int(own["value"][FIGHTS[own["kind"]]].sum())
    return int(frame["cash"]), int(totals["earned"]), army, int(totals["lost"])


def _meanings(actions: Sequence[int], names: Sequence[str]) -> dict[str, dict[str, str]]:
    """The name, title and sort of each chosen action except `noop`, by its number."""

    def sort(name: str) -> str:
        return "build" if name.startswith(BUILD) else "train" if name.startswith(TRAIN) else "order"

    chosen = {number: names[number] for number in sorted(set(actions)) if 0 <= number < len(names)}
    return {
        str(number): {"name": name, "title": action_title(name), "sort": sort(name)}
        for number, name in chosen.items()
        if name != "noop"
    }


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
    "subcells": SUBCELLS,
    "kinds": [
        {
            "title": title,
            "role": Role(role).name.lower(),
            "fights": bool(fights),
            "size": size.tolist(),
            "sight": float(sight),
        }
        for title, role, fights, size, sight in zip(TITLES, ROLE, FIGHTS, SIZES, SIGHT, strict=True)
    ],
    "terrains": [each.name.lower() for each in Terrain],
    "colours": {"terrain": TERRAIN_COLOURS.tolist(), "ore": [ORE_COLOUR, GEM_COLOUR]},
}
