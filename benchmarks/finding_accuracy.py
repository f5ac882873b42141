"""How often findings are false, and how often a planted weakness is found, in made-up matches.

python benchmarks/finding_accuracy.py [--matches N]
"""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from openra_league.bridge.engine import Game, Seat
from openra_league.bridge.units import Faction, Kind
from openra_league.envs.course import COURSE, FIRST_PERIOD
from openra_league.envs.results import Outcome
from openra_league.evaluation.analysis import Analysis
from openra_league.evaluation.logged import Logged

BUILDS = (Kind.REFINERY, Kind.WAR_FACTORY, Kind.RADAR)
"""What a side may build after its first refinery."""


class Side(NamedTuple):
    name: str
    map: int
    faction: Faction
    seat: int
    build: Kind


Edge = Callable[[Side], float]
"""A side's advantage, in standard deviations of a game's noise."""
WEAKNESSES: dict[tuple[str, str], Edge] = {
    ("faction", "soviet"): lambda side: side.faction == Faction.SOVIET,
    ("map", "map-1"): lambda side: side.map == 1,
    ("map_size", "large"): lambda side: side.map % 3 == 0,
    ("seat", "1"): lambda side: side.seat == 1,
    ("opening", "double refinery, with few units"): lambda side: side.build == Kind.REFINERY,
}
NOTHING_TO_FIND: dict[str, tuple[Edge, float]] = {
    "equal": (lambda _: 0, 1),
    "equal, with little luck": (lambda _: 0, 0.05),
    "equal, in an unfair game": (
        lambda side: 0.7 * (side.faction == Faction.ALLIES) + 0.5 * side.seat + (side.build == Kind.RADAR),
        0.3,
    ),
    "stronger everywhere": (lambda side: 1.3 * (side.name == "a"), 0.5),
}
"""Each has its Edge and its `luck`."""


def paired_games(seed: int, games: int, edge: Edge, luck: float = 0.7, maps: int = 10) -> list[Logged]:
    """A match of "a" and "b". `luck` is the share of the noise that differs between the games of a pair."""
    rng, played = np.random.default_rng(seed), []
    for pair in range(games // 2):
        number, shared, course = pair % maps, rng.normal(), np.zeros((), COURSE)
        seats = Seat(Faction(int(rng.integers(2)))), Seat(Faction(int(rng.integers(2))))
        course["period"], course["cells"] = FIRST_PERIOD, 5000 if number % 3 else 10_000
        course["walk"], course["ore_fields"] = 50 + number * 7 % 45, 4 + number * 5 % 8
        for names in (("a", "b"), ("b", "a")):
            builds = [BUILDS[each] for each in rng.integers(len(BUILDS), size=2)]
            course["buildings"][:, :2] = [(Kind.REFINERY, each) for each in builds]
            first, second = (
                edge(Side(names[at], number, seats[at].faction, at, builds[at])) for at in (0, 1)
            )
            lead = first - second + luck**0.5 * rng.normal() + (1 - luck) ** 0.5 * shared
            outcome = Outcome.TIMEOUT if abs(lead) < 0.1 else Outcome.WIN if lead > 0 else Outcome.LOSS
            played.append(
                Logged(names, Game(f"map-{number}", pair, seats), outcome, 1000, "", course.tobytes())
            )
    return played


def planted(weakness: tuple[str, str], size: float) -> Edge:
    return lambda side: -size * (side.name == "a") * WEAKNESSES[weakness](side)


def found(games: list[Logged]) -> list[tuple[str, str]]:
    return [(each.factor, each.level) for each in Analysis("a", games).findings]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=400, help="for each figure of false findings")
    seeds = range(1000, 1000 + parser.parse_args().matches)
    for name, (edge, luck) in NOTHING_TO_FIND.items():
        for games, maps in ((40, 100), (100, 4), (400, 100)):
            false = np.mean([bool(found(paired_games(seed, games, edge, luck, maps))) for seed in seeds])
            print(f"{name}, {games} games on {maps} maps: a finding in {false:.1%}", flush=True)
    for weakness in WEAKNESSES:
        edge, maps = planted(weakness, 1.1), 4 if weakness[0] == "map" else 30
        for games in (100, 200, 400):
            hits = [weakness in found(paired_games(seed, games, edge, maps=maps)) for seed in seeds[::4]]
            print(f"{weakness[0]}, 0.14 against 0.5, {games} games: found in {np.mean(hits):.0%}", flush=True)
