"""What runs in a learner process: for each learner, its share of the games and a Trainer."""

import pickle
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....agents.algorithms.trainer import Trainer
from ....agents.networks.devices import torch_threads
from ....agents.rollouts.actors import LocalActors
from ....agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from ....bridge.arrays import Array
from ....bridge.errors import EngineError, InputError
from ..agreement import Member
from ..trainer_config import TrainerConfig
from ..training_actors import GatheringActors, RolloutSummary
from .peers import DistributedPeers, open_store

Arrays = Mapping[str, Array]


@dataclass
class _Games:
    local: LocalActors
    actors: GatheringActors
    lineup: Lineup
    pending: Callable[[], RolloutSummary] | None = None


class LearnerProcess(Member):
    """The methods that the coordinator calls, one at a time. A `key` says which learner is meant.

    Only `progress` may be called while another call is running.
    """

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._threads = 1
        self._peers: DistributedPeers | None = None
        self._trainers: dict[int, Trainer] = {}
        self._games: dict[int, _Games] = {}

    def answer(self, message: bytes) -> bytes:
        """Call the method that the pickled `message` names, and return its pickled result or error."""
        try:
            with torch_threads(self._threads):
                method, arguments = pickle.loads(message)
                return pickle.dumps(getattr(self, method)(*arguments))
        except (InputError, EngineError) as error:
            return pickle.dumps(error)
        except (Exception, SystemExit):
            return pickle.dumps(EngineError(f"\n{traceback.format_exc().rstrip()}"))

    def progress(self) -> int:
        """A count that rises with each step of the games, and with each exchange among the processes."""
        exchanges = self._peers.exchanges if self._peers else 0
        return exchanges + sum(games.local.steps for games in list(self._games.values()))

    def open_store(self) -> tuple[str, int]:
        self._store = open_store(self.address)
        return self.address, self._store.port

    def join(self, rank: int, count: int, meeting: str | tuple[str, int], gpu: int | None) -> None:
        self._peers = DistributedPeers(rank, count, self.address, meeting, gpu)

    def open_trainer(self, key: int, config: TrainerConfig) -> None:
        assert self._peers is not None
        self._threads = config.threads
        self._trainers[key] = Trainer(*config.arguments(self._peers.device), self._peers)

    def restore_trainer(self, key: int, weights: Arrays, state: Arrays) -> None:
        self._trainers[key].network.load_weights(weights)
        self._trainers[key].restore(state)

    def trainer_state(self, key: int) -> Arrays:
        return self._trainers[key].state()

    def weights(self, key: int) -> Arrays:
        return self._trainers[key].network.weights()

    def open_games(self, key: int, setup: ActorConfig, envs: range, workers: int) -> None:
        local = LocalActors(setup, envs, workers)
        self._games[key] = _Games(local, GatheringActors(local, self._trainers[key]), Lineup())

    def restore_games(self, key: int, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        self._games[key].lineup = lineup
        self._games[key].actors.restore(states, lineup)

    def games_state(self, key: int) -> list[dict[str, Any]]:
        return self._games[key].actors.state()

    def collect(self, key: int, request: RolloutRequest, same_lineup: bool) -> None:
        games = self._games[key]
        if not same_lineup:
            games.lineup = request.lineup.reusing(games.lineup)
        games.pending = games.actors.collect(replace(request, lineup=games.lineup))

    def summary(self, key: int) -> RolloutSummary:
        pending = self._games[key].pending
        assert pending is not None
        return pending()

    def learn(self, key: int, progress: float, rng: np.random.Generator) -> dict[str, float]:
        assert self._peers is not None
        metrics = self._games[key].actors.learn(progress, rng)
        # The processes' networks can drift apart: each has running statistics of its own steps, and different
        # CPUs round the optimiser's step differently. So all copy the first process's weights and buffers.
        self._peers.follow_first(self._trainers[key].network.module.state_dict().values())
        return metrics

    def close(self) -> None:
        for games in self._games.values():
            games.actors.close()
