"""Learner processes. Start-up is left out of all the figures.

learner_processes.py                    two against one, on a network whose update dominates
learner_processes.py costs [ADDRESS]    the CPU time of each part of a default season, here or on Ray
"""

import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from itertools import pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np
import psutil

from openra_league.agents.checkpoint import Checkpoint
from openra_league.agents.networks.devices import torch_threads
from openra_league.agents.networks.network import Network
from openra_league.agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from openra_league.league import Observer, load_recipe, open_compute, run_season
from openra_league.league.season.status import Status

TARGET = 1.6
UNRATED = {"evaluation.games": 2, "evaluation.roster_games": 0, "evaluation.final_games": 0}
LARGE = UNRATED | {
    "steps": 6 * 128 * 64,
    "cloning.steps": 0,
    "network.hidden": [512, 512, 512],
    "ppo.envs": 128,
    "ppo.horizon": 64,
    "ppo.epochs": 16,
    "ppo.minibatch": 4096,
    "league.self_play_share": 0,
}
ENVS_EACH, ROUNDS, UPDATES = 64, 3, 6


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


def cpu_of(work: Callable[[], object]) -> float:
    """Of the learner processes, or of this one if there are none."""

    def clock() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children()) or time.process_time()

    began = clock()
    work()
    return clock() - began


def gradient_step_cost(processes: int) -> float:
    """In each process, with so few rows that only the fixed cost is left."""
    own = load_recipe("default", {"ppo.envs": 8, "ppo.minibatch": 8, "ppo.epochs": 1, "ppo.kl_to_teacher": 0})
    with open_compute(1, learner_processes=processes) as compute, torch_threads(1):
        trainer, costs = compute.trainer(Network(own.network), own), []
        with closing(compute.training_actors(ActorConfig(own.training_env(), (0,)), trainer)) as actors:
            for _ in range(4):
                policy = Checkpoint(own.network, trainer.network.weights()).policy()
                steps = len(actors.collect(RolloutRequest(128, policy, Lineup()))())
                costs.append(cpu_of(lambda: actors.learn(0, np.random.default_rng(0))) / (steps / 8))
    return median(costs) / processes


def between(marks: list[Mark], first: str, second: str) -> list[tuple[float, int, float]]:
    """The CPU seconds, the steps and `own_cpu` from each mark of one kind to a next one of the other."""
    return [
        (b.cpu - a.cpu, b.steps - a.steps, b.own_cpu - a.own_cpu)
        for a, b in pairwise(marks)
        if (a.doing, b.doing) == (first, second)
    ]


def costs(address: str | None = None) -> None:
    def season(processes: int, changes: Mapping[str, Any], **options: Any) -> list[Mark]:
        envs = ENVS_EACH * max(processes, 2)
        size = {"ppo.envs": envs, "steps": ROUNDS * UPDATES * envs * 128, "learners.main.updates": UPDATES}
        return marks_of(UNRATED | size | dict(changes), learner_processes=processes, **options)

    if address is None:
        per_step = []
        for epochs in (1, 3):
            marks = season(1, {"ppo.overlap": False, "ppo.epochs": epochs, "evaluation.games": 64}, workers=1)
            seconds, steps, own = np.sum(between(marks, "training", "training"), axis=0)
            per_step.append((1e6 * (seconds - own) / steps, 1e6 * own / steps))
        games, (once, thrice) = np.transpose(per_step)
        epoch = (thrice - once) / 2
        played = games.mean() + once - epoch
        print(f"a step: {played:.1f} µs to play and value it, and {epoch:.1f} µs in each epoch")
        rated = between(marks, "saved", "rating") + between(marks, "rating", "rating")
        print(f"a rated game: {1000 * fmean(each[0] for each in rated):.0f} ms")
        size = sum(each.nbytes for each in Network(load_recipe().network).weights().values())
        alone, shared = (1000 * gradient_step_cost(processes) for processes in (1, 2))
        print(
            f"a gradient step: {alone:.2f} ms whatever its rows, {shared:.2f} ms all-reducing {size:,} bytes"
        )
        for steps in (2**18, 2**23):
            seconds = cpu_of(lambda: np.random.default_rng(0).permutation(steps))  # noqa: B023
            print(f"shuffling {steps:,} steps: {1e9 * seconds / steps:.0f} ns each")
    for processes in (2, 4):
        marks = season(processes, {}, ray=address)
        update, save = (
            1000 * median(each[0] for each in between(marks, "training", to)) for to in ("training", "saved")
        )
        print(
            f"coordinator of {processes}: {update:.1f} ms for each update, {save:.0f} ms for each save",
            flush=True,
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            speed()
        case ["costs", *address] if len(address) < 2:
            costs(*address)
        case _:
            sys.exit(__doc__)
