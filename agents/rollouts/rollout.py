"""What actors are asked to play, and what they hand back. Both can be pickled, and name no file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Self

import numpy as np

from ...bridge.arrays import Array
from ...envs.config import EnvConfig
from ...envs.goals import Goal
from ...envs.results import Outcome
from ...envs.rewards import Reward
from ...envs.spec import DEFAULT_SPEC
from ..networks.inference import NetworkPolicy
from ..player import Player

SELF = "self"
"""The opponent that is the learner itself. Both seats of such a game are learned from."""


@dataclass(frozen=True)
class ActorConfig:
    """What all of one learner's games share."""

    config: EnvConfig
    seed: tuple[int, ...]
    goals: tuple[Goal, ...] = (Goal(),)
    """Each of the learner's seats draws one."""
    entities: bool = False
    """The learner reads them."""
    timeouts_are_draws: bool = False
    handicaps: tuple[int, ...] = (0,)
    """The learner draws one in each game against a script."""
    spec: str = DEFAULT_SPEC
    reward: Reward | None = None
    group: int = 0
    """If not 0, a rollout is one whole game in each env, and this many envs share a start and an opponent."""
    both_sides: bool = False
    """Rollouts are to have `unseen`."""
    timeout_cost: float = 0.0
    """What each learning seat pays for reaching the time limit."""
    self_play_handicaps: tuple[int, ...] = (0,)
    """One of the two seats draws one in each game against itself."""


@dataclass(frozen=True)
class Lineup:
    """Whom a learner meets."""

    players: Mapping[str, Player] = field(default_factory=dict)
    """By name, all but SELF."""
    chances: Mapping[str, float] = field(default_factory=lambda: {SELF: 1.0})
    """That a new game is against each."""
    live: frozenset[str] = frozenset()
    """These are still learning: games under way take their newest weights from each request."""
    handicaps: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """Against these scripts the learner draws from those, and not from its ActorConfig's."""


@dataclass(frozen=True)
class RolloutRequest:
    steps: int
    """Of each env, unless it plays a whole game."""
    policy: NetworkPolicy | None
    """Plays the learner's seats. If None, the first reference does, with random actions at rate `noise`."""
    lineup: Lineup
    references: tuple[Player, ...] = ()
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


def _nothing() -> Array:
    return np.zeros((0, 0), np.float32)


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
    seat: Array
    game: Array
    """How many games its env had begun."""
    memory: Array
    """[trajectories, memory size]: the policy's, before each one's first step."""
    final_observation: Array
    """What followed each truncated step."""
    final_entities: Array
    final_mask: Array
    games: tuple[TrainingGame, ...]
    """Those that ended."""
    unseen: Array = field(default_factory=_nothing)
    """For a critic alone, if asked for: the other seat's observation, or zeros if it plays another Spec;
    then the unweighted potentials of this seat, and of the other."""
    final_unseen: Array = field(default_factory=_nothing)

    def __len__(self) -> int:
        return len(self.action)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        arrays = {
            each.name: np.concatenate([getattr(part, each.name) for part in parts])
            for each in fields(cls)
            if each.name != "games"
        }
        return cls(**arrays, games=tuple(game for part in parts for game in part.games))

    @property
    def ends(self) -> Array:
        """Marks each trajectory's last step."""
        ends: Array = self.terminated | self.truncated
        return ends

    @property
    def trajectory(self) -> Array:
        """The number of each step's trajectory."""
        numbers: Array = np.cumsum(self.ends) - self.ends
        return numbers

    @cached_property
    def decisions(self) -> Array:
        """The steps at which more than one action was legal."""
        several: Array = np.count_nonzero(self.action_mask, axis=1) > 1
        return several
