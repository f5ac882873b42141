"""What runs on the cluster: the same executor, actors and trainer as on one machine, behind short calls."""

import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import ray

from ....agents.player import Player
from ....agents.rollouts.actor import Actor
from ....agents.rollouts.rollout import ActorConfig, Lineup, Rollout, RolloutRequest
from ....agents.storage import checksum
from ....bridge.arrays import Array
from ....bridge.engine import Game
from ....envs.batch import Goals
from ....envs.config import EnvConfig
from ....envs.results import GameResult
from ....evaluation.matches.executor import LocalExecutor, Pairing, Played
from ....evaluation.replays import Replay
from ..agreement import Member
from ..local import Compute
from ..trainer_config import TrainerConfig

if TYPE_CHECKING:
    from ....agents.algorithms.trainer import Trainer

REPORT_SECONDS = 0.2
"""Finished games are handed back this often."""
Ticket = tuple[int, Game, tuple[int, int], Goals, bool]
"""A Pairing with its index, and with numbers for its players, so that each player travels once."""
Arrays = Mapping[str, Array]


def policy_checksum(request: RolloutRequest) -> str:
    return checksum(None, request.policy.weights if request.policy else None)


class _Inbox:
    """An iterator that can be refilled after it has run dry."""

    def __init__(self) -> None:
        self.waiting: deque[tuple[int, Pairing]] = deque()
        self.taken: list[int] = []

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Pairing:
        if not self.waiting:
            raise StopIteration
        index, pairing = self.waiting.popleft()
        self.taken.append(index)
        return pairing


class Worker(Member):
    """One core's worth of work. Ray runs its calls one at a time, in the order in which they were made."""

    def __init__(self) -> None:
        super().__init__(ray.util.get_node_ip_address())
        self._executor: LocalExecutor | None = None
        self._players: dict[int, Player] = {}
        self._inbox = _Inbox()
        self._games: Generator[tuple[int, Played], None, None] | None = None
        self._trainer: Trainer | None = None
        self._actors: dict[str, tuple[Actor, Lineup]] = {}

    def begin_games(self, config: EnvConfig) -> None:
        """Abandon any games that are running."""
        if self._executor and self._executor.config != config:
            self._executor.close()
            self._executor = None
        self._executor = self._executor or LocalExecutor(config, workers=1)
        self._players, self._inbox, self._games = {}, _Inbox(), None

    def play(
        self, players: Mapping[int, Player], tickets: Sequence[Ticket]
    ) -> list[tuple[int, GameResult, Replay | None]]:
        """Take more games, and play on until at least one has ended."""
        assert self._executor is not None
        self._players |= players
        for index, game, (first, second), goals, record in tickets:
            pairing = Pairing(game, (self._players[first], self._players[second]), goals, record)
            self._inbox.waiting.append((index, pairing))
        finished: list[tuple[int, GameResult, Replay | None]] = []
        deadline = time.monotonic() + REPORT_SECONDS
        while self._games or self._inbox.waiting:
            self._games = self._games or self._executor.play(self._inbox)
            for place, played in self._games:
                finished.append((self._inbox.taken[place], played.result, played.replay))
                if time.monotonic() > deadline:
                    return finished
            self._games, self._inbox.taken = None, []
        return finished

    def open_actor(
        self,
        key: str,
        setup: ActorConfig,
        envs: range,
        states: Sequence[Mapping[str, Any]],
        lineup: Lineup,
    ) -> None:
        self.close_actor(key)
        self._actors[key] = Actor(setup, envs), lineup
        self._actors[key][0].restore(states, lineup)

    def collect(self, key: str, request: RolloutRequest) -> tuple[Rollout, list[int], str]:
        """Return a rollout, how many games each env has begun, and a checksum of the weights that played."""
        actor, held = self._actors[key]
        lineup = request.lineup.reusing(held)
        self._actors[key] = actor, lineup
        rollout = actor.collect(replace(request, lineup=lineup))
        return rollout, actor.numbers, policy_checksum(request)

    def actor_state(self, key: str) -> list[dict[str, Any]]:
        return self._actors[key][0].state()

    def close_actor(self, key: str) -> None:
        if key in self._actors:
            self._actors.pop(key)[0].env.close()

    def update(
        self,
        config: TrainerConfig,
        learned: tuple[Arrays, Arrays],
        rollout: Rollout,
        progress: float,
        rng: np.random.Generator,
    ) -> tuple[dict[str, float], tuple[Arrays, Arrays]]:
        """Make one update of this worker's only learner. `learned` is its weights and optimiser state."""
        from ....agents.networks.devices import torch_threads  # imports torch

        with torch_threads(config.threads):
            trainer = self._trainer = self._trainer or Compute().trainer(config)
            trainer.network.load_weights(learned[0])
            trainer.restore(learned[1])
            return trainer.update(rollout, progress, rng), (trainer.network.weights(), trainer.state())
