"""A whole season with this checkout and with another, one after the other, from start-up to report.

Each first plays a tiny season, which compiles its kernels and its bytecode. Without OTHER, this only shows
where this checkout's time goes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TINY = {"steps": 1, "evaluation.games": 2, "evaluation.roster_games": 2, "evaluation.final_games": 0}
SEASON = """
import collections, json, sys, time
seconds, last = collections.defaultdict(lambda: [0, 0]), [time.perf_counter(), 0]
def mark(part):
    now = time.perf_counter(), time.process_time()
    seconds[part] = [total + end - start for total, start, end in zip(seconds[part], last, now)]
    last[:] = now

from openra_league.league import Observer, load_recipe, run_season
class Timer(Observer):
    def progress(self, status):
        mark("start-up" if status.doing.startswith("cloning") else status.doing.split()[0])
    def round_saved(self, status):
        mark("training" if status.steps else "cloning" if "start-up" in seconds else "start-up")

folder, recipe, changes = sys.argv[1:]
run_season(folder, load_recipe(recipe, json.loads(changes)), workers=2, observer=Timer())
mark("report")
print(json.dumps(seconds))
"""
"""The program that each checkout runs."""


def timed(checkout: Path, recipe: str, steps: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "openra_league").symlink_to(checkout.resolve())
        paths = {"PYTHONPATH": scratch, "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode"}
        for name, changes in (("tiny", TINY), ("whole", {"steps": steps})):
            command = [sys.executable, "-c", SEASON, name, recipe, json.dumps(changes)]
            environment = os.environ | paths | {"PYTHONDONTWRITEBYTECODE": ""}
            run = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
            if run.returncode:
                sys.exit(f"the season failed in {checkout}: {run.stderr.strip().rpartition(chr(10))[2]}")
    parts = json.loads(run.stdout.splitlines()[-1])
    parts["in all"] = [sum(column) for column in zip(*parts.values(), strict=True)]
    print(checkout)
    for part, (wall, cpu) in parts.items():
        print(f"  {part:9} {wall:6.1f} s, {cpu:6.1f} s of CPU", flush=True)
    return float(parts["in all"][0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", nargs="?", type=Path, metavar="OTHER", help="the folder of another checkout")
    parser.add_argument("--recipe", default="default:v1")
    parser.add_argument("--steps", type=int, default=3_000_000)
    options = parser.parse_args()
    if options.other and not (options.other / "league").is_dir():
        parser.error(f"{options.other} is not a checkout of openra-league")
    ours = timed(Path(__file__).parents[1], options.recipe, options.steps)
    if options.other:
        theirs = timed(options.other, options.recipe, options.steps)
        print(f"{theirs / ours:.2f} times as fast")
