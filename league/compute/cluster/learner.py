"""A learner's updates on the cluster."""

from contextlib import suppress

import numpy as np

from ....agents.algorithms.trainer import Trainer
from ....agents.rollouts.rollout import Rollout
from ....bridge.errors import EngineError
from ..trainer_config import TrainerConfig
from .workers import ATTEMPTS, WorkerLost, WorkerPool


class RayTrainer(Trainer):
    """The weights and the optimiser stay here, where they are saved, and go out with each rollout."""

    def __init__(self, pool: WorkerPool, config: TrainerConfig) -> None:
        super().__init__(*config.arguments())
        self._pool, self._config = pool, config

    def update(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        task = self._config, (self.network.weights(), self.state())
        for _ in range(ATTEMPTS):
            worker = self._pool.workers()[0]
            with suppress(WorkerLost):
                call = worker.remote.update.remote(*task, rollout, progress, rng)
                metrics, (weights, optimiser) = self._pool.result(worker, call)
                self.network.load_weights(weights)
                self.restore(optimiser)
                return dict(metrics)
        raise EngineError(f"{ATTEMPTS} workers were lost over the same update")
