"""One learner of a season: its network, optimiser, games under way and payoffs."""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...agents.algorithms.settings import annealed
from ...agents.checkpoint import Checkpoint
from ...agents.rollouts.actor import ActorConfig
from ...agents.rollouts.rollout import SELF, Opponent, Rollout, RolloutRequest
from ...envs.goals import parse_goal
from ...envs.policy import Policy
from ..compute import Compute
from ..matchmaking.payoffs import Payoffs
from ..recipe import Recipe
from .metrics import Tally
from .state import State
from .status import Share

_NEW_ACTION_LOGIT = -10.0
"""An action that the initial checkpoint never knew starts unlikely, but not so that it is never tried."""


def seed_of(recipe: Recipe, name: str, purpose: str) -> tuple[int, ...]:
    """Every draw comes from such a seed and a counter, so a season's counters are its whole RNG state."""
    return recipe.seed, zlib.crc32(f"{name} {purpose}".encode())


def _actor_config(recipe: Recipe, name: str, initial: Checkpoint) -> ActorConfig:
    goals = tuple(map(parse_goal, recipe.learners[name].goals))
    seed, entities = seed_of(recipe, name, "games"), initial.architecture.needs_entities
    draws = recipe.ppo.timeouts == "draw"
    return ActorConfig(recipe.training_env(), seed, goals, entities, draws, recipe.league.handicaps)


class Learner:
    def __init__(
        self, name: str, recipe: Recipe, initial: Checkpoint, teacher: Policy | None, compute: Compute
    ) -> None:
        self.name, self.role = name, recipe.learners[name].role
        self._recipe, self._initial = recipe, initial
        goal = parse_goal(recipe.learners[name].goals[0])
        self._goal = goal if any(goal.targets()) else None
        self._ppo = compute.ppo(initial.architecture, recipe)
        references = {"teacher": teacher, "initial": initial.policy()}
        self._references = tuple(
            reference for name in self._ppo.references if (reference := references[name]) is not None
        )
        self.steps = self.updates = self.snapshots = self.snapshot_steps = 0
        self.reset()
        self.actors = compute.actors(_actor_config(recipe, name, initial), recipe.ppo.envs)

    def reset(self) -> None:
        """Go back to the initial weights, knowing no opponent."""
        bias = np.maximum(self._initial.weights["policy.bias"], np.float32(_NEW_ACTION_LOGIT))
        self._ppo.network.load_weights({**self._initial.weights, "policy.bias": bias})
        self._ppo.restore({})
        self.payoffs = Payoffs(self._recipe.league.payoff_decay)

    def checkpoint(self, info: Mapping[str, Any] = {}) -> Checkpoint:
        return Checkpoint(self._initial.architecture, self._ppo.network.weights(), self._goal, info)

    def train(
        self,
        lineup: Sequence[tuple[Opponent, float]],
        round: int,
        budget: Share,
        tally: Tally,
        updated: Callable[[], None],
    ) -> None:
        """One round of updates, or as many as the budget has room for. `lineup` gives opponents' chances."""
        settings, (opponents, chances) = self._recipe.ppo, zip(*lineup, strict=True)

        def collect() -> Callable[[], Rollout]:
            horizon = math.ceil(min(settings.horizon, budget.steps_left / settings.envs))
            scale = annealed(settings.final_shaping, budget.progress)
            policy = self.checkpoint().policy()
            return self.actors.collect(
                RolloutRequest(horizon, policy, opponents, chances, self._references, shaping_scale=scale)
            )

        pending = None
        for left in reversed(range(self._recipe.learners[self.name].updates)):
            rollout, progress = (pending or collect())(), budget.progress
            self.steps, budget.steps = self.steps + len(rollout), budget.steps + len(rollout)
            last = left == 0 or budget.progress >= 1
            pending = collect() if settings.overlap and not last else None
            rng = np.random.default_rng((*seed_of(self._recipe, self.name, "updates"), self.updates))
            metrics = self._ppo.update(rollout, progress, rng)
            tally.add(rollout, metrics | {"schedule/shaping": annealed(settings.final_shaping, progress)})
            self.updates += 1
            for game in rollout.games:
                if game.opponent != SELF and game.outcome.score is not None:
                    self.payoffs.add(game.opponent, game.outcome.score, round)
            updated()
            if last:
                return

    def save(self, state: State) -> None:
        counters = {name: getattr(self, name) for name in _COUNTERS}
        state.learners[self.name] = counters | {"payoffs": self.payoffs.state(), "envs": self.actors.state()}
        state.keep_file(f"{self.name}/initial", self._initial.to_bytes())
        for part, arrays in (("weights", self._ppo.network.weights()), ("optimiser", self._ppo.state())):
            state.tensors |= {f"{self.name}/{part}/{name}": array for name, array in arrays.items()}

    def restore(self, state: State) -> None:
        """All but the games under way, which need their opponents."""
        saved = state.learners[self.name]
        for name in _COUNTERS:
            setattr(self, name, saved[name])
        self.payoffs = Payoffs(self._recipe.league.payoff_decay, saved["payoffs"])
        self._ppo.network.load_weights(state.part(f"{self.name}/weights/"))
        self._ppo.restore(state.part(f"{self.name}/optimiser/"))


def saved_initial(state: State, name: str) -> Checkpoint:
    return Checkpoint.from_bytes(state.tensors[f"{name}/initial"].tobytes())


_COUNTERS = ("steps", "updates", "snapshots", "snapshot_steps")
