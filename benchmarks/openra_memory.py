"""Follows one worker's resident memory over many games on all maps. Linux only: it reads /proc."""

import argparse
import re
from collections import Counter
from pathlib import Path

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import STOCK_BOTS, Game, Rules, Seat
from openra_league.bridge.openra.catalog import map_names
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.units import Faction
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play


def megabytes(pid: int, field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def fixture(seed: int) -> Fixture:
    """bot:steady meets a stock bot in every fourth game. The rest are bot:blitz's quick wins."""
    maps = map_names()
    stock = None if seed % 4 else STOCK_BOTS[seed // 4 % len(STOCK_BOTS)]
    seats = Seat(Faction(seed // 4 % 2)), Seat(Faction(seed % 2), stock_bot=stock)
    policies = (BOTS["steady"], None) if stock else (BOTS["blitz"], BOTS["idle"])
    return Fixture(Game(maps[seed % len(maps)], seed, seats), policies)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    games = parser.parse_args().games
    engine = OpenRAEngine(Rules(), 1)
    pid, outcomes, ticks = engine.pid(0), Counter[str](), 0
    for index, result in play(
        BatchEnv(EnvConfig(engine="openra"), 1, engine=engine, spec="v1"), map(fixture, range(games))
    ):
        outcomes[result.outcomes[0].value] += 1
        ticks += result.ticks
        if engine.pid(0) != pid:
            raise SystemExit(f"the worker was replaced in game {index}: {result.error}")
        if (index + 1) % 20 == 0:
            print(f"after {index + 1:3} games: {megabytes(pid, 'VmRSS'):.0f} MB", flush=True)
    print(f"peak {megabytes(pid, 'VmHWM'):.0f} MB over {games} games and {ticks} ticks; {dict(outcomes)}")
    engine.close()


if __name__ == "__main__":
    main()
