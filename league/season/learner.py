"""One learner of a season: its network, its trainer, its matchmaker and its games under way."""

import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...agents.checkpoint import Checkpoint
from ...agents.player import Player
from ...agents.rollouts.actor import between_games
from ...agents.rollouts.rollout import SELF, ActorConfig, Lineup, Rollout, RolloutRequest
from ...agents.scripts import Script
from ...agents.settings import annealed
from ...agents.storage import as_part
from ...bridge.arrays import Array
from ...bridge.errors import EngineError, InputError
from ...envs.goals import parse_goal
from ...evaluation.ratings.payoffs import Payoffs
from ..compute.backends import Compute
from ..compute.trainer_config import TrainerConfig
from ..matchmaking.evolution import Evolution
from ..recipes.recipe import Recipe
from .metrics import Tally
from .parts import make_matchmaker, make_reward
from .state import State
from .status import Share

_NEW_ACTION_LOGIT = -10.0
"""An action that the initial checkpoint never knew starts unlikely, but not so that it is never tried."""
_COUNTERS = ("steps", "updates", "snapshots", "snapshot_steps")


def seed_of(recipe: Recipe, name: str, purpose: str) -> tuple[int, ...]:
    """The seed for one kind of draw. Each draw adds a counter, so the counters are all the RNG state."""
    return recipe.seed, zlib.crc32(f"{name} {purpose}".encode())


