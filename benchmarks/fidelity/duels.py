"""Does the same army win? Two random armies of like cost meet on open ground, one in three with defences."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import binomtest

from openra_league.bridge.arrays import Array, Record
from openra_league.bridge.engine import Engine, EngineName, Game, Placement
from openra_league.bridge.maps import TUNING_MAPS, Terrain
from openra_league.bridge.openra.catalog import load_map
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import (
    BUILDS,
    COST,
    FIGHTS,
    FLIES,
    HITS_AIR,
    HITS_GROUND,
    ROLE,
    Kind,
    Role,
    has_trait,
)
from openra_league.envs.config import EnvConfig

from .record import in_order, kept

LENGTH, WIDTH = 24, 9
"""Cells of open ground."""
MOST_TICKS = 4000
DEFENCES = ((Kind.PILLBOX, Kind.TURRET), (Kind.FLAME_TOWER, Kind.TESLA_COIL))
_COUNTED = FIGHTS | (ROLE == Role.DEFENCE)


@cache
def open_field() -> tuple[str, int, int]:
    """The map and top left corner of the open ground that lies furthest from both MCVs."""
    found = []
    for name in TUNING_MAPS:
        ground = load_map(name)
        level = np.isin(ground.terrain, (Terrain.CLEAR, Terrain.ROAD)) & (ground.ore == 0)
        for top, left in np.argwhere(sliding_window_view(level, (WIDTH, LENGTH)).all(axis=(2, 3))).tolist():
            room = min(np.hypot(x - left - LENGTH / 2, y - top - WIDTH / 2) for x, y in ground.spawns)
            found.append((room, name, left, top))
    return max(found)[1:]


def _army(rng: np.random.Generator, budget: float, fortified: bool) -> list[Kind]:
    """Two to four kinds of one faction's troops, in random shares of the budget."""
    faction = rng.integers(2)
    army = [Kind(kind) for kind in rng.choice(DEFENCES[faction], rng.integers(1, 4) * fortified)]
    kinds = rng.choice(
        np.flatnonzero(BUILDS[faction] & FIGHTS & (ROLE <= Role.VEHICLE)), rng.integers(2, 5), replace=False
    )
    left = max(budget - COST[army].sum(), 0)
    for kind, share in zip(kinds, rng.dirichlet([3] * len(kinds)), strict=True):
        army += [Kind(kind)] * max(round(left * share / COST[kind]), 1)
    return army


def draw(number: int, calibration: bool) -> Game:
    """The duels on which the simulator is calibrated come from other seeds than those that judge it."""
    rng, (name, left, top) = np.random.default_rng((int(calibration), number)), open_field()
    while True:
        budget = rng.uniform(3000, 8000)
        armies = [_army(rng, budget * rng.uniform(0.8, 1.25), number % 6 == 3 * seat) for seat in range(2)]
        costs = [COST[army].sum() for army in armies]
        if max(costs) <= 1.5 * min(costs) and max(map(len, armies)) <= 5 * WIDTH:
            break
    placements = []
    for seat, army in enumerate(armies):
        # Defences and then troops, in ranks that fill from the middle outwards.
        for place, kind in enumerate(
            sorted(army, key=lambda kind: (ROLE[kind] != Role.DEFENCE, rng.random()))
        ):
            rank, file = divmod(place, WIDTH)
            x, y = (LENGTH - 5 + rank if seat else 4 - rank), WIDTH // 2 + (file + 1) // 2 * (-1) ** file
            placements.append(Placement(seat, kind, left + x, top + y))
        x, y = load_map(name).spawns[seat]
        plants = ((x + 1, y - 1), (x - 3, y - 1)) if Kind.TESLA_COIL in army else ()
        placements += [Placement(seat, Kind.ADVANCED_POWER, *corner) for corner in plants]
    return Game(name, number, placements=tuple(placements))


def costs(game: Game) -> Array:
    fielded = [each for each in game.placements if _COUNTED[each.kind]]
    return np.bincount([each.seat for each in fielded], [COST[each.kind] for each in fielded])


