"""Games whose results follow from a rule that a test chooses, with no engine behind them."""

from types import SimpleNamespace

import numpy as np

from openra_league.bridge.engine import Game, Seat
from openra_league.bridge.units import Faction, Kind
from openra_league.envs.course import COURSE, CREDITS, FIRST_PERIOD
from openra_league.envs.results import Outcome
from openra_league.evaluation.logged import Logged

BUILDS = {
    "barracks": (Kind.SOVIET_BARRACKS, Kind.REFINERY),
    "greedy": (Kind.REFINERY, Kind.REFINERY),
    "factory": (Kind.REFINERY, Kind.WAR_FACTORY),
}


def course(first=(), second=(), **fields):
    """`first` and `second` give each seat's samples, in credits, as `{"earned": [0, 500, …]}`."""
    record = np.zeros((), COURSE)
    record["period"] = FIRST_PERIOD
    for name, value in fields.items():
        record[name] = value
    for seat, samples in enumerate(map(dict, (first, second))):
        for name, values in samples.items():
            record["samples"][name][: len(values), seat] = np.array(values) // (
                1 if name == "expansions" else CREDITS
            )
            record["last"] = len(values) - 1
    return record.tobytes()


def paired_games(rng, games, edge, maps=10, luck=1.0):
    """A match of "a" and "b". The side for which `edge(side)` is larger is likelier to win.

    A side has `name`, `map`, `large`, `faction`, `seat` and `build`. `luck` is the share of the noise that
    differs between the two games of a pair; the rest stays with the seats.
    """
    played = []
    for seed in range(games // 2):
        number, factions, shared = seed % maps, rng.integers(2, size=2).tolist(), rng.normal()
        game = Game(f"map-{number}", seed, tuple(Seat(Faction(each)) for each in factions))
        for names in (("a", "b"), ("b", "a")):
            builds = [list(BUILDS)[each] for each in rng.integers(3, size=2)]
            first, second = (
                SimpleNamespace(
                    name=names[seat],
                    map=game.map,
                    large=number % 3 == 0,
                    faction=game.seats[seat].faction.name.lower(),
                    seat=seat,
                    build=builds[seat],
                )
                for seat in range(2)
            )
            lead = edge(first) - edge(second) + luck**0.5 * rng.normal() + (1 - luck) ** 0.5 * shared
            outcome = Outcome.TIMEOUT if abs(lead) < 0.1 else Outcome.WIN if lead > 0 else Outcome.LOSS
            facts = course(
                buildings=[[*BUILDS[build], *[0] * 6] for build in builds],
                cells=10_000 if first.large else 5000,
                walk=50 + number * 7 % 45,
                ore_fields=4 + number * 5 % 8,
            )
            played.append(Logged(names, game, outcome, 1000 + seed, f"{seed:016x}", facts))
    return played
