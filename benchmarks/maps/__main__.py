"""Measures the simulator's maps against real ones: python -m benchmarks.maps. It needs OpenRA set up."""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from openra_league.bridge.engine import Rules
from openra_league.bridge.errors import InputError
from openra_league.bridge.maps import REPORTING_MAPS, TUNING_MAPS, GameMap, generated_maps
from openra_league.bridge.sim.engine import SimEngine
from openra_league.envs.config import EnvConfig

from . import causes, scores
from .measures import measure, symmetry

STUDIES = ("measures", "causes", "prediction", "seats")
FIRST_MAP = 10_000
"""No map from this seed on was looked at while the family was tuned."""
Sets = Mapping[str, Sequence[GameMap]]


def print_measures(sets: Sets) -> None:
    measured = {name: [measure(each) for each in maps] for name, maps in sets.items()}
    print(f"{'least, median, greatest':24}", *(f"{name:>20}" for name in sets))
    for key in measured["real"][0]:
        spans = (np.percentile([row[key] for row in rows], (0, 50, 100)) for rows in measured.values())
        print(f"{key:24}", *(f"{low:8.0f}{middle:6.0f}{high:6.0f}" for low, middle, high in spans))
    for name, maps in sets.items():
        print(f"{name}: {dict(Counter(map(symmetry, maps)))}")


def print_causes(sets: Sets, games: int) -> None:
    print(f"{'champion:v1 against':40}", *(f"{opponent:>12}" for _, opponent in causes.PAIRS))
    for name, maps in sets.items():
        for label, edit in ({"as they are": lambda each: each} | causes.EDITS.get(name, {})).items():
            played = scores.play(list(map(edit, maps)), causes.PAIRS, -(-games // len(maps)))
            print(f"{f'{name}, {label}':40}", *(f"{each:12.2f}" for each in played.mean((1, 2))), flush=True)


def print_prediction(sets: Sets, reporting: Sequence[GameMap], games: int) -> None:
    targets = {
        name: scores.play(maps, scores.SCRIPTS, max(games // len(maps), 2), seed=1)
        for name, maps in (("reporting", reporting), ("real", sets["real"]))
    }
    for family in ("generated", "varied"):
        played = scores.play(sets[family], scores.SCRIPTS, 1)
        for name, target in targets.items():
            measured, beyond = scores.error(played, target)
            print(f"{family} against {name}: an error of {measured:.3f}, or {beyond:.3f} beyond noise")


def print_seats(maps: Sequence[GameMap]) -> None:
    by_map = scores.play(maps, scores.MIRRORS, 1, seat=0).mean((0, 2))
    margin = 1.96 * by_map.std(ddof=1) / np.sqrt(len(maps))
    print(f"Seat 0 scores {by_map.mean():.3f} ± {margin:.3f} in mirror matches on varied-N.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("community", nargs="*", type=Path, help="maps to add to the tuning maps")
    parser.add_argument("--only", choices=STUDIES, action="append", help="default: all")
    parser.add_argument("--maps", type=int, default=200, help="of each family")
    parser.add_argument("--sheet", type=Path, metavar="FILE.png", help="needs Pillow")
    options, load = parser.parse_args(), SimEngine(Rules(), 1).load_map
    wanted = options.only or STUDIES
    names = {
        "real": EnvConfig.parse({"maps": [*TUNING_MAPS, *options.community], "stock_rules": True}).maps,
        "generated": generated_maps(FIRST_MAP, options.maps),
        "varied": generated_maps(FIRST_MAP, options.maps, "varied"),
    }
    sets = {name: list(map(load, each)) for name, each in names.items()}
    if options.sheet:
        from .sheet import save_sheet

        save_sheet([*sets["varied"][:30], *sets["real"][:30]], options.sheet)
    if "measures" in wanted:
        print_measures(sets)
    if "causes" in wanted:
        print_causes(sets, 2 * options.maps)
    if "prediction" in wanted:
        print_prediction(sets, list(map(load, REPORTING_MAPS)), options.maps)
    if "seats" in wanted:
        print_seats(sets["varied"])


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        raise SystemExit(f"error: {error}") from None
