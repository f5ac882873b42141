"""Playing an ablation's seasons at the same time, each in a process of its own."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import closing, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from ...bridge.errors import EngineError
from ...bridge.threads import usable_cores
from ..compute.backends import ray_launcher
from ..compute.group import Call, Group, Member
from ..compute.launchers.launcher import GroupConfig
from ..compute.launchers.local import LocalLauncher
from ..recipes.recipe import Recipe
from ..report.figures import counted
from ..season.memory import season_bytes

FIXED_SHARE = 8
"""Seasons whose budget is in minutes run side by side only as far as each keeps this many workers."""
_PER_CORE = 4
"""On a cluster a season's own process mostly waits, so this many share a core of this machine."""
_PER_GPU = 4


@dataclass(frozen=True)
class Job:
    run: Callable[[int], float]
    """Takes the number of workers, and returns a score. It must be picklable."""
    recipe: Recipe
    timed: bool
    spent: bool = False
    """Whether its training is over, so that it is not worth a process."""

    @property
    def fixed(self) -> bool:
        """Whether it takes a fixed share. On OpenRA, a season runs a process for each env anyway."""
        return self.timed or self.recipe.env.engine == "openra"


@dataclass(frozen=True)
class Room:
    """What the jobs have to share."""

    workers: int
    most: int
    """The most processes that may run on this machine."""
    cluster_gpus: int | None = None
    """None unless the jobs work on a cluster."""

    @classmethod
    def of(cls, workers: int | None, ray: str | None, alone: bool) -> Self:
        """With `alone`, and on Windows, the jobs take turns in this process."""
        alone |= sys.platform == "win32"
        if ray is None:
            workers = workers or usable_cores()
            return cls(workers, 1 if alone else workers)
        with closing(ray_launcher(ray)) as cluster:
            cpus, most = cluster.cluster_cpus, 1 if alone else _PER_CORE * usable_cores()
            return cls(min(workers or cpus, cpus), most, len(cluster.gpus()))

    def divide(self, jobs: list[Job]) -> tuple[int, int]:
        """How many of the jobs run at a time, and the workers of each. They are all `fixed`, or none is.

        A budget in steps gives the same weights with any share. A budget in minutes does not, so such a
        season's share depends neither on the number of seasons nor on its place among them.
        """
        most = min(self.most, len(jobs))
        if most > 1:
            need = max(season_bytes(job.recipe) for job in jobs)
            most = max(min(most, psutil.virtual_memory().available // need, self._gpu_room(jobs) or most), 1)
        parts = max(self.workers // FIXED_SHARE, 1) if jobs[0].fixed else min(most, self.workers)
        return min(most, parts), self.workers // parts

    def _gpu_room(self, jobs: list[Job]) -> int:
        """How many of the jobs the GPUs have room for, or 0 if they use none."""
        if all(job.recipe.device == "cpu" for job in jobs):
            return 0
        if self.cluster_gpus is not None:
            return self.cluster_gpus  # Each season reserves a whole one.
        return bool(LocalLauncher().gpus()) * (1 if jobs[0].timed else _PER_GPU)


def side_by_side(
    jobs: Mapping[Path, Job], room: Room, note: Callable[[str], None]
) -> Iterator[tuple[Path, float]]:
    """Yield each job's folder and score as it ends. Jobs with a fixed share never run beside the others."""
    for folder, job in jobs.items():
        if job.spent:
            yield folder, job.run(room.workers)
    for fixed in (False, True):
        if waiting := {folder: job for folder, job in jobs.items() if not job.spent and job.fixed == fixed}:
            count, share = room.divide(list(waiting.values()))
            if count == 1:
                yield from ((folder, job.run(share)) for folder, job in waiting.items())
            else:
                note(f"{len(waiting)} to play, {count} at a time, with {counted(share, 'worker')} each.")
                yield from _in_processes(deque(waiting.items()), count, share)


def _in_processes(waiting: deque[tuple[Path, Job]], count: int, share: int) -> Iterator[tuple[Path, float]]:
    """An error in one process ends them all, which costs each season its current round."""
    busy: dict[Member, tuple[Path, Call]] = {}
    with closing(Group(LocalLauncher(), GroupConfig(count), lambda text: None)) as group:
        while waiting or busy:
            for member in group.members():
                if waiting and member not in busy:
                    folder, job = waiting.popleft()
                    member.name = str(folder)
                    busy[member] = folder, member.send(group.pack("call", _quietly, job.run, share))
            wait([call.future for _, call in busy.values()], return_when=FIRST_COMPLETED)
            for member in [member for member, (_, call) in busy.items() if call.future.done()]:
                folder, call = busy.pop(member)
                if not (scores := group.gather({folder: call})):
                    raise EngineError(f"the process of {folder} was killed; the same command resumes it")
                yield folder, scores[folder]


def _quietly(run: Callable[[int], float], workers: int) -> float:
    """What a user's code prints must not mix with the command's result."""
    with redirect_stdout(sys.stderr):
        return run(workers)
