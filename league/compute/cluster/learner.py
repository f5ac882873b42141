"""A learner's updates on the cluster."""

from contextlib import suppress

import numpy as np

from ....agents.algorithms.trainer import Trainer
from ....agents.networks.network import Network
from ....agents.rollouts.rollout import Rollout
from ....bridge.errors import EngineError
from ...recipes.recipe import Recipe
from .workers import ATTEMPTS, WorkerLost, WorkerPool


class RayTrainer(Trainer):
    """The weights and the optimiser stay here, where they are saved, and go out with each rollout."""

    def __init__(self, pool: WorkerPool, network: Network, own: Recipe) -> None:
        super().__init__(network, own.ppo, own.algorithm, own.optimiser, own.model_dump()["options"])
        self._pool, self._recipe = pool, own

    def update(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        network = self.network
        task = (network.architecture, network.spec, self._recipe, (network.weights(), self.state()))
        for _ in range(ATTEMPTS):
            worker = self._pool.workers()[0]
            with suppress(WorkerLost):
                call = worker.remote.update.remote(*task, rollout, progress, rng)
                metrics, (weights, optimiser) = self._pool.result(worker, call)
                network.load_weights(weights)
                self.restore(optimiser)
                return dict(metrics)
        raise EngineError(f"{ATTEMPTS} workers were lost over the same update")