def _advance(orders: Record, army: Array, enemies: Array) -> None:
    """Idle troops go for the nearest enemy that they can hit, and aircraft with no ammunition go to rearm."""
    empty = FLIES[army["kind"]] & (army["ammo"] == 0)
    units = army[FIGHTS[army["kind"]] & (army["idle"] | empty & ~army["landed"])]
    gaps = np.hypot(units["x"][:, None] - enemies["x"], units["y"][:, None] - enemies["y"])
    hits = np.where(FLIES[enemies["kind"]], HITS_AIR[units["kind"], None], HITS_GROUND[units["kind"], None])
    items, nearest = orders["items"][: len(units)], enemies[(gaps + 1000 * ~hits).argmin(axis=1)]
    items["verb"] = np.where(FLIES[units["kind"]] & (units["ammo"] == 0), Verb.REARM, Verb.ATTACK_MOVE)
    items["actor"], items["x"], items["y"], orders["length"] = (
        units["id"],
        nearest["x"],
        nearest["y"],
        len(units),
    )


def _besiege(orders: Record, army: Array, frame: Record) -> None:
    """Artillery shells the nearest defence that is known, whether or not it is in view."""
    known = frame["enemies"][: frame["enemy_count"]]
    defences = known[ROLE[known["kind"]] == Role.DEFENCE]
    for gun in army[has_trait("siege")[army["kind"]]] if len(defences) else ():
        order = orders["items"][orders["length"]]
        order["verb"], order["actor"] = Verb.ATTACK, gun["id"]
        order["target"] = defences["id"][
            np.hypot(defences["x"] - gun["x"], defences["y"] - gun["y"]).argmin()
        ]
        orders["length"] += 1


def _fight(engine: Engine, game: Game, sieges: bool) -> list[float]:
    """The share of each army that is left, by cost and health."""
    engine.start(0, game)
    frames = engine.frames[0]
    while True:
        listed = (frame["own"][: frame["own_count"]] for frame in frames)
        armies = [own[_COUNTED[own["kind"]]] for own in listed]
        if not all(map(len, armies)) or frames["tick"][0] >= MOST_TICKS:
            worth = [float(army["value"] @ (army["health"] / 100)) for army in armies]
            return list(worth / costs(game))
        for seat, orders in enumerate(engine.orders[0]):
            _advance(orders, armies[seat], armies[1 - seat])
            if sieges:
                _besiege(orders, armies[seat], frames[seat])
        if failed := engine.step(np.ones(1, bool)):
            raise SystemExit(f"duel {game.seed} failed: {failed[0]}")


def play(name: EngineName, sieges: bool, games: Sequence[Game]) -> Iterator[tuple[int, Any]]:
    with closing(EnvConfig(engine=name).open_engine(1, 1)) as engine:
        for index, game in enumerate(games):
            yield index, _fight(engine, game, sieges)


def study(
    count: int, calibration: bool, draw: Callable[[int, bool], Game] = draw, sieges: bool = False
) -> tuple[Array, Array]:
    """Prints the comparison, and returns the first army's margin in each duel on OpenRA and simulated."""
    games = [draw(number, calibration) for number in range(count)]
    both = kept("duels", "", games, partial(play, "openra", sieges)), in_order(play("sim", sieges, games))
    real, sim = (np.array(each) @ (1, -1) for each in both)
    dearer = np.array([costs(game) @ (1, -1) for game in games])
    agreed, guessed = (np.sign(each) == np.sign(real) for each in (sim, dearer))
    wins, losses = int((agreed & ~guessed).sum()), int((~agreed & guessed).sum())
    chance = binomtest(wins, max(wins + losses, 1), alternative="greater").pvalue
    print(f"\n{count} {'calibration' if calibration else 'held-out'} duels")
    print(f"the same side wins: {agreed.mean():.1%}; the costlier army wins: {guessed.mean():.1%}")
    print(f"the simulator alone is right in {wins}, cost alone in {losses} (sign test: p = {chance:.1g})")
    print(f"correlation of the margins: {np.corrcoef(real, sim)[0, 1]:.2f}")
    return real, sim
