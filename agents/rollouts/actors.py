"""Where a learner's games are played. A season knows only the Actors interface."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from functools import partial
from threading import Thread
from typing import Any, Protocol, TypeVar

from .actor import LANES, Actor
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


class LocalActors:
    """An Actor that plays in the background, on threads of this process. Its kernels release the GIL."""

    def __init__(self, setup: ActorConfig, envs: range, workers: int, device: str = "cpu") -> None:
        self._actor, self._threads = Actor(setup, envs, workers, device), min(workers, LANES)
        self._calls: list[Future[Any]] = []

    @property
    def steps(self) -> int:
        return self._actor.steps

    def collect(self, request: RolloutRequest) -> Callable[[], Rollout]:
        results = self._start([self._actor.share(request)] * self._threads)
        return lambda: next(each for each in results() if each is not None)

    def state(self) -> list[dict[str, Any]]:
        return self._actor.state()

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        self._start([partial(self._actor.restore, states, lineup)])()

    def close(self) -> None:
        self._actor.stop.set()
        wait(self._calls, _STOP_SECONDS)
        self._actor.env.close()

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
