"""The share of a season's work that more cores cannot speed up, and the gain that Amdahl's law then predicts.

py-spy samples the default season on one thread, so it needs the right to trace this process.
"""

import os
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from signal import SIGINT

from openra_league.agents.algorithms.passes import FEWEST_SHARDS
from openra_league.league import Observer, run_season
from openra_league.league.season.status import Status

FIRST_STEP, STEPS = 400_000, 1_100_000
SHARED = re.compile(r"Threads\.(map|run) |Arena\.advance ")
CRITIC = re.compile(r"Critic\.descend ")
"""The critic's small gradient steps follow each other, and each has work for only FEWEST_SHARDS threads."""


class Sampler(Observer):
    def __init__(self, folder: Path) -> None:
        self._folder, self._spies = folder, list[subprocess.Popen[bytes]]()

    def progress(self, status: Status) -> None:
        if status.steps > FIRST_STEP and not self._spies:
            record = f"py-spy record --nonblocking --rate 200 --format raw --pid {os.getpid()}".split()
            for name, flags in (("all", []), ("gil", ["--gil"])):
                command = [*record, *flags, "--output", str(self._folder / name)]
                self._spies.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        if status.steps > FIRST_STEP + STEPS:
            for spy in self._spies:
                spy.send_signal(SIGINT)
                spy.wait()
            raise KeyboardInterrupt


def samples(path: Path, pattern: re.Pattern[str] | None = None) -> int:
    stacks = (line.rpartition(" ") for line in path.read_text().splitlines())
    return sum(int(count) for stack, _, count in stacks if not pattern or pattern.search(stack))


with tempfile.TemporaryDirectory() as scratch:
    everything, locked = Path(scratch, "all"), Path(scratch, "gil")
    with suppress(KeyboardInterrupt):
        changes = {"device": "cpu", "ppo.overlap": False}
        run_season(Path(scratch, "season"), "default", changes, workers=1, observer=Sampler(Path(scratch)))
    total = samples(everything)
    serial, held = 1 - samples(everything, SHARED) / total, samples(locked, SHARED) / total
    print(f"serial: {serial:.1%}; shared, but holding the GIL: {held:.1%}; together: {serial + held:.1%}")
    critic, alone = samples(everything, CRITIC) / total, serial + held
    print(f"the critic's steps, which {FEWEST_SHARDS} threads share: {critic:.1%}")
    on_2, on_16 = (alone + max((1 - alone) / cores, critic / FEWEST_SHARDS) for cores in (2, 16))
    print(f"16 cores should be {on_2 / on_16:.1f} times as fast as 2")
