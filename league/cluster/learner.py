"""A learner's updates on the cluster."""

from contextlib import suppress

import numpy as np

from ...agents.algorithms.ppo import PPO
from ...agents.networks.architecture import Architecture
from ...agents.networks.network import Network
from ...agents.rollouts.rollout import Rollout
from ...bridge.errors import EngineError
from ..recipe import Recipe
from .workers import ATTEMPTS, WorkerLost, WorkerPool


class RayPPO(PPO):
    """The weights and the optimiser stay here, where they are saved, and go out with each rollout."""

    def __init__(self, pool: WorkerPool, architecture: Architecture, recipe: Recipe) -> None:
        super().__init__(Network(architecture), recipe.ppo)
        self._pool, self._recipe = pool, recipe

    def update(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        task = (self.network.architecture, self._recipe, (self.network.weights(), self.state()))
        for _ in range(ATTEMPTS):
            worker = self._pool.workers()[0]
            with suppress(WorkerLost):
                call = worker.remote.update.remote(*task, rollout, progress, rng)
                metrics, (weights, optimiser) = self._pool.result(worker, call)
                self.network.load_weights(weights)
                self.restore(optimiser)
                return dict(metrics)
        raise EngineError(f"{ATTEMPTS} workers were lost over the same update")
