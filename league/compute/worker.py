"""What runs in a worker: the same executor, actors and Trainer as in one process, behind short calls."""

import os
import pickle
import socket
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat, starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from ...agents.player import Player
from ...agents.rollouts.actors import LocalActors
from ...agents.rollouts.rollout import ActorConfig, Lineup, Rollout, RolloutRequest
from ...agents.storage import checksum
from ...bridge.arrays import Array
from ...bridge.engine import Game
from ...bridge.errors import EngineError, InputError
from ...envs import plugins
from ...envs.batch import Goals
from ...envs.config import EnvConfig
from ...envs.results import GameResult
from ...evaluation.matches.executor import LocalExecutor, Pairing, Played
from ...evaluation.replays import Replay
from ..files.version import source_version
from .agreement import fingerprint_of
from .trainer_config import TrainerConfig

if TYPE_CHECKING:  # These import torch, which a worker that only plays does without.
    from ...agents.algorithms.trainer import Trainer
    from .peers import DistributedPeers

REPORT_SECONDS = 0.2
"""Finished games are handed back this often."""
Ticket = tuple[int, Game, tuple[int, int], Goals, bool]
"""A Pairing with its index, and with numbers for its players, so that each player travels once."""
Arrays = Mapping[str, Array]


def policy_checksum(request: RolloutRequest) -> str:
    return checksum(None, request.policy.weights if request.policy else None)


@dataclass
class _Share:
    actors: LocalActors
    lineup: Lineup


