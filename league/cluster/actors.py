"""A learner's games on the cluster."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import ray

from ...agents.actor import Course, between_games
from ...agents.actors import share_out
from ...agents.rollout import Assignment, Opponent, Rollout
from ...bridge.errors import EngineError
from .crew import ATTEMPTS, Crew, Hand, WorkerLost, ship_code
from .worker import pilot_checksum


@dataclass
class _Share:
    key: str
    envs: range
    hand: Hand
    numbers: list[int]
    """How many games each env had begun, when we last heard."""
    opening: Any = None
    """The call that set it up, until that is known to have worked."""


class RayActors:
    """Each worker has a share of the envs. If it is lost, another takes them over and begins new games."""

    def __init__(self, crew: Crew, course: Course, envs: int) -> None:
        self._crew, self._course = crew, course
        hands = crew.hands(course.config)
        self._shares = [
            _Share(uuid4().hex, part, hand, [0] * len(part))
            for part, hand in zip(share_out(envs, len(hands)), hands, strict=False)
        ]
        for share in self._shares:
            self._open(share)

    def collect(self, assignment: Assignment) -> Callable[[], Rollout]:
        ship_code((*assignment.guides, *(each.policy for each in assignment.opponents)))
        shipped, sent = ray.put(assignment), pilot_checksum(assignment)
        calls = [share.hand.remote.collect.remote(share.key, shipped) for share in self._shares]

        def wait() -> Rollout:
            parts = []
            for share, call in zip(self._shares, calls, strict=True):
                rollout, share.numbers, played = self._result(share, call, "collect", shipped)
                if played != sent:
                    raise EngineError(f"{share.hand.name} played with other weights than it was sent")
                parts.append(rollout)
            return Rollout.join(parts)

        return wait

    def state(self) -> list[dict[str, Any]]:
        calls = [share.hand.remote.actor_state.remote(share.key) for share in self._shares]
        return [
            state
            for share, call in zip(self._shares, calls, strict=True)
            for state in self._result(share, call, "actor_state")
        ]

    def restore(self, states: Sequence[Mapping[str, Any]], opponents: Mapping[str, Opponent]) -> None:
        ship_code(each.policy for each in opponents.values())
        for share in self._shares:
            own = states[share.envs.start : share.envs.stop]
            share.numbers = [state["number"] for state in own]
            self._open(share, own, opponents)

    def close(self) -> None:
        for share in self._shares:
            share.hand.remote.close_actor.remote(share.key)

    def _open(
        self, share: _Share, states: Sequence[Mapping[str, Any]] = (), opponents: Mapping[str, Opponent] = {}
    ) -> None:
        states = states or between_games(share.numbers)
        share.opening = share.hand.remote.open_actor.remote(
            share.key, self._course, share.envs, states, opponents
        )

    def _result(self, share: _Share, call: Any, method: str, *arguments: object) -> Any:
        """Wait for a call to a share's worker, and make it again to another if that one is lost."""
        for _ in range(ATTEMPTS):
            try:
                if share.opening is not None:
                    share.opening = self._crew.result(share.hand, share.opening)
                return self._crew.result(share.hand, call)
            except WorkerLost:
                held = [each.hand for each in self._shares]
                share.hand = min(self._crew.hands(self._course.config), key=held.count)
                self._open(share)
                call = getattr(share.hand.remote, method).remote(share.key, *arguments)
        raise EngineError(f"{ATTEMPTS} workers were lost over the same games")
