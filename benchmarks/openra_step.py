"""Splits an env step on real OpenRA into its parts, and compares it with a bare loop that keeps all traits.

The bare loop is the time that a second worker, with all of OpenRA's traits, spends inside the same ticks of
the same games. The two take each step in turn, so that other load on the machine falls on both alike.
"""

import argparse
import statistics
import time
from collections import defaultdict
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import STOCK_BOTS, Game, Rules, Seat
from openra_league.bridge.maps import TUNING_MAPS
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.units import Faction
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play


class Paired(OpenRAEngine):
    """An engine that times itself, and plays each of its steps on the bare one too."""

    def __init__(self) -> None:
        super().__init__(Rules(), 1)
        self.bare = OpenRAEngine(Rules(), 1, all_traits=True)
        self.spent: dict[str, float] = defaultdict(float)
        self.resets: list[float] = []

    def start(self, slot: int, game: Game) -> None:
        began = time.perf_counter()
        super().start(slot, game)
        self.resets.append(time.perf_counter() - began)
        self.bare.start(slot, game)

    def step(self, active: NDArray[np.bool_]) -> dict[int, str]:
        entered = time.perf_counter()
        self.bare.orders[:] = self.orders
        failed = self.bare.step(active)
        began = time.perf_counter()
        failed |= super().step(active)
        ended = time.perf_counter()
        if failed or self.frames.tobytes() != self.bare.frames.tobytes():
            raise SystemExit(f"the two engines disagree: {failed}")
        orders, ticks, frames = self.seconds[0].tolist()
        self.spent["engine"] += ticks
        self.spent["orders"] += orders
        self.spent["frame"] += frames
        self.spent["transport"] += ended - began - orders - ticks - frames
        self.spent["bare"] += self.bare.seconds["ticks"][0]
        # The rest of BatchEnv.step is Python's share; it adds its whole time.
        self.spent["Python"] -= time.perf_counter() - entered
        self.spent["steps"] += 1
        return failed

    def close(self) -> None:
        self.bare.close()
        super().close()


class TimedEnv(BatchEnv):
    engine: Paired

    def step(self, actions: object) -> list[int]:
        began = time.perf_counter()
        finished = super().step(np.asarray(actions))
        self.engine.spent["Python"] += time.perf_counter() - began
        return finished


def fixture(seed: int) -> Fixture:
    """bot:steady meets a stock bot, or in every third game bot:armour."""
    stock = STOCK_BOTS[seed % len(STOCK_BOTS)] if seed % 3 else None
    seats = Seat(Faction(seed % 2)), Seat(Faction(seed // 2 % 2), stock_bot=stock)
    game = Game(TUNING_MAPS[seed % len(TUNING_MAPS)], seed, seats)
    return Fixture(game, (BOTS["steady"], None if stock else BOTS["armour"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=6)
    parser.add_argument("--warm-up", type=int, default=2, help="games for the JIT, which are not counted")
    options = parser.parse_args()
    with closing(Paired()) as engine:
        env = TimedEnv(EnvConfig(engine="openra"), 1, engine=engine, spec="v1")
        list(play(env, map(fixture, range(options.games, options.games + options.warm_up))))
        cold = engine.resets[:1]
        engine.spent.clear()
        engine.resets.clear()
        list(play(env, map(fixture, range(options.games))))
    spent, steps = engine.spent, engine.spent["steps"]
    parts = ("engine", "orders", "frame", "transport", "Python")
    whole = sum(spent[part] for part in parts)
    print(f"{options.games} games, {steps:.0f} steps of {Rules().decision_ticks} ticks")
    for name, seconds in (
        *((part, spent[part]) for part in parts),
        ("env step", whole),
        ("bare loop", spent["bare"]),
    ):
        print(f"{name:10}{1000 * seconds / steps:7.2f} ms {seconds / whole:7.1%}")
    print(f"env step / bare loop: {whole / spent['bare']:.2f}")
    print(f"warm reset: median {statistics.median(engine.resets):.2f} s, most {max(engine.resets):.2f} s")
    for seconds in cold:
        print(f"first reset, with the worker's start: {seconds:.1f} s")


if __name__ == "__main__":
    main()
