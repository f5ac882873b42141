"""A learner's games on a group of workers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

import numpy as np

from ...agents.rollouts.actor import between_games
from ...agents.rollouts.rollout import ActorConfig, Lineup, Rollout, RolloutRequest
from ...bridge.errors import EngineError
from .group import ATTEMPTS, Call, Group, Member, modules_of
from .worker import policy_checksum


@dataclass(eq=False)
class _Share:
    key: str
    envs: range
    member: Member


class GroupActors:
    """Each worker has a share of the envs. If it is lost, another takes them over and begins new games."""

    def __init__(self, group: Group, setup: ActorConfig, envs: int, threads: int = 1) -> None:
        self._group, self._setup, self._threads = group, setup, threads
        members = group.members(setup.config)
        parts = np.array_split(np.arange(envs), min(len(members), envs))
        pairs = zip((range(part[0], part[-1] + 1) for part in parts), members, strict=False)
        self._shares = [_Share(uuid4().hex, part, member) for part, member in pairs]
        self._lineup, self._numbers = Lineup(), np.zeros(envs, np.int64)
        """The lineup that the workers hold, and how many games each env had begun at their last report."""
        self._open(self._shares, between_games([0] * envs))

    def collect(self, request: RolloutRequest) -> Callable[[], Rollout]:
        """Learner processes keep their steps, so their rollout has only `action` and `games`."""
        sent, peers = policy_checksum(request), self._group.config.peers
        # The lineup is the same all through a round, so it is sent once.
        same, self._lineup = request.lineup is self._lineup, request.lineup
        request = replace(request, lineup=Lineup()) if same else request
        modules = modules_of((*request.references, *request.lineup.players.values()))
        pending = self._call("begin_rollout" if peers else "collect", request, same, modules=modules)
        if peers:  # They make an update while they play, so they must stay free for that call.
            pending()

        def wait() -> Rollout:
            rollouts, checksums = zip(*(self._call("end_rollout") if peers else pending)(), strict=True)
            for share, played in zip(self._shares, checksums, strict=True):
                if played != sent:
                    raise EngineError(f"{share.member.name} played with other weights than it was sent")
            rollout = Rollout.join(rollouts)
            np.maximum.at(self._numbers, rollout.env[rollout.ends], rollout.game[rollout.ends])
            return rollout

        return wait

    def state(self) -> list[dict[str, Any]]:
        return [state for part in self._call("share_state")() for state in part]

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        self._lineup, self._numbers[:] = lineup, [state["number"] for state in states]
        self._group.members(self._setup.config)
        self._open(self._shares, states)

    def close(self) -> None:
        self._send(self._shares, self._group.pack("close_share"))

    def _open(self, shares: Sequence[_Share], states: Sequence[Mapping[str, Any]]) -> None:
        modules = modules_of(self._lineup.players.values())
        message = self._group.pack("open_share", self._setup, self._threads, self._lineup, modules=modules)
        calls = {
            share: share.member.send(message, share.key, share.envs, [states[env] for env in share.envs])
            for share in shares
        }
        self._group.gather(calls)

    def _send(self, shares: Sequence[_Share], message: Any) -> dict[_Share, Call]:
        return {share: share.member.send(message, share.key) for share in shares}

    def _call(self, method: str, *arguments: object, modules: Sequence[str] = ()) -> Callable[[], list[Any]]:
        """Make a call for each share. If a worker is lost, its shares and their calls move to others."""
        self._group.members(self._setup.config)  # This sends the workers any parts that they lack.
        message = self._group.pack(method, *arguments, modules=modules)
        calls = self._send(self._shares, message)

        def wait() -> list[Any]:
            results = self._group.gather(calls)
            for _ in range(ATTEMPTS):
                if not (lost := [share for share in self._shares if share not in results]):
                    return [results[share] for share in self._shares]
                for share in lost:
                    held = [each.member for each in self._shares]
                    share.member = min(self._group.members(self._setup.config), key=held.count)
                self._open(lost, between_games(self._numbers.tolist()))
                results |= self._group.gather(self._send(lost, message))
            raise EngineError(f"{ATTEMPTS} workers were lost over the same games")

        return wait
