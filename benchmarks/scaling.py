"""How a season's speed grows with the machine: on 2 of its cores, on all of them, and with its GPU."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress

from openra_league.league import Observer, run_season
from openra_league.league.season.status import Status


class Stopwatch(Observer):
    """Times the season from the end of its second update, and interrupts it after `seconds`."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._marks = seconds, dict[int, float]()

    def progress(self, status: Status) -> None:
        self._marks.setdefault(status.steps, status.seconds)
        marks = [(steps, seconds) for steps, seconds in self._marks.items() if steps][1:]
        if marks and (seconds := marks[-1][1] - marks[0][1]) > self._seconds:
            print((marks[-1][0] - marks[0][0]) / seconds)
            raise KeyboardInterrupt


def speed(cores: int, seconds: float, changes: dict[str, object]) -> float:
    """The steps a second of the default season with those changes, in a process with that many cores."""
    command = [sys.executable, __file__, "--seconds", str(seconds), "--one", json.dumps(changes)]
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    return float(subprocess.check_output(command, preexec_fn=lambda: os.sched_setaffinity(0, allowed)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="how long to time each season")
    parser.add_argument("--one", type=json.loads, help="time one season, with these keys as JSON")
    options = parser.parse_args()
    if options.one is not None:
        with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
            run_season(folder, "default", options.one, observer=Stopwatch(options.seconds))
        return
    import torch

    cores = len(os.sched_getaffinity(0))
    cases = [(2, "cpu", "mlp"), (cores, "cpu", "mlp")]
    cases += [
        (cores, "cuda", name) for name in ("mlp", "deepsets", "transformer") if torch.cuda.is_available()
    ]
    first = 0.0
    for count, device, network in dict.fromkeys(cases):
        rate = speed(count, options.seconds, {"device": device, "network": network})
        first = first or rate
        print(
            f"{count:3} cores, {device:4} {network:12} {rate:9,.0f} steps/s, {rate / first:5.2f} times",
            flush=True,
        )


main()
