"""A large network's updates on two threads and in two learner processes, against one thread."""

import tempfile
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from openra_league.league import Observer, load_recipe, run_season
from openra_league.league.season.status import Status

TARGET = 1.6
LARGE = {
    "evaluation.games": 2,
    "evaluation.roster_games": 0,
    "evaluation.final_games": 0,
    "steps": 6 * 128 * 64,
    "network.hidden": [512, 512, 512],
    "ppo.envs": 128,
    "ppo.horizon": 64,
    "ppo.epochs": 4,
    "ppo.minibatch": 4096,
    "league.self_play_share": 0,
}


class Mark(NamedTuple):
    doing: str
    steps: int
    wall: float


def marks_of(changes: Mapping[str, Any], **options: Any) -> list[Mark]:
    """Plays a season. A mark follows each update, each save and each rated game."""
    marks = []

    class Timer(Observer):
        def progress(self, status: Status) -> None:
            marks.append(Mark(status.doing.split()[0], status.steps, time.perf_counter()))

        round_saved = progress

    with tempfile.TemporaryDirectory() as scratch:
        run_season(scratch, load_recipe("default", changes), observer=Timer(), **options)
    return marks


def speed() -> None:
    rates = []
    for name, workers, processes in (("one thread", 1, 1), ("two threads", 2, 1), ("two processes", 2, 2)):
        marks = marks_of(LARGE, workers=workers, learner_processes=processes)
        first, *_, last, _ = (mark for mark in marks if mark.doing == "training")  # the last plays no games
        rates.append((last.steps - first.steps) / (last.wall - first.wall))
        print(f"{name}: {rates[-1]:,.0f} steps a second, {rates[-1] / rates[0]:.2f} times", flush=True)
    print(f"target for each: {TARGET} times")


if __name__ == "__main__":
    speed()
