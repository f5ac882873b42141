"""The base of algorithms, which define targets and a loss. The Trainer adds the entropy and KL terms."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from torch import Tensor

from ...bridge.arrays import Array
from ..settings import PPOSettings
from .batches import Batch, Minibatch


class Algorithm(ABC):
    group = 0
    """With 0, a rollout has `horizon` steps of each env. Otherwise each env plays one whole game, and this
    many envs share the same start.
    """
    on_policy = False
    """If true, the newest weights play each rollout, and it gets a single gradient step."""
    uses_values = True
    """If false, the Trainer keeps no both-sides critic for it."""

    def __init__(self, settings: PPOSettings) -> None:
        self.settings = settings

    @abstractmethod
    def targets(self, batch: Batch) -> Mapping[str, Array]:
        """Named numbers for each of the rollout's steps, worked out once before the update."""

    @abstractmethod
    def loss(self, minibatch: Minibatch) -> tuple[Tensor, Mapping[str, Tensor]]:
        """What to minimise, and terms to log by their names."""

    def state(self) -> Mapping[str, Array]:
        """The arrays that it carries from one update to the next, which a season saves."""
        return {}

    def restore(self, state: Mapping[str, Array]) -> None:  # noqa: B027
        """Take up a `state()`. An empty one starts afresh."""
