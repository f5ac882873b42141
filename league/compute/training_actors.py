"""A learner's games, whose rollouts stay beside its Trainer. The Learner only gets a summary of each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np

from ...agents.rollouts.actors import Actors
from ...agents.rollouts.rollout import Lineup, Rollout, RolloutRequest, TrainingGame
from ...bridge.arrays import Array

if TYPE_CHECKING:
    from ...agents.algorithms.trainer import Trainer


@dataclass(frozen=True)
class RolloutSummary:
    """All that a season needs to know of a rollout, which may lie in other processes."""

    steps: int
    actions: Array
    """How often each action was taken."""
    games: tuple[TrainingGame, ...]

    def __len__(self) -> int:
        return self.steps

    @classmethod
    def of(cls, rollout: Rollout) -> Self:
        actions = np.bincount(rollout.action, minlength=rollout.action_mask.shape[1])
        return cls(len(rollout), actions, rollout.games)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        games = tuple(game for part in parts for game in part.games)
        return cls(sum(map(len, parts)), np.sum([part.actions for part in parts], axis=0), games)


class TrainingActors(Protocol):
    """Actors that keep their rollouts for one Trainer. `state`, `restore` and `close` are as in Actors."""

    def collect(self, request: RolloutRequest) -> Callable[[], RolloutSummary]:
        """Start playing, and return at once. Calling the result waits for the rollout."""

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """`Trainer.update` on the rollout that was last waited for. The next one may be under way."""

    def state(self) -> list[dict[str, Any]]: ...

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None: ...

    def close(self) -> None: ...


class GatheringActors:
    """TrainingActors whose whole rollout comes to this process."""

    def __init__(self, actors: Actors, trainer: "Trainer") -> None:
        self._actors, self._trainer = actors, trainer
        self._rollout: Rollout | None = None

    def collect(self, request: RolloutRequest) -> Callable[[], RolloutSummary]:
        pending = self._actors.collect(request)

        def wait() -> RolloutSummary:
            self._rollout = pending()
            return RolloutSummary.of(self._rollout)

        return wait

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        rollout, self._rollout = self._rollout, None
        assert rollout is not None
        return self._trainer.update(rollout, progress, rng)

    def state(self) -> list[dict[str, Any]]:
        return self._actors.state()

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        self._actors.restore(states, lineup)

    def close(self) -> None:
        self._actors.close()
