"""A learner's games on the cluster."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import ray

from ....agents.rollouts.actor import between_games
from ....agents.rollouts.actors import share_out
from ....agents.rollouts.rollout import ActorConfig, Lineup, Rollout, RolloutRequest
from ....bridge.errors import EngineError
from .worker import policy_checksum
from .workers import ATTEMPTS, RemoteWorker, WorkerLost, WorkerPool, ship_code


@dataclass
class _Share:
    key: str
    envs: range
    worker: RemoteWorker
    numbers: list[int]
    """How many games each env had begun when its worker last reported."""
    opening: Any = None
    """The call that opened this share on its worker. It is None once that call has succeeded."""


class RayActors:
    """Each worker has a share of the envs. If it is lost, another takes them over and begins new games."""

    def __init__(self, pool: WorkerPool, setup: ActorConfig, envs: int) -> None:
        self._pool, self._setup = pool, setup
        workers = pool.workers(setup.config)
        self._shares = [
            _Share(uuid4().hex, part, worker, [0] * len(part))
            for part, worker in zip(share_out(range(envs), len(workers)), workers, strict=False)
        ]
        for share in self._shares:
            self._open(share)

    def collect(self, request: RolloutRequest) -> Callable[[], Rollout]:
        ship_code(each.policy for each in (*request.references, *request.lineup.players.values()))
        self._pool.workers(self._setup.config)  # sends the workers any users' parts that they lack
        shipped, sent = ray.put(request), policy_checksum(request)
        calls = [share.worker.remote.collect.remote(share.key, shipped) for share in self._shares]

        def wait() -> Rollout:
            parts = []
            for share, call in zip(self._shares, calls, strict=True):
                rollout, share.numbers, played = self._result(share, call, "collect", shipped)
                if played != sent:
                    raise EngineError(f"{share.worker.name} played with other weights than it was sent")
                parts.append(rollout)
            return Rollout.join(parts)

        return wait

    def state(self) -> list[dict[str, Any]]:
        calls = [share.worker.remote.actor_state.remote(share.key) for share in self._shares]
        return [
            state
            for share, call in zip(self._shares, calls, strict=True)
            for state in self._result(share, call, "actor_state")
        ]

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        ship_code(each.policy for each in lineup.players.values())
        self._pool.workers(self._setup.config)
        for share in self._shares:
            own = states[share.envs.start : share.envs.stop]
            share.numbers = [state["number"] for state in own]
            self._open(share, own, lineup)

    def close(self) -> None:
        for share in self._shares:
            share.worker.remote.close_actor.remote(share.key)

    def _open(
        self, share: _Share, states: Sequence[Mapping[str, Any]] = (), lineup: Lineup | None = None
    ) -> None:
        states = states or between_games(share.numbers)
        share.opening = share.worker.remote.open_actor.remote(
            share.key, self._setup, share.envs, states, lineup or Lineup()
        )

    def _result(self, share: _Share, call: Any, method: str, *arguments: object) -> Any:
        """Wait for a call to a share's worker, and make it again to another if that one is lost."""
        for _ in range(ATTEMPTS):
            try:
                if share.opening is not None:
                    share.opening = self._pool.result(share.worker, share.opening)
                return self._pool.result(share.worker, call)
            except WorkerLost:
                held = [each.worker for each in self._shares]
                share.worker = min(self._pool.workers(self._setup.config), key=held.count)
                self._open(share)
                call = getattr(share.worker.remote, method).remote(share.key, *arguments)
        raise EngineError(f"{ATTEMPTS} workers were lost over the same games")
