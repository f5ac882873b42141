"""A learner's updates on a group of workers: on one, or spread over learner processes."""

from uuid import uuid4

import numpy as np

from ...agents.algorithms.trainer import Trainer
from ...agents.rollouts.rollout import Rollout
from ...bridge.arrays import Array
from ...bridge.errors import EngineError
from .group import ATTEMPTS, Group, Member
from .trainer_config import TrainerConfig
from .worker import Arrays


class GroupTrainer(Trainer):
    """Stands for the workers' Trainers. Its network is a copy of theirs, renewed after each update.

    So is its state, so that a new worker can go on for a lost one. Peers send theirs only when it is saved.
    """

    def __init__(self, group: Group, config: TrainerConfig) -> None:
        super().__init__(*config.arguments())
        self.group, self.key, self._config = group, uuid4().hex, config
        self._holders: list[Member] = []
        if group.config.peers:
            self._hand_over()  # They play before their first update, and must know `config.threads` by then.

    def update(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        sent = None if self.group.config.peers else rollout  # Each peer has kept its own part.
        for _ in range(ATTEMPTS):
            # The rollout is not packed, because Ray carries plain arrays with fewer copies.
            members, message = self._hand_over(), self.group.pack("learn", progress, rng)
            reports = self.group.gather({member: member.send(message, self.key, sent) for member in members})
            if idle := [member for member, (_, steps) in reports.items() if not steps]:
                self.group.note(f"Left out an update: {idle[0].name} had only failed games.")
            if self._fetch(with_state=not self.group.config.peers):
                return _average(list(reports.values()))
        raise EngineError(f"{ATTEMPTS} workers were lost over the same update")

    def state(self) -> dict[str, Array]:
        if self._holders and self.group.config.peers:
            self._fetch(with_state=True)
        return super().state()

    def restore(self, state: Arrays) -> None:
        """The workers take up this state, and this network's weights, before their next update."""
        super().restore(state)
        self._holders = []

    def _hand_over(self) -> list[Member]:
        """Return the group's workers, once each holds this learner's weights and state."""
        if (members := self.group.members()) != self._holders:
            learned = self.network.weights(), super().state()
            self.group.ask(members, "load_trainer", self.key, self._config, *learned)
            self._holders = members
        return members

    def _fetch(self, with_state: bool) -> bool:
        """Copy what the first worker has learned. Returns False if it is lost."""
        if fetched := self.group.ask(self._holders[:1], "learned", self.key, with_state):
            weights, state = fetched[self._holders[0]]
            self.network.load_weights(weights)
            if with_state:
                super().restore(state)
        return bool(fetched)


def _average(reports: list[tuple[dict[str, float], int]]) -> dict[str, float]:
    """Some metrics cover only a worker's own steps, so each is averaged with the steps as weights."""
    means = {}
    for name in {name for metrics, _ in reports for name in metrics}:
        values, steps = np.array([(metrics[name], count) for metrics, count in reports if name in metrics]).T
        means[name] = float(values @ (steps / steps.sum()))
    return means
