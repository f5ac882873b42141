"""The cases, in names that release 0.1.0 has too. As a program, this times one: `cases.py NAME SIZE`."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Work = Callable[[], object]
BOTS = ["bot:air", "bot:siege", "bot:raider"]
SEASON = {
    "device": "cpu",
    "league.opponents": BOTS,
    "evaluation": {"games": 2, "roster_games": 0, "final_games": 0},
}


class Case(NamedTuple):
    prepare: Callable[[int], Work]
    """Takes the size, and returns the work to time."""
    unit: str
    sizes: tuple[int, ...]


def _legal(mask: Any) -> Any:
    """The last legal action of the first twenty, which build and train."""
    return 19 - np.argmax(mask[..., 19::-1], axis=-1)


def gym_env(steps: int) -> Work:
    from openra_league.envs import red_alert_v1

    env = red_alert_v1.gym_env(opponent=BOTS[0])
    first, _ = env.reset(seed=0)

    def work() -> None:
        seen = first
        for _ in range(steps):
            seen, _, won, late, _ = env.step(_legal(seen["action_mask"]))
            seen = env.reset()[0] if won or late else seen

    return work


def parallel_env(steps: int) -> Work:
    from openra_league.envs import red_alert_v1

    env = red_alert_v1.parallel_env()
    first, _ = env.reset(seed=0)

    def work() -> None:
        seen = first
        for _ in range(steps):
            seen = env.step({agent: _legal(seen[agent]["action_mask"]) for agent in env.agents})[0]
            seen = seen if env.agents else env.reset()[0]

    return work


def supersuit(steps: int) -> Work:
    import supersuit

    from openra_league.envs import red_alert_v1

    env = supersuit.pettingzoo_env_to_vec_env_v1(red_alert_v1.parallel_env())
    first, _ = env.reset(seed=0)

    def work() -> None:
        seen = first
        for _ in range(steps):
            seen = env.step(_legal(seen["action_mask"]))[0]

    return work


def vector_env(steps: int) -> Work:
    """A thousand steps of each game."""
    from openra_league.envs.vector import VectorEnv

    env = VectorEnv(max(steps // 1000, 1), BOTS, workers=2, spec="v1")
    first, _ = env.reset(seed=0)

    def work() -> None:
        seen = first
        for _ in range(1000):
            seen = env.step(_legal(seen["action_mask"]))[0]

    return work


def season(changes: dict[str, Any], steps: int) -> Work:
    from openra_league.league import load_recipe, run_season

    recipe = load_recipe("default:v1", SEASON | changes | {"steps": steps})
    return partial(run_season, "season", recipe, workers=2)


def report(steps: int) -> Work:
    season({"league.snapshot_steps": 20_000, "league.snapshot_min_steps": 20_000}, steps)()
    return command("report season", 0)


def export_games(games: int) -> Work:
    from openra_league import evaluation, league

    player, *others = map(league.load_player, BOTS)
    return partial(evaluation.export_games, player, others, "games.npz", games)


def command(line: str, size: int) -> Work:
    arguments = [sys.executable, "-c", "from openra_league.league.cli.main import main; main()"]
    return partial(subprocess.run, arguments + line.format(size).split(), check=True)


def first_match(games: int) -> Work:
    os.environ["OPENRA_LEAGUE_CACHE"] = str(Path("empty").resolve())
    return command("match champion:v1 bot:air --games {}", games)


_PYTHON_BOT = "py:parts:Builder"
CASES = {
    "gym_env": Case(gym_env, "steps", (1000, 30_000)),
    "parallel_env": Case(parallel_env, "steps", (1000, 30_000)),
    "supersuit": Case(supersuit, "steps", (1000, 30_000)),
    "vector_env": Case(vector_env, "steps", (8000, 128_000)),
    "season": Case(partial(season, {}), "steps", (100_000, 1_000_000)),
    "season-reward": Case(partial(season, {"reward": "py:parts:Lead"}), "steps", (1_000_000,)),
    "season-opponent": Case(
        partial(season, {"league.opponents": [*BOTS, _PYTHON_BOT]}), "steps", (1_000_000,)
    ),
    "season-torch": Case(partial(season, {"network": "py:network:Plain"}), "steps", (1_000_000,)),
    "season-deepsets": Case(partial(season, {"network": "deepsets"}), "steps", (100_000,)),
    "season-transformer": Case(partial(season, {"network": "transformer"}), "steps", (30_000,)),
    "match": Case(partial(command, "match champion:v1 bot:air --games {}"), "games", (10, 400)),
    "first-match": Case(first_match, "games", (2,)),
    "match-python": Case(partial(command, f"match {_PYTHON_BOT} bot:air --games {{}}"), "games", (10, 400)),
    "rank": Case(partial(command, f"rank champion:v1 {' '.join(BOTS)} --games {{}}"), "games", (20, 400)),
    "exploit": Case(
        partial(command, "exploit bot:air --method scripts --games 20 --steps {}"), "steps", (50_000, 500_000)
    ),
    "report": Case(report, "steps", (20_000, 200_000)),
    "export_games": Case(export_games, "games", (4, 100)),
    "start-up": Case(partial(command, "season --help"), "calls", (1,)),
}

if __name__ == "__main__":
    job = CASES[sys.argv[1]].prepare(int(sys.argv[2]))
    began = time.perf_counter()
    job()
    print(time.perf_counter() - began)
