"""The seam for algorithms: what to collect, and a loss. The Trainer adds the entropy and KL terms."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from torch import Tensor

from ...bridge.arrays import Array
from ..settings import PPOSettings
from .batches import Batch, Minibatch


class Algorithm(ABC):
    group = 0
    """0 collects `horizon` steps of each env. Otherwise each plays a whole game, this many from a start."""
    on_policy = False
    """Take one gradient step for each rollout, which the newest weights have played."""
    uses_values = True
    """Without, no second critic is kept for it."""

    def __init__(self, settings: PPOSettings) -> None:
        self.settings = settings

    @abstractmethod
    def targets(self, batch: Batch) -> Mapping[str, Array]:
        """Named numbers for each of the rollout's steps, worked out once before the update."""

    @abstractmethod
    def loss(self, minibatch: Minibatch) -> tuple[Tensor, Mapping[str, Tensor]]:
        """What to minimise, and terms to log by their names."""

    def state(self) -> Mapping[str, Array]:
        """Whatever it carries from one update to the next."""
        return {}

    def restore(self, state: Mapping[str, Array]) -> None:  # noqa: B027
        """Take up a `state()`. An empty one starts afresh."""
