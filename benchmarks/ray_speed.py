"""A match and a season on this machine, and on a Ray cluster of the same cores: ray_speed.py ADDRESS.

Start the cluster on this machine alone, with `ray start --head`. Start-up is left out of all the figures.
"""

import sys
import tempfile
import time
from pathlib import Path

from openra_league.envs.config import EnvConfig
from openra_league.evaluation import Match, Player
from openra_league.league import Observer, load_recipe, open_compute, run_season
from openra_league.league.season.status import Status

GAMES = 1000
RECIPE = {
    "steps": 600_000,
    "learners.main.updates": 4,
    "evaluation.games": 2,
    "evaluation.roster_games": 0,
    "evaluation.final_games": 0,
}


def clocks() -> tuple[float, float]:
    """Wall seconds, and this process's CPU seconds."""
    return time.perf_counter(), time.process_time()


def match(address: str | None) -> tuple[float, float]:
    """Wall and CPU seconds for each game."""
    players = Player.bot("steady"), Player.bot("armour")
    with open_compute(ray=address) as compute, compute.executor(EnvConfig()) as executor:
        Match(*players, games=400, seed=1).play(executor)
        wall, cpu = clocks()
        Match(*players, games=GAMES).play(executor)
        return (clocks()[0] - wall) / GAMES, (clocks()[1] - cpu) / GAMES


def season(address: str | None) -> tuple[float, float]:
    """Wall and CPU seconds for each update, from the end of the first round."""
    marks, recipe = [], load_recipe("default", RECIPE)

    class Timer(Observer):
        def round_saved(self, status: Status) -> None:
            marks.append(clocks())

    with tempfile.TemporaryDirectory() as scratch:
        run_season(Path(scratch), recipe, observer=Timer(), ray=address)
    first, *between, last = marks[1:-1]
    updates = (len(between) + 1) * recipe.learners["main"].updates
    return (last[0] - first[0]) / updates, (last[1] - first[1]) / updates


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for unit, measure in (("game", match), ("update", season)):
        (local, work), (spread, coordinator) = measure(None), measure(sys.argv[1])
        print(f"{unit}s a second: {1 / local:.2f} here, {1 / spread:.2f} on Ray: {local / spread:.0%}")
        print(
            f"  CPU for each: {1000 * work:.1f} ms of work, {1000 * coordinator:.2f} ms in the coordinator",
            flush=True,
        )
