"""Where a learner's games are played. A season knows only the Actors interface."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from functools import partial
from itertools import pairwise
from threading import Event, Thread
from typing import Any, Protocol, TypeVar

from ...bridge.threads import usable_cores
from .actor import Actor
from .rollout import ActorConfig, Lineup, Rollout, RolloutRequest

_Result = TypeVar("_Result")
_STOP_SECONDS = 2
"""An actor that takes longer than this over one step, once told to stop, is left behind."""


class Actors(Protocol):
    def collect(self, request: RolloutRequest) -> Callable[[], Rollout]:
        """Start playing, and return at once. Calling the result waits for the rollout."""

    def state(self) -> list[dict[str, Any]]:
        """JSON values for each env. Call it only between rollouts."""

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        """Replace the games under way with those of a `state()`, saved by any number of workers."""

    def close(self) -> None: ...


def share_out(envs: range, parts: int) -> list[range]:
    """The envs in that many runs of equal length, or fewer if there are not enough envs."""
    parts = min(parts, len(envs))
    return [
        envs[first:last] for first, last in pairwise(len(envs) * part // parts for part in range(parts + 1))
    ]


class LocalActors:
    """Actors on threads of this process. The kernels that they run release the GIL.

    Each thread begins with its own share of the envs, and then takes those that are left of the others'.
    """

    def __init__(self, setup: ActorConfig, envs: range, workers: int) -> None:
        # OpenRA's games run in processes of their own, which one thread can keep busy.
        threads, each = (workers, 1) if setup.config.engine == "sim" else (1, workers)
        self._shares, self._stop = share_out(range(len(envs)), threads), Event()
        self._actors = [Actor(setup, share, each, self._stop) for share in share_out(envs, threads)]
        self._calls: list[Future[Any]] = []

    @property
    def steps(self) -> int:
        return sum(actor.steps for actor in self._actors)

    def collect(self, request: RolloutRequest) -> Callable[[], Rollout]:
        shares, parts = [actor.share(request) for actor in self._actors], dict[int, Rollout]()

        def play(first: int) -> None:
            for index in (*range(first, len(shares)), *range(first)):
                if (part := shares[index]()) is not None:
                    parts[index] = part

        # If the workers would take every core, the caller is one of them, once it has made its update.
        # A share whose games wait for Python cannot be divided, so it needs a thread from the start.
        whole = any(actor.waits(request) for actor in self._actors)
        threads = len(shares) if whole else min(len(shares), max(usable_cores() - 1, 1))
        others = self._start([partial(play, first) for first in range(threads)])

        def rollout() -> Rollout:
            if threads < len(shares):
                play(threads)
            others()
            return Rollout.join([parts[index] for index in range(len(shares))])

        return rollout

    def state(self) -> list[dict[str, Any]]:
        return [state for actor in self._actors for state in actor.state()]

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        pairs = zip(self._actors, self._shares, strict=True)
        self._start(
            [partial(actor.restore, states[share.start : share.stop], lineup) for actor, share in pairs]
        )()

    def close(self) -> None:
        self._stop.set()
        wait(self._calls, _STOP_SECONDS)
        for actor in self._actors:
            actor.env.close()

    def _start(self, jobs: Sequence[Callable[[], _Result]]) -> Callable[[], list[_Result]]:
        """Run the jobs on daemon threads, so that a Policy that hangs cannot keep the process alive."""
        calls = self._calls = [Future() for _ in jobs]

        def run(job: Callable[[], _Result], call: Future[_Result]) -> None:
            try:
                call.set_result(job())
            except BaseException as error:
                call.set_exception(error)

        def results() -> list[_Result]:
            done = wait(calls, return_when=FIRST_EXCEPTION).done
            return [call.result() for call in calls if call in done]

        for job, call in zip(jobs, calls, strict=True):
            Thread(target=run, args=(job, call), name="actor", daemon=True).start()
        return results
