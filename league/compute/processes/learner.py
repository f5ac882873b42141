"""The coordinator's end of one learner that is spread over the processes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ....agents.algorithms.trainer import Trainer
from ....agents.rollouts.actors import share_out
from ....agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from ....bridge.arrays import Array
from ..trainer_config import TrainerConfig
from ..training_actors import RolloutSummary
from .group import Group


class SpreadTrainer(Trainer):
    """Stands for the processes' Trainers. Its network is a copy of theirs, renewed after each update."""

    def __init__(self, group: Group, key: int, config: TrainerConfig) -> None:
        super().__init__(*config.arguments())
        self.group, self.key = group, key
        group.call("open_trainer", key, config)
        self.restore({})

    def state(self) -> dict[str, Array]:
        return dict(self.group.call_each("trainer_state", {0: (self.key,)})[0])

    def restore(self, state: Mapping[str, Array]) -> None:
        """The processes also take up this network's weights."""
        self.group.call("restore_trainer", self.key, self.network.weights(), state)


class SpreadActors:
    """TrainingActors in which each process plays its share of the envs, and learns from its own steps."""

    def __init__(
        self, trainer: SpreadTrainer, setup: ActorConfig, workers: int, note: Callable[[str], None]
    ) -> None:
        self._group, self._key, self._network, self._note = trainer.group, trainer.key, trainer.network, note
        self._shares = share_out(range(trainer.settings.envs), self._group.count)
        self._lineup: Lineup | None = None
        """The lineup that the processes hold. It is the same all through a round, so it is sent once."""
        self._steps: list[int] = []
        self._group.check(setup.config)
        each = max(workers // self._group.count, 1)
        self._group.call_each(
            "open_games", {rank: (self._key, setup, share, each) for rank, share in enumerate(self._shares)}
        )

    def collect(self, request: RolloutRequest) -> Callable[[], RolloutSummary]:
        same, self._lineup = request.lineup is self._lineup, request.lineup
        request = replace(request, lineup=Lineup()) if same else request
        policies = [each.policy for each in (*request.references, *request.lineup.players.values())]
        self._group.call("collect", self._key, request, same, policies=policies)

        def wait() -> RolloutSummary:
            parts = self._group.call("summary", self._key)
            self._steps = list(map(len, parts))
            return RolloutSummary.join(parts)

        return wait

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        if 0 in self._steps:
            self._note(
                f"Left out an update: {self._group.names[self._steps.index(0)]} had only failed games."
            )
            return {}
        parts = self._group.call("learn", self._key, progress, rng)
        self._network.load_weights(self._group.call_each("weights", {0: (self._key,)})[0])
        sums: dict[str, Array] = {}
        # Some metrics cover only a process's own steps, so each is averaged with the steps as weights.
        for metrics, steps in zip(parts, self._steps, strict=True):
            for name, value in metrics.items():
                sums[name] = sums.get(name, 0) + np.array((value * steps, steps))
        return {name: float(total / steps) for name, (total, steps) in sums.items()}

    def state(self) -> list[dict[str, Any]]:
        return [state for part in self._group.call("games_state", self._key) for state in part]

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        self._lineup = None
        arguments = {
            rank: (self._key, states[share.start : share.stop], lineup)
            for rank, share in enumerate(self._shares)
        }
        self._group.call_each("restore_games", arguments, [each.policy for each in lineup.players.values()])

    def close(self) -> None:
        """Do nothing: the games end when the processes do, and those may no longer answer."""
