"""Plays every map into late tech with OpenRA's own bots, with and without the traits that only draw."""

import argparse
import hashlib
import sys
from collections import Counter
from contextlib import closing

import numpy as np

from openra_league.bridge.engine import Game, Placement, Rules, Seat
from openra_league.bridge.maps import GameMap, Terrain
from openra_league.bridge.openra.catalog import map_names
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.units import Faction, Kind

RULES = Rules(decision_ticks=200, cash=40_000)
BOTS = (("turtle", "naval"), ("naval", "turtle"), ("normal", "naval"), ("naval", "rush"))
LATE_TECH = {
    "aircraft": ("heli", "mh60", "hind", "mig", "yak"),
    "ships": ("pt", "dd", "ca", "ss", "msub"),
    "missile silos": ("mslo",),
    "nuclear strikes": ("NukePowerInfoOrder",),
    "spy planes and paradrops": ("u2", "badr"),
}


def head_start(game_map: GameMap, seat: int, faction: Faction) -> list[Placement]:
    """Power, radar and a tech centre on the free ground nearest to a spawn, clear of the yard."""
    free = np.isin(game_map.terrain, (Terrain.CLEAR, Terrain.ROAD)) & (game_map.ore == 0)
    x, y = game_map.spawns[seat]
    free[max(y - 4, 0) : y + 5, max(x - 4, 0) : x + 5] = False
    tech = Kind.ALLIED_TECH if faction == Faction.ALLIES else Kind.SOVIET_TECH
    placements = []
    for kind in (Kind.ADVANCED_POWER, Kind.ADVANCED_POWER, Kind.RADAR, tech):
        corners = np.argwhere(np.lib.stride_tricks.sliding_window_view(free, (4, 4)).all(axis=(2, 3)))
        top, left = corners[np.square(corners - (y, x)).sum(axis=1).argmin()].tolist()
        free[top : top + 4, left : left + 4] = False
        placements.append(Placement(seat, kind, left, top))
    return placements


def play(engine: OpenRAEngine, game: Game, ticks: int) -> str:
    """A digest of every Frame of the game."""
    engine.start(0, game)
    digest, frames = hashlib.sha256(), engine.frames[0]
    while frames["tick"][0] < ticks and not frames["lost"].any():
        if failed := engine.step(np.ones(1, bool)):
            sys.exit(f"{game.map}: {failed[0]}")
        digest.update(frames.tobytes())
    return digest.hexdigest()[:12]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*", help="default: all")
    parser.add_argument("--ticks", type=int, default=20_000)
    options = parser.parse_args()
    names = map_names()
    seen, different = Counter[str](), 0
    with closing(OpenRAEngine(RULES, 1)) as lean, closing(OpenRAEngine(RULES, 1, all_traits=True)) as full:
        for name in options.maps or names:
            game_map, seed = lean.load_map(name), names.index(name)
            first, second = (
                Seat(side, 0, bot) for side, bot in zip(Faction, BOTS[seed % len(BOTS)], strict=True)
            )
            placements = (*head_start(game_map, 0, first.faction), *head_start(game_map, 1, second.faction))
            game = Game(name, seed, (first, second), placements)
            same = play(lean, game, options.ticks) == play(full, game, options.ticks)
            census, allies = lean.census(0), lean.frames[0, 0]
            found = [label for label, items in LATE_TECH.items() if any(census[item] for item in items)]
            # Only the satellite explores a whole map.
            found += ["GPS"] * bool(allies["explored"][: game_map.height // 4, : game_map.width // 4].all())
            seen.update(found)
            different += not same
            verdict = "same" if same else "DIFFERENT"
            print(f"{name:22}{allies['tick']:6} ticks  {verdict}  {', '.join(found)}", flush=True)
    print(f"no engine error; {different} games differed with all traits; games with late tech: {dict(seen)}")
    sys.exit(bool(different))


if __name__ == "__main__":
    main()
