"""All that a process needs in order to make one learner's Trainer."""

from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...agents.checkpoint import Checkpoint
from ...agents.networks.architecture import Architecture
from ...agents.settings import Device, PPOSettings
from ...bridge.threads import usable_cores
from ...envs.spec import Spec, find_spec
from ..recipes.recipe import Recipe

if TYPE_CHECKING:
    from ...agents.algorithms.trainer import Trainer
    from ...agents.networks.network import Network
    from .peers import DistributedPeers


@dataclass(frozen=True)
class TrainerConfig:
    architecture: Architecture
    spec: Spec
    ppo: PPOSettings
    algorithm: str
    optimiser: str
    options: dict[str, dict[str, Any]]
    device: Device
    threads: int
    learners: int
    """How many learners the season has. On a cluster they share the GPUs."""
    workers: int = 1
    """How many cores an update may use, if its machine has them."""

    @classmethod
    def of(cls, own: Recipe, start: Checkpoint | None = None) -> Self:
        """From a learner's own recipe. A checkpoint to `start` from brings its network and Spec."""
        architecture, spec = (start.architecture, start.spec) if start else (own.architecture, own.spec)
        options = {str(seam): keywords for seam, keywords in own.options.items()}
        parts = own.ppo, own.algorithm, own.optimiser, deepcopy(options)
        return cls(architecture, find_spec(spec), *parts, own.device, own.threads, len(own.learners))

    def arguments(self, device: Any = "cpu") -> tuple["Network", PPOSettings, str, str, dict[str, Any]]:
        """The Trainer's first arguments, with a new network on the torch `device`."""
        import torch

        from ...agents.networks.network import Network

        network = Network(self.architecture, spec=self.spec).to(torch.device(device))
        return network, self.ppo, self.algorithm, self.optimiser, self.options

    def trainer(self, peers: "DistributedPeers | None" = None) -> "Trainer":
        """A Trainer that makes its updates in this process, alone or with `peers`."""
        from ...agents.algorithms.optimiser import ALONE
        from ...agents.algorithms.trainer import Trainer
        from ...agents.networks.devices import choose_device

        arguments = self.arguments(peers.device if peers else choose_device(self.device))
        return Trainer(*arguments, peers or ALONE, max(min(self.workers, usable_cores()) // self.threads, 1))
