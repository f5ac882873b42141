"""A learner's updates on the cluster."""

from contextlib import suppress

import numpy as np

from ...agents.architecture import Architecture
from ...agents.network import Network
from ...agents.ppo import PPO
from ...agents.rollout import Rollout
from ...bridge.errors import EngineError
from ..recipe import Recipe
from .crew import ATTEMPTS, Crew, WorkerLost


class RayPPO(PPO):
    """The weights and the optimiser stay here, where they are saved, and go out with each rollout."""

    def __init__(self, crew: Crew, architecture: Architecture, recipe: Recipe) -> None:
        super().__init__(Network(architecture), recipe.ppo)
        self._crew, self._recipe = crew, recipe

    def update(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        task = (self.network.architecture, self._recipe, (self.network.weights(), self.state()))
        for _ in range(ATTEMPTS):
            hand = self._crew.hands()[0]
            with suppress(WorkerLost):
                call = hand.remote.update.remote(*task, rollout, progress, rng)
                metrics, (weights, optimiser) = self._crew.result(hand, call)
                self.network.load_weights(weights)
                self.restore(optimiser)
                return dict(metrics)
        raise EngineError(f"{ATTEMPTS} workers were lost over the same update")