class Learner:
    def __init__(
        self,
        name: str,
        recipe: Recipe,
        initial: Checkpoint,
        teacher: Player | None,
        payoffs: Payoffs,
        compute: Compute,
        ancestors: Mapping[str, Script],
    ) -> None:
        """The network and the Spec come from `initial`. The learner writes its own row of `payoffs`."""
        self.name, self.role = name, recipe.learners[name].role
        self._initial, self._payoffs, self._recipe = initial, payoffs, recipe
        own, first = recipe.of(name), Player(f"{name}'s first weights", initial.policy())
        self._ppo = own.ppo if teacher else own.ppo.model_copy(update={"kl_to_teacher": 0})
        self.matchmaker = make_matchmaker(recipe, name)
        self.evolution = Evolution(
            ancestors if self.role == "main" else {}, seed_of(recipe, name, "evolution")
        )
        goals = tuple(map(parse_goal, own.learners[name].goals))
        self._goal = goals[0] if any(goals[0].targets()) else None
        self._trainer = compute.trainer(replace(TrainerConfig.of(own, initial), ppo=self._ppo))
        self.spec, self.taught = self._trainer.network.spec, teacher is not None
        self._references = {"teacher": teacher or first, "initial": first}
        self.steps = self.updates = self.snapshots = self.snapshot_steps = 0
        self._start_afresh()
        setup = ActorConfig(
            own.training_env(),
            seed_of(recipe, name, "games"),
            goals,
            self._trainer.network.views,
            own.ppo.timeouts == "draw",
            own.league.handicaps,
            initial.spec,
            make_reward(own),
            self._trainer.algorithm.group,
            self._trainer.critic is not None,
            own.ppo.timeout_cost,
            own.league.self_play_handicaps,
        )
        self.actors = compute.training_actors(setup, self._ppo.envs, str(self._trainer.network.device))

    def reset(self) -> None:
        """Go back to the initial weights, knowing no opponent, and give up the games under way."""
        self._start_afresh()
        self.actors.restore(between_games([env["number"] for env in self.actors.state()]), Lineup())

    def checkpoint(self, info: Mapping[str, Any] = {}) -> Checkpoint:
        """A checkpoint with the EMA of its weights, which is what snapshots and other learners meet."""
        return self._with(self._ema or self._trainer.network.weights(), info)

    def train(
        self, lineup: Lineup, round: int, budget: Share, tally: Tally, updated: Callable[[], None]
    ) -> None:
        """One round of updates, or as many as the budget has room for."""
        settings = self._ppo
        overlap = settings.overlap and not self._trainer.algorithm.on_policy

        def collect() -> Callable[[], Rollout]:
            horizon = math.ceil(min(settings.horizon, budget.steps_left / settings.envs))
            scale = annealed(settings.final_shaping, budget.progress)
            policy, players = self._with(self._trainer.network.weights()).policy(), dict(self._references)
            if settings.kl_to_average:
                players["average"] = Player(f"{self.name}'s EMA", self.checkpoint().policy())
            references = tuple(players[name] for name in settings.references)
            return self.actors.collect(RolloutRequest(horizon, policy, lineup, references, 0, scale))

        pending = None
        for left in reversed(range(self._recipe.learners[self.name].updates)):
            rollout, progress = (pending or collect())(), budget.progress
            if not len(rollout):
                raise EngineError(f"every training game failed: {rollout.games[-1].error}")
            rollout = replace(rollout, games=tuple(map(self.evolution.count, rollout.games)))
            self.steps, budget.steps = self.steps + len(rollout), budget.steps + len(rollout)
            last = left == 0 or budget.progress >= 1
            pending = collect() if overlap and not last else None
            rng = np.random.default_rng((*seed_of(self._recipe, self.name, "updates"), self.updates))
            metrics = self._trainer.update(rollout, progress, rng)
            tally.add(rollout, metrics | {"schedule/shaping": annealed(settings.final_shaping, progress)})
            self.updates += 1
            self._update_ema()
            for game in rollout.games:
                if game.opponent != SELF and game.outcome.score is not None:
                    self._payoffs.add(self.name, game.opponent, game.outcome.score, round)
            del rollout  # This frees its memory before the next one is joined.
            updated()
            if last:
                return

    def save(self, state: State) -> None:
        envs = self.actors.state()
        state.learners[self.name] = {
            **{name: getattr(self, name) for name in _COUNTERS},
            "spaces": self.spec.spaces,
            "payoffs": self._payoffs.row(self.name),
            "envs": envs,
            "lineages": self.evolution.state(env["opponent"] for env in envs if env["opponent"]),
        }
        state.keep_file(f"{self.name}/initial", self._initial.to_bytes())
        for part, arrays in (
            ("weights", self._trainer.network.weights()),
            ("optimiser", self._trainer.state()),
            ("average", self._ema),
        ):
            state.tensors |= as_part(arrays, f"{self.name}/{part}/")

    def restore(self, state: State) -> None:
        """Restore everything but the games under way, which must wait until their opponents exist."""
        saved = state.learners[self.name]
        if saved["spaces"] != self.spec.spaces:
            raise InputError(
                f"{self.name} was trained with other features or actions than {self._initial.spec} has now; "
                "start a new season with --from this one"
            )
        for name in _COUNTERS:
            setattr(self, name, saved[name])
        self._payoffs.set_row(self.name, saved["payoffs"])
        self.evolution.restore(saved.get("lineages", {}))
        self._trainer.network.load_weights(state.part(f"{self.name}/weights/"))
        self._trainer.restore(state.part(f"{self.name}/optimiser/"))
        self._ema = state.part(f"{self.name}/average/")

    def _with(self, weights: Mapping[str, Array], info: Mapping[str, Any] = {}) -> Checkpoint:
        return Checkpoint(self._initial.architecture, weights, self._goal, info, self._initial.spec)

    def _update_ema(self) -> None:
        if self._ema:
            kept, weights = self._ppo.average, self._trainer.network.weights()
            self._ema = {
                name: np.array(now + kept * (self._ema[name] - now) if now.dtype.kind == "f" else now)
                for name, now in weights.items()
            }

    def _start_afresh(self) -> None:
        weights = dict(self._initial.weights)
        if self._initial.architecture.built_in:
            weights["policy.bias"] = np.maximum(weights["policy.bias"], np.float32(_NEW_ACTION_LOGIT))
        self._trainer.network.load_weights(weights)
        self._trainer.restore({})
        self._ema = weights if self._ppo.average else {}
        self._payoffs.set_row(self.name, {})


def saved_initial(state: State, name: str) -> Checkpoint:
    return Checkpoint.from_bytes(state.tensors[f"{name}/initial"].tobytes(), name)
