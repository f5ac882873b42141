"""What actors are asked to play, and what they hand back. Both can be pickled, and name no file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...bridge.arrays import Array
from ...envs.config import EnvConfig
from ...envs.goals import Goal
from ...envs.results import Outcome
from ...envs.rewards import Reward
from ...envs.views import View
from ..networks.inference import NetworkPolicy
from ..player import Player
from ..settings import NEWEST

SELF = "self"
"""The opponent that is the learner itself. Both seats of such a game are learned from."""


@dataclass(frozen=True)
class ActorConfig:
    """What all of one learner's games share."""

    config: EnvConfig
    seed: tuple[int, ...]
    goals: tuple[Goal, ...] = (Goal(),)
    """In each game, each of the learner's seats draws one of these goals."""
    views: Mapping[str, View] = field(default_factory=dict)
    """The views that the learner's network reads, which are all that rollouts hold."""
    timeouts_are_draws: bool = False
    handicaps: tuple[int, ...] = (0,)
    """In each game against a script, the learner draws one of these handicaps."""
    spec: str = NEWEST
    reward: Reward | None = None
    group: int = 0
    """If not 0, a rollout is one whole game in each env, and this many envs share a start and an opponent."""
    both_sides: bool = False
    """Whether rollouts include the privileged observation, for a both-sides critic."""
    timeout_cost: float = 0.0
    """What each learning seat pays for reaching the time limit."""
    self_play_handicaps: tuple[int, ...] = (0,)
    """In each game of self-play, one seat draws one of these handicaps."""


@dataclass(frozen=True)
class Lineup:
    """Whom a learner meets."""

    players: Mapping[str, Player] = field(default_factory=dict)
    """Every opponent but SELF, by name."""
    probabilities: Mapping[str, float] = field(default_factory=lambda: {SELF: 1.0})
    """The probability that a new game is against each opponent."""
    live: frozenset[str] = frozenset()
    """These are still learning: games under way take their newest weights from each request."""
    handicaps: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """The handicaps that replace the ActorConfig's against particular scripts."""

    def reusing(self, held: "Lineup") -> "Lineup":
        """This lineup, with the Player objects of `held` for the frozen players that both have.

        A worker receives new copies with each request, and only games that share a Policy object are batched.
        """
        known = {name: each for name, each in held.players.items() if name not in self.live}
        return replace(self, players={name: known.get(name, each) for name, each in self.players.items()})

    def on(self, device: str) -> "Lineup":
        return replace(self, players={name: _on(each, device) for name, each in self.players.items()})


def _on(player: Player, device: str) -> Player:
    return (
        replace(player, policy=player.policy.on(device)) if type(player.policy) is NetworkPolicy else player
    )


@dataclass(frozen=True)
class RolloutRequest:
    steps: int
    """How many steps each env plays, unless it plays a whole game."""
    policy: NetworkPolicy | None
    """Plays the learner's seats. If None, the first reference does, with random actions at rate `noise`."""
    lineup: Lineup
    references: tuple[Player, ...] = ()
    """The players that are asked what they would do in the learner's place."""
    noise: float = 0.0
    shaping_scale: float = 1.0

    def on(self, device: str) -> "RolloutRequest":
        """The same request, with its networks as `NetworkPolicy.on` gives them."""
        policy, references = (
            self.policy and self.policy.on(device),
            [_on(each, device) for each in self.references],
        )
        return replace(self, policy=policy, lineup=self.lineup.on(device), references=tuple(references))


@dataclass(frozen=True)
class TrainingGame:
    """A finished game, as seen from the learner's seat."""

    opponent: str
    outcome: Outcome
    ticks: int
    components: tuple[float, ...]
    """The unweighted potentials at the end, as in COMPONENTS."""
    error: str | None = None


def _joined(parts: Sequence[Any]) -> Any:
    """Arrays end to end, or mappings of them name by name."""
    if isinstance(parts[0], Mapping):
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return np.concatenate(parts)


def _nothing() -> Array:
    return np.zeros((0, 0), np.float32)


@dataclass(frozen=True)
class Rollout:
    """The learner's steps, as trajectories laid end to end. Each ends either terminated or truncated."""

    observation: Array
    views: Mapping[str, Array]
    """`entities` and `minimap`, as the env gives them, if the network reads them."""
    action_mask: Array
    action: Array
    probability: Array
    """The probability with which the policy chose the action."""
    reference_probabilities: Array
    """[steps, references, actions]: each reference's probabilities, under the learner's mask."""
    reward: Array
    terminated: Array
    truncated: Array
    """Marks a trajectory that the time limit, a failure of the engine or the end of the rollout cut short."""
    env: Array
    seat: Array
    game: Array
    """The number of the step's game within its env."""
    memory: Array
    """[trajectories, memory size]: the policy's memory before each trajectory's first step."""
    final_observation: Array
    """What followed each truncated step."""
    final_views: Mapping[str, Array]
    final_mask: Array
    games: tuple[TrainingGame, ...]
    """The games that ended during the rollout."""
    privileged: Array = field(default_factory=_nothing)
    """The privileged observation, which only a both-sides critic reads. It holds the other seat's observation
    (zeros if that seat plays another Spec), then the unweighted potentials of this seat and of the other.
    """
    final_privileged: Array = field(default_factory=_nothing)

    def __len__(self) -> int:
        return len(self.action)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        arrays = {
            each.name: _joined([getattr(part, each.name) for part in parts])
            for each in fields(cls)
            if each.name != "games"
        }
        return cls(**arrays, games=tuple(game for part in parts for game in part.games))

    def outline(self) -> Self:
        """Only its actions and games, which are enough to count its steps and results."""
        bulk = {each.name for each in fields(self)} - {"action", "games", "views", "final_views"}
        return replace(self, views={}, final_views={}, **{name: getattr(self, name)[:0] for name in bulk})

    def uniform(self) -> Array:
        """[steps, actions]: an equal probability for each legal action."""
        shares: Array = self.action_mask / self.action_mask.sum(axis=1, keepdims=True, dtype=np.float32)
        return shares

    @cached_property
    def ends(self) -> Array:
        """Marks each trajectory's last step."""
        ends: Array = self.terminated | self.truncated
        return ends

    @cached_property
    def trajectory(self) -> Array:
        """The number of each step's trajectory."""
        numbers: Array = np.cumsum(self.ends) - self.ends
        return numbers

    @cached_property
    def decisions(self) -> Array:
        """The steps at which more than one action was legal."""
        several: Array = np.count_nonzero(self.action_mask, axis=1) > 1
        return several
