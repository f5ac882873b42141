"""Duels with aircraft, anti-air fire and sieges. A third are of each sort."""

import numpy as np

from openra_league.bridge.engine import Game, Placement
from openra_league.bridge.openra.catalog import load_map
from openra_league.bridge.units import (
    BUILDING,
    BUILDS,
    COST,
    FIGHTS,
    FLIES,
    HITS_AIR,
    ROLE,
    Kind,
    Role,
    has_trait,
)

from .duels import LENGTH, WIDTH, open_field

_TROOPS = FIGHTS & ~FLIES
_ARMS = {
    "aircraft": FIGHTS & FLIES,
    "flak": HITS_AIR & ~FLIES,
    "artillery": has_trait("siege"),
    "defences": ROLE == Role.DEFENCE,
    "troops": _TROOPS,
}
SORTS = {
    "air raid": ({"aircraft": 2, "troops": 1}, {"flak": 1, "troops": 2}),
    "mixed": ({"aircraft": 1, "flak": 1, "troops": 1},) * 2,
    "siege": ({"artillery": 1, "troops": 1}, {"defences": 2, "troops": 1}),
}
"""The two armies' arms, with their shares of the budget."""


def _army(rng: np.random.Generator, faction: int, arms: dict[str, int], budget: float) -> list[Kind]:
    army = []
    for arm, weight in arms.items():
        for kind in rng.choice(np.flatnonzero(_ARMS[arm] & BUILDS[faction]), 2):
            army += [Kind(kind)] * max(round(budget * weight / sum(arms.values()) / 2 / int(COST[kind])), 1)
    return army


def draw(number: int, calibration: bool) -> Game:
    """The duels on which the simulator is calibrated come from other seeds than those that judge it."""
    rng, (name, left, top) = np.random.default_rng((2 + calibration, number)), open_field()
    sort = list(SORTS.values())[number % 3][:: 1 if number % 2 else -1]
    while True:
        budget, factions = rng.uniform(5000, 9000), rng.integers(2, size=2)
        armies = [
            _army(rng, factions[seat], sort[seat], budget * rng.uniform(0.8, 1.25)) for seat in range(2)
        ]
        costs = [COST[army].sum() for army in armies]
        fits = all(len(army) <= 5 * WIDTH and BUILDING[army].sum() <= WIDTH for army in armies)
        if fits and max(costs) <= 1.5 * min(costs):
            break
    placements = []
    for seat, army in enumerate(armies):
        defences, troops = ([kind for kind in army if BUILDING[kind] == each] for each in (True, False))
        # The defences stand in front, in a rank that is two cells deep, as a SAM site is.
        for first, kinds in ((-2, defences), (0, rng.permutation(troops).tolist())):
            for place, kind in enumerate(kinds):
                rank, file = divmod(place, WIDTH)
                x = LENGTH - 5 + first + rank if seat else 4 - first // 2 - rank
                y = WIDTH // 2 + (file + 1) // 2 * (-1) ** file
                placements.append(Placement(seat, Kind(kind), left + x, top + y))
        x, y = load_map(name).spawns[seat]
        placements += [Placement(seat, Kind.ADVANCED_POWER, x + dx, y - 1) for dx in (1, -3)]
        placements.append(Placement(seat, (Kind.HELIPAD, Kind.AIRFIELD)[factions[seat]], x - 1, y + 2))
    return Game(name, number, placements=tuple(placements))
