"""What runs in a learner process: for each learner, its share of the games and a Trainer."""

import os
import pickle
import socket
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....agents.algorithms.trainer import Trainer
from ....agents.networks.architecture import Architecture
from ....agents.networks.devices import torch_threads
from ....agents.networks.network import Network
from ....agents.rollouts.actors import LocalActors
from ....agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from ....bridge.arrays import Array
from ....bridge.errors import EngineError, InputError
from ....envs import plugins
from ....envs.config import EnvConfig
from ....envs.spec import Spec
from ...files.version import source_version
from ...recipes.recipe import Recipe
from ..agreement import fingerprint_of
from ..local import make_trainer
from ..training_actors import GatheringActors, RolloutSummary
from .peers import DistributedPeers, open_store

Arrays = Mapping[str, Array]


@dataclass
class _Games:
    local: LocalActors
    actors: GatheringActors
    lineup: Lineup
    pending: Callable[[], RolloutSummary] | None = None

    def meet(self, lineup: Lineup) -> Lineup:
        """Take up a new lineup, but keep the Player objects already held for its frozen players.

        Games are batched into one call of a Policy only if they share the same object.
        """
        known = {name: each for name, each in self.lineup.players.items() if name not in lineup.live}
        players = {name: known.get(name, each) for name, each in lineup.players.items()}
        self.lineup = replace(lineup, players=players)
        return self.lineup


class LearnerProcess:
    """The methods that the coordinator calls, one at a time. A `key` says which learner is meant.

    Only `progress` may be called while another call is running.
    """

    def __init__(self, address: str) -> None:
        self._address, self._threads = address, 1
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

    def introduce(self) -> tuple[str, str]:
        """This process's id and machine, for messages, and the version of the code that it runs."""
        return f"{os.getpid()} on {socket.gethostname()} ({self._address})", source_version()

    def open_store(self) -> tuple[str, int]:
        self._store = open_store(self._address)
        return self._address, self._store.port

    def join(self, rank: int, count: int, meeting: str | tuple[str, int], gpu: int | None) -> None:
        self._peers = DistributedPeers(rank, count, self._address, meeting, gpu)

    def provide(self, parts: Mapping[str, Any]) -> None:
        plugins.provide(parts)

    def fingerprint(self, config: EnvConfig) -> dict[str, str]:
        return fingerprint_of(config)

    def open_trainer(self, key: int, architecture: Architecture, own: Recipe, spec: Spec) -> None:
        assert self._peers is not None
        network, self._threads = Network(architecture, spec=spec).to(self._peers.device), own.threads
        self._trainers[key] = make_trainer(network, own, self._peers)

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
        self._games[key].actors.restore(states, self._games[key].meet(lineup))

    def games_state(self, key: int) -> list[dict[str, Any]]:
        return self._games[key].actors.state()

    def collect(self, key: int, request: RolloutRequest, same_lineup: bool) -> None:
        games = self._games[key]
        lineup = games.lineup if same_lineup else games.meet(request.lineup)
        games.pending = games.actors.collect(replace(request, lineup=lineup))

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
