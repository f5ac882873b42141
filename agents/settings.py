"""The settings of the algorithms and of behaviour cloning."""

import math
from typing import Literal, Self

from pydantic import Field

from ..bridge.engine import EngineName
from ..envs.settings import Settings

Device = Literal["auto", "cpu", "cuda"]
NEWEST = "v1"
"""The Spec of whatever names no version."""


class PPOSettings(Settings):
    """All algorithms share these settings, and each ignores those that it has no use for."""

    envs: int = Field(256, ge=1, le=65_536)
    horizon: int = Field(64, ge=1, le=65_536)
    group: int = Field(8, ge=2, le=65_536)
    epochs: int = Field(1, ge=1, le=100)
    minibatch: int = Field(2048, ge=1)
    learning_rate: float = Field(2e-3, gt=0, le=1)
    final_learning_rate: float = Field(0.1, ge=0, le=1)
    """This and the other `final_` settings are shares of the first value, reached at the end."""
    annealing_power: float = Field(3.0, gt=0, le=100)
    """The entropy bonus, `kl_to_uniform` and 1 − γ fall as (1 − progress) to this power; the rest, linearly.

    Their first values teach the game, but a learner stops gaining after a few million steps with them.
    """
    encoder_learning_rate: float = Field(1.0, ge=0, le=1)
    """A share of the learning rate. 0 freezes the encoder."""
    gamma: float = Field(0.997, gt=0, le=1)
    final_discounting: float = Field(0.33, gt=0, le=1)
    """The share of 1 − γ. A short horizon teaches the game, but only a long one makes expanding pay."""
    gae_lambda: float = Field(0.8, ge=0, le=1)
    """A λ this low needs the both-sides critic, and a `timeout_cost`, or self-play learns to sit still."""
    critic: Literal["own", "both-sides"] = "both-sides"
    """The values for GAE come from the network itself, or from a critic that also sees the other seat."""
    critic_lambda: float = Field(0.95, ge=0, le=1)
    """The λ of the returns from which the both-sides critic learns."""
    critic_steps: int = Field(2, ge=1, le=1024)
    """That critic's gradient steps for each of the policy's, on minibatches that are so many times smaller.

    A policy that outruns its critic gives up harvesters and technology, and may never try them again.
    """
    clip: float = Field(0.2, gt=0, le=1)
    value_weight: float = Field(0.5, ge=0)
    entropy_weight: float = Field(0.03, ge=0)
    final_entropy_weight: float = Field(0.06, ge=0, le=1)
    final_shaping: float = Field(1.0, ge=0, le=1)
    kl_to_uniform: float = Field(0.025, ge=0)
    """It keeps every legal action in use, which the entropy bonus does not, and falls to 0 over a season.

    Aircraft are a waste until they are flown well. Without this term, many seeds give them up for good.
    """
    kl_to_teacher: float = Field(0.0, ge=0)
    kl_to_initial: float = Field(0.0, ge=0)
    kl_to_average: float = Field(0.0, ge=0)
    final_kl: float = Field(0.2, ge=0, le=1)
    average: float = Field(0.97, ge=0, lt=1)
    """The decay of the weights' exponential moving average (EMA) at each update. 0 turns the EMA off."""
    max_gradient_norm: float = Field(0.5, gt=0)
    normalise_advantages: Literal["batch", "env"] = "batch"
    timeouts: Literal["bootstrap", "draw"] = "draw"
    timeout_cost: float = Field(1.0, ge=0, le=1)
    """The penalty for reaching the time limit. At 0, self-play is content with a draw."""
    skip_forced: bool = True
    """Steps with one legal action get no network pass in the update. Their rewards and time still count."""
    overlap: bool = True
    """Play the next rollout during each update, with the weights from before it."""

    def at(self, progress: float) -> Self:
        """These settings with the γ of that point in a season."""
        lost = (1 - self.gamma) * (1 - annealed(self.final_discounting, progress, self.annealing_power))
        return self.model_copy(update={"gamma": self.gamma + lost})

    @property
    def references(self) -> dict[str, float]:
        """The weights of the KL terms to players, in the order of a Rollout's `reference_probabilities`."""
        weights = {
            "teacher": self.kl_to_teacher,
            "initial": self.kl_to_initial,
            "average": self.kl_to_average,
        }
        return {name: weight for name, weight in weights.items() if weight}

    def divergences(self, progress: float = 0) -> dict[str, float]:
        """The weights of all KL terms at that point in a season: the `references`, and then `uniform`."""
        weights = {name: each * annealed(self.final_kl, progress) for name, each in self.references.items()}
        if self.kl_to_uniform:
            weights["uniform"] = self.kl_to_uniform * annealed(0, progress, self.annealing_power)
        return weights


class CloningSettings(Settings):
    teacher: str = ""
    steps: int = Field(0, ge=0, le=20_000_000)
    """0 means no warm start."""
    engine: EngineName = "sim"
    envs: int = Field(128, ge=1, le=65_536)
    epochs: int = Field(3, ge=1, le=1000)
    minibatch: int = Field(512, ge=1)
    learning_rate: float = Field(3e-3, gt=0, le=1)
    noise: float = Field(0.02, ge=0, le=1)
    smoothing: float = Field(0.03, ge=0, lt=1)
    held_out: float = Field(0.1, gt=0, le=0.5)


def annealed(final: float, progress: float, power: float = 1) -> float:
    """1 at the start of a season and `final` at its end. With a `power` above 1, it falls faster at first."""
    return 1 + (final - 1) * (1 - math.pow(1 - min(progress, 1.0), power))