class Worker:
    """The methods that a Group calls, one at a time. Only `progress` may be called during another call."""

    provide = staticmethod(plugins.provide)
    fingerprint = staticmethod(fingerprint_of)

    def __init__(self, address: str) -> None:
        self._address = address
        self._executor: LocalExecutor | None = None
        self._shares: dict[str, _Share] = {}
        self._trainers: dict[str, Trainer] = {}
        self._peers: DistributedPeers | None = None
        self._torch_threads: Callable[[], AbstractContextManager[None]] = nullcontext

    def answer(self, message: bytes, own: tuple[object, ...]) -> object:
        """Call the method that the pickled `message` names, and return its result or error."""
        try:
            with self._torch_threads():
                method, arguments = pickle.loads(message)
                return getattr(self, method)(*own, *arguments)
        except (InputError, EngineError) as error:
            return error
        except (Exception, SystemExit):
            return EngineError(f"\n{traceback.format_exc().rstrip()}")

    def progress(self) -> int:
        """A count that rises with each step of training games, and with each exchange among peers."""
        exchanges = self._peers.exchanges if self._peers else 0
        return exchanges + sum(share.actors.steps for share in list(self._shares.values()))

    def introduce(self) -> tuple[str, str]:
        """This process's id and machine, for messages, and the version of the code that it runs."""
        return f"{os.getpid()} on {socket.gethostname()} ({self._address})", source_version()

    def call(self, function: Callable[..., object], *arguments: object) -> object:
        """Do any other work, such as a whole season of an ablation."""
        return function(*arguments)

    def close(self) -> None:
        for key in list(self._shares):
            self.close_share(key)

    # Whole games, for GroupExecutor.

    def begin_games(self, config: EnvConfig) -> None:
        """Abandon any games that are running."""
        if self._executor and self._executor.config != config:
            self._executor.close()
            self._executor = None
        self._executor = self._executor or LocalExecutor(config, workers=1)
        self._players, self._waiting, self._indices = dict[int, Player](), deque[Pairing](), dict[int, int]()
        self._games: Iterator[tuple[int, Played]] | None = None

    def play(
        self, players: Mapping[int, Player], tickets: Sequence[Ticket]
    ) -> list[tuple[int, GameResult, Replay | None]]:
        """Take more games, and play on until at least one has ended."""
        assert self._executor is not None
        self._players |= players
        for index, game, (first, second), goals, record in tickets:
            self._waiting.append(Pairing(game, (self._players[first], self._players[second]), goals, record))
            self._indices[id(self._waiting[-1])] = index
        finished, deadline = [], time.monotonic() + REPORT_SECONDS
        while self._games or self._waiting:
            # Unlike a generator, this iterator can be asked again after it has run dry.
            self._games = self._games or self._executor.play(starmap(self._next_pairing, repeat(())))
            for _, played in self._games:
                finished.append((self._indices.pop(id(played.pairing)), played.result, played.replay))
                if time.monotonic() > deadline:
                    return finished
            self._games = None
        return finished

    def _next_pairing(self) -> Pairing:
        if not self._waiting:
            raise StopIteration
        return self._waiting.popleft()

    # Shares of a learner's envs, for GroupActors.

    def open_share(
        self, key: str, envs: range, states: Sequence[Any], setup: ActorConfig, threads: int, lineup: Lineup
    ) -> None:
        device = str(self._peers.device) if self._peers else "cpu"
        actors = (
            self._shares[key].actors if key in self._shares else LocalActors(setup, envs, threads, device)
        )
        self._shares[key] = _Share(actors, lineup)
        actors.restore(states, lineup)

    def begin_rollout(self, key: str, request: RolloutRequest, same_lineup: bool) -> None:
        share = self._shares[key]
        if not same_lineup:
            share.lineup = request.lineup.reusing(share.lineup)
        self._pending = share.actors.collect(replace(request, lineup=share.lineup)), policy_checksum(request)

    def end_rollout(self, key: str) -> tuple[Rollout, str]:
        """Wait for the rollout that was last begun, and return it with a checksum of the weights that played.

        A learner process keeps the rollout for its update, and returns only the actions and the games.
        """
        wait, played = self._pending
        rollout = wait()
        if self._peers:
            self._kept, rollout = rollout, rollout.outline()
        return rollout, played

    def collect(self, key: str, request: RolloutRequest, same_lineup: bool) -> tuple[Rollout, str]:
        self.begin_rollout(key, request, same_lineup)
        return self.end_rollout(key)

    def share_state(self, key: str) -> list[dict[str, Any]]:
        return self._shares[key].actors.state()

    def close_share(self, key: str) -> None:
        self._shares.pop(key).actors.close()

    # Updates, for GroupTrainer.

    def open_store(self) -> tuple[str, int]:
        from .peers import open_store

        self._store = open_store(self._address)
        return self._address, self._store.port

    def join(self, rank: int, gpu: int | None, count: int, meeting: str | tuple[str, int]) -> None:
        from .peers import DistributedPeers

        self._peers = DistributedPeers(rank, count, self._address, meeting, gpu)

    def load_trainer(self, key: str, config: TrainerConfig, weights: Arrays, state: Arrays) -> None:
        from ...agents.networks.devices import torch_threads

        self._torch_threads = partial(torch_threads, config.threads)
        with self._torch_threads():
            trainer = self._trainers[key] = self._trainers.get(key) or config.trainer(self._peers)
            trainer.network.load_weights(weights)
            trainer.restore(state)

    def learn(
        self, key: str, rollout: Rollout | None, progress: float, rng: np.random.Generator
    ) -> tuple[dict[str, float], int]:
        """Make one update, and return its metrics and how many steps this worker had for it."""
        trainer, rollout = self._trainers[key], self._kept if rollout is None else rollout
        if self._peers and self._peers.total(np.array(int(len(rollout) == 0))):
            return {}, len(rollout)  # An update needs steps from every peer.
        metrics = trainer.update(rollout, progress, rng)
        # Peers' networks can drift apart: each has running statistics of its own steps, and different CPUs
        # round the optimiser's step differently. So all copy the first process's weights and buffers.
        if self._peers:
            self._peers.follow_first(trainer.network.module.state_dict().values())
        return metrics, len(rollout)

    def learned(self, key: str, with_state: bool) -> tuple[Arrays, Arrays | None]:
        trainer = self._trainers[key]
        return trainer.network.weights(), trainer.state() if with_state else None
