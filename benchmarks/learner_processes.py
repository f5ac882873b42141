"""Two learner processes against one, on a network whose updates take most of the time."""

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
    "ppo.epochs": 16,
    "ppo.minibatch": 4096,
    "league.self_play_share": 0,
}


class Mark(NamedTuple):
    doing: str
    steps: int
    wall: float
    cpu: float
    """Of this process alone."""
    own_cpu: float
    """Of the thread that makes the updates, which plays no games."""


def marks_of(changes: Mapping[str, Any], **options: Any) -> list[Mark]:
    """Plays a season. A mark follows each update, each save and each rated game."""
    marks = []

    class Timer(Observer):
        def progress(self, status: Status) -> None:
            clocks = time.perf_counter(), time.process_time(), time.thread_time()
            marks.append(Mark(status.doing.split()[0], status.steps, *clocks))

        round_saved = progress

    with tempfile.TemporaryDirectory() as scratch:
        run_season(scratch, load_recipe("default", changes), observer=Timer(), **options)
    return marks


def speed() -> None:
    rates = []
    for name, processes, threads in (
        ("one process", 1, 1),
        ("one, threads = 2", 1, 2),
        ("two processes", 2, 1),
    ):
        marks = marks_of(LARGE | {"threads": threads}, workers=2, learner_processes=processes)
        first, *_, last, _ = (mark for mark in marks if mark.doing == "training")  # the last plays no games
        rates.append((last.steps - first.steps) / (last.wall - first.wall))
        print(f"{name}: {rates[-1]:,.0f} steps a second, {rates[-1] / rates[0]:.2f} times", flush=True)
        if processes == threads == 1:
            share = (last.own_cpu - first.own_cpu) / (last.cpu - first.cpu)
            print(f"  its updates take {share:.0%} of its CPU time")
    print(f"target: {TARGET} times")


if __name__ == "__main__":
    speed()
