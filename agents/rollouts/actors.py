"""Where a learner's games are played. A season knows only the Actors interface."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Event
from typing import Any, Protocol

from .actor import Actor, ActorConfig
from .rollout import Opponent, Rollout, RolloutRequest


class Actors(Protocol):
    def collect(self, request: RolloutRequest) -> Callable[[], Rollout]:
        """Start playing, and return at once. Calling the result waits for the rollout."""

    def state(self) -> list[dict[str, Any]]:
        """JSON values for each env. Only between rollouts."""

    def restore(self, states: Sequence[Mapping[str, Any]], opponents: Mapping[str, Opponent]) -> None:
        """Go on from `state()`, whatever the number of workers was."""

    def close(self) -> None: ...


def share_out(envs: int, parts: int) -> list[range]:
    """The envs' numbers in that many runs of equal length, or fewer if there are not enough envs."""
    parts = min(parts, envs)
    return [range(*ends) for ends in pairwise(envs * part // parts for part in range(parts + 1))]


class LocalActors:
    """Threads of this process, each with a share of the envs. The kernels that they run release the GIL."""

    def __init__(self, setup: ActorConfig, envs: int, workers: int) -> None:
        # OpenRA's games run in processes of their own, which one thread can keep busy.
        threads, each = (workers, 1) if setup.config.engine == "sim" else (1, workers)
        self._shares = share_out(envs, threads)
        self._stop, self._pool = Event(), ThreadPoolExecutor(threads, "actor")
        self._actors = [Actor(setup, share, each, self._stop) for share in self._shares]

    def collect(self, request: RolloutRequest) -> Callable[[], Rollout]:
        parts = [self._pool.submit(actor.collect, request) for actor in self._actors]
        return lambda: Rollout.join([part.result() for part in parts])

    def state(self) -> list[dict[str, Any]]:
        return [state for actor in self._actors for state in actor.state()]

    def restore(self, states: Sequence[Mapping[str, Any]], opponents: Mapping[str, Opponent]) -> None:
        parts = [
            self._pool.submit(actor.restore, states[share.start : share.stop], opponents)
            for actor, share in zip(self._actors, self._shares, strict=True)
        ]
        for part in parts:
            part.result()

    def close(self) -> None:
        self._stop.set()
        self._pool.shutdown()
        for actor in self._actors:
            actor.env.close()
