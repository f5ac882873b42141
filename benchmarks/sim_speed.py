"""The simulator's speed: against OpenRA on one core, on two workers, and with ten times the games or units.

Every figure covers the whole env: engine, commander, observations and the scripted bots.
"""

import argparse
import os
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import combinations, islice, product
from typing import NamedTuple

import numpy as np

from openra_league.agents.player import Player
from openra_league.agents.scripted.v1.presets import STRATEGIES
from openra_league.bridge.engine import EngineName, Game, Placement, Seat
from openra_league.bridge.maps import TUNING_MAPS, Terrain, generated_maps
from openra_league.bridge.units import Faction, Kind
from openra_league.envs import red_alert_v1
from openra_league.envs.arena import Fixture
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play
from openra_league.envs.v1.actions import Action
from openra_league.evaluation.matches.executor import SIM_SLOTS, LocalExecutor, Pairing
from openra_league.evaluation.matches.match import Match
from openra_league.league import load_player

SLOTS = SIM_SLOTS
GENERATED = generated_maps(0, 6)
REPEATS = 3
"""Each short measurement is made this often, in turns."""
TURNS = 12
MATCHES = {("bot:steady", "bot:armour"): 400, ("champion:v1", "bot:master"): 100}
PAIRS = tuple(combinations(STRATEGIES, 2))


def match(maps: tuple[str, ...], games: int) -> list[Pairing]:
    """The maps, the factions and the pairs of bots each take turns."""
    seats = [(Seat(Faction(seed % 2)), Seat(Faction(seed // 2 % 2))) for seed in range(games)]
    played = (Game(maps[seed % len(maps)], seed, seats[seed]) for seed in range(games))
    bots = (PAIRS[(seed + seed // len(maps)) % len(PAIRS)] for seed in range(games))
    players = {name: Player.bot(name) for pair in PAIRS for name in pair}
    return [Pairing(game, (players[a], players[b])) for game, (a, b) in zip(played, bots, strict=True)]


def fixtures(games: int) -> list[Fixture]:
    return [each.fixture() for each in match(GENERATED, games)]


class Run(NamedTuple):
    games: int
    slots: int
    workers: int = 1


def ticks_a_second(*runs: Run, turns: int) -> list[float]:
    """The runs take turns, a few games at a time, so that other load on the machine falls on all alike."""
    ticks, seconds = np.zeros((2, len(runs)))
    with ExitStack() as stack:
        results = []
        for run in runs:
            env = stack.enter_context(red_alert_v1.batch_env(run.slots, workers=run.workers))
            list(play(env, fixtures(len(GENERATED))))  # warms the compilers and maps
            results.append(play(env, fixtures(run.games)))
        for _ in range(turns):
            for index, run in enumerate(runs):
                began = time.perf_counter()
                ticks[index] += sum(each.ticks for _, each in islice(results[index], run.games // turns))
                seconds[index] += time.perf_counter() - began
    return list(ticks / seconds)


@contextmanager
def one_core() -> Iterator[None]:
    """Worker processes inherit it. Only Linux can pin a process."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
    if cores:
        os.sched_setaffinity(0, {min(cores)})
    yield
    if cores:
        os.sched_setaffinity(0, cores)


def megabytes(slots: int) -> float:
    tracemalloc.start()
    with red_alert_v1.batch_env(slots, max_ticks=400) as env:
        list(play(env, fixtures(slots)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def battle_seconds(units: int) -> float:
    """The time of a step in which two armies of `units` march on each other's base and fight."""
    with red_alert_v1.batch_env(64, max_ticks=1600) as env:
        for slot in range(env.slots):
            ground, placements = env.engine.load_map(GENERATED[slot % len(GENERATED)]), []
            y, x = np.nonzero(ground.terrain == Terrain.CLEAR)
            for seat, spawn in enumerate(ground.spawns):
                cells = np.argsort(np.hypot(x - spawn[0], y - spawn[1]), kind="stable")[30 : 30 + units]
                kinds = (Kind.RIFLE, Kind.RIFLE, Kind.ROCKET, Kind.MEDIUM_TANK)
                placements += [Placement(seat, kinds[n % 4], x[at], y[at]) for n, at in enumerate(cells)]
            env.start(slot, Game(ground.name, slot, placements=tuple(placements)))
        began, steps = time.perf_counter(), 0
        while env.running.any():
            steps += int(env.running.sum())
            env.step(np.full((env.slots, 2), Action.ATTACK_BASE))
        return (time.perf_counter() - began) / steps


def against_openra() -> None:
    """As a match plays on each engine. They take turns, one of OpenRA's games against many simulated ones."""
    engines: dict[EngineName, int] = {"openra": 1, "sim": 96}
    ticks, seconds = np.zeros((2, len(engines)))
    with one_core(), ExitStack() as stack:
        executors = [stack.enter_context(LocalExecutor(EnvConfig(engine=name), 1)) for name in engines]
        queues = [iter(match(TUNING_MAPS, TURNS * games)) for games in engines.values()]
        for executor in executors:
            list(executor.play(match(TUNING_MAPS, len(TUNING_MAPS))))  # warms the compilers and maps
        for _, (index, games) in product(range(TURNS), enumerate(engines.values())):
            began, played = time.perf_counter(), executors[index].play(islice(queues[index], games))
            ticks[index] += sum(each.result.ticks for _, each in played)
            seconds[index] += time.perf_counter() - began
    real, sim = ticks / seconds
    print(f"one core: OpenRA {real:,.0f} ticks/s, simulator {sim:,.0f} ticks/s: {sim / real:.0f} times")


def workers() -> None:
    """Whole matches, with their start and their last games, taken in turns."""
    for names, games in MATCHES.items():
        players, (seconds, cpu) = [load_player(name) for name in names], np.zeros((2, 2))
        with LocalExecutor(workers=1) as one, LocalExecutor(workers=2) as two:
            Match(*players, games=games).play(two)  # warms the compilers and maps
            for _, (index, executor) in product(range(TURNS), enumerate((one, two))):
                began, used = time.perf_counter(), time.process_time()
                Match(*players, games=games).play(executor)
                seconds[index] += time.perf_counter() - began
                cpu[index] += time.process_time() - used
        slow, fast = TURNS * games / seconds
        print(
            f"two workers, {names[0]}: {fast:.0f} games/s against {slow:.0f}: {fast / slow:.2f} times, "
            f"with {cpu[1] / seconds[1]:.2f} cores busy"
        )


def threads() -> None:
    """Those of a BatchEnv, which meet at every step. A match uses them for users' Policies."""
    for slots in (SLOTS, 4 * SLOTS):
        one, two = ticks_a_second(*(Run(1024, slots, workers) for workers in (1, 2)), turns=16)
        print(f"two threads, {slots} slots: {two:,.0f} ticks/s against {one:,.0f}: {two / one:.2f} times")


def scaling() -> None:
    few, many = ticks_a_second(*(Run(games, games) for games in (100, 1000)), turns=20)
    small, large = megabytes(100), megabytes(1000)
    print(
        f"1,000 games against 100: {10 * few / many:.1f} times the time, {large / small:.1f} times the memory"
    )
    light, heavy = np.min([[battle_seconds(units) for units in (20, 200)] for _ in range(REPEATS)], axis=0)
    print(f"200 units a side against 20: {heavy / light:.1f} times the time")
    print(f"a game holds {large / 1000:.2f} MB, whatever its units")


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {
        "openra": against_openra,
        "workers": workers,
        "threads": threads,
        "scaling": scaling,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="default: all")
    for name in parser.parse_args().only or parts:
        parts[name]()
