"""What actors are asked to play, and what they hand back. Both can be pickled, and name no file."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ...bridge.arrays import Array
from ...envs.policy import Policy
from ...envs.results import Outcome
from ..networks.inference import NetworkPolicy

SELF = "self"
"""The opponent that is the learner itself. Both seats of such a game are learned from."""


@dataclass(frozen=True)
class Opponent:
    name: str
    policy: Policy | None = None
    stock_bot: str | None = None
    live: bool = False
    """It is still learning: games under way take its newest weights from each RolloutRequest."""

    @property
    def scripted(self) -> bool:
        return self.name != SELF and not isinstance(self.policy, NetworkPolicy)


@dataclass(frozen=True)
class RolloutRequest:
    steps: int
    """Of each env."""
    policy: NetworkPolicy | None
    """Plays the learner's seats. If None, the first reference does, with random actions at rate `noise`."""
    opponents: tuple[Opponent, ...]
    chances: tuple[float, ...]
    """That a new game is against each opponent."""
    references: tuple[Policy, ...] = ()
    """Are asked what they would do in the learner's place."""
    noise: float = 0.0
    shaping_scale: float = 1.0


@dataclass(frozen=True)
class TrainingGame:
    """From the learner's side."""

    opponent: str
    outcome: Outcome
    ticks: int
    components: tuple[float, ...]
    """The unweighted potentials at the end, as in COMPONENTS."""
    error: str | None = None


@dataclass(frozen=True)
class Rollout:
    """The learner's steps, as trajectories laid end to end. Each ends either terminated or truncated."""

    observation: Array
    entities: Array
    """Has no rows unless the network reads them."""
    action_mask: Array
    action: Array
    probability: Array
    """With which the policy chose the action."""
    advice: Array
    """[steps, references, actions]: each reference's probabilities, under the learner's mask."""
    reward: Array
    terminated: Array
    truncated: Array
    """By the time limit, by a failure of the engine or by the end of the rollout."""
    env: Array
    final_observation: Array
    """What followed each truncated step."""
    final_entities: Array
    games: tuple[TrainingGame, ...]
    """Those that ended."""

    def __len__(self) -> int:
        return len(self.action)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        arrays = {
            field.name: np.concatenate([getattr(part, field.name) for part in parts])
            for field in fields(cls)
            if field.name != "games"
        }
        return cls(**arrays, games=tuple(game for part in parts for game in part.games))

    @property
    def decisions(self) -> Array:
        """The steps at which more than one action was legal."""
        several: Array = np.count_nonzero(self.action_mask, axis=1) > 1
        return several
