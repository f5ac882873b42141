"""Training speed and memory with 10 snapshots in the league, and with 500. Linux only.

The snapshots are noisy copies of an untrained network. The two seasons are resumed side by side, each on a
core of its own, so that other load on the machine falls on both alike.
"""

import multiprocessing
import os
import resource
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from openra_league.league import SeasonFolder, load_recipe, run_season
from openra_league.league.season.state import load_state

SETTINGS = {"steps": 0, "evaluation.games": 2, "evaluation.roster_games": 0, "evaluation.final_games": 0}
STEPS = 4_000_000


def prepare(path: Path, snapshots: int) -> None:
    run_season(path, load_recipe("default", SETTINGS))
    folder, rng = SeasonFolder(path), np.random.default_rng(0)
    state, first = load_state(folder, print), folder.checkpoint("main-000")
    assert state is not None
    for number in range(len(state.snapshots), snapshots):
        noise = {
            name: rng.normal(0, 0.003, each.shape).astype(np.float32) for name, each in first.weights.items()
        }
        weights = {name: each + noise[name] for name, each in first.weights.items()}
        replace(first, weights=weights).save(folder.players_path / f"main-{number:03}.safetensors")
        state.snapshots[f"main-{number:03}"] = "main"
    state.learners["main"]["snapshots"] = snapshots
    state.save(folder)
    run_season(path, overrides={"steps": 1})  # rates them


def measure(path: Path, core: int) -> tuple[float, float]:
    """Steps a second, with saving, snapshots and rating; and the peak resident MB."""
    os.sched_setaffinity(0, {core})
    run_season(path, overrides={"steps": STEPS})
    first, *_, last = SeasonFolder(path).rounds()[1:]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return (last.steps - first.steps) / (last.seconds - first.seconds), peak / 1e6


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        multiprocessing.get_context("spawn").Pool(2, maxtasksperchild=1) as pool,
    ):
        paths = {Path(scratch, str(count)): count for count in (10, 500)}
        pool.starmap(prepare, paths.items())
        results = pool.starmap(measure, zip(paths, os.sched_getaffinity(0), strict=False))
    for count, (speed, memory) in zip(paths.values(), results, strict=True):
        print(f"{count:3} snapshots: {speed:,.0f} steps/s, {memory:.0f} MB")
    speed, memory = np.divide(results[1], results[0])
    print(f"500 against 10: {speed:.2f} of the speed, {memory:.2f} of the memory")
