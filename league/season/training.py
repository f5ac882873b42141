"""A season's rounds. In each, every learner trains, the state is saved, and new snapshots are rated."""

import json
import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace

import numpy as np

from ...agents.checkpoint import Checkpoint
from ...agents.networks.devices import torch_threads
from ...agents.player import Player
from ...agents.scripts import Script
from ...bridge.errors import EngineError
from ...envs.views import VIEW_KEYS
from ...evaluation.game_log import GameLog
from ...evaluation.matches.executor import Executor
from ...evaluation.migrations import declared_versions
from ..compute.backends import Compute
from ..files.folder import Round, SeasonFolder
from ..matchmaking.evolution import VARIED
from ..matchmaking.matchmaker import ask_chances, draw_lineup
from ..matchmaking.snapshots import snapshot_due
from ..recipes.recipe import Recipe
from .evaluator import Evaluator
from .learner import Learner, saved_initial, seed_of
from .metrics import MetricsLog, Tally
from .population import Population
from .state import State
from .status import Budget, Observer, Share, Status
from .warm_start import cloned, untrained

_NO_RULES = {"engine", "maps", "max_ticks", "randomisation", "shaping", *VIEW_KEYS}


class Training:
    def __init__(
        self,
        folder: SeasonFolder,
        recipe: Recipe,
        state: State,
        log: GameLog,
        executor: Executor,
        compute: Compute,
        observer: Observer,
    ) -> None:
        self._folder, self._recipe, self._state, self._observer = folder, recipe, state, observer
        self._executor, self._compute = executor, compute
        self._population = population = Population(folder, recipe, state, observer.note)
        self._roster, self._learners = population.roster, population.learners
        self._payoffs = population.payoffs
        self._budget = Budget(recipe, state.seconds, state.steps)
        self._evaluator = Evaluator(recipe, log, executor, population.player, self._tell)
        notes = {"recipe": json.dumps(state.record["recipe"], indent=2)}
        notes |= {"teacher": json.dumps(state.record["teacher"])} if state.record["teacher"] else {}
        self._metrics = MetricsLog(folder, list(recipe.learners), notes, observer.round_logged)

    def run(self, before_round: Callable[[], None], last_round: float = math.inf) -> None:
        """Play until the budget is used up, or else stop after `last_round` as if interrupted."""
        state = self._state
        with ExitStack() as stack, torch_threads(self._recipe.threads):
            if not state.finished(self._recipe):
                (self._resume if state.learners else self._begin)(stack)
            self._settle()
            while not state.finished(self._recipe):
                if state.round >= last_round:
                    return
                before_round()
                self._round()
                self._settle()
        self._evaluator.play_off(self._population.panel, self._population.snapshots, state.round)

    def _begin(self, stack: ExitStack) -> None:
        recipe, inits = self._recipe, self._roster.inits
        clones: dict[str, tuple[Checkpoint, dict[str, float]]] = {}
        for name in recipe.learners:
            own = recipe.of(name)
            start = initial = self._folder.checkpoint(inits[name]) if name in inits else untrained(own, name)
            teacher = self._population.teacher(own, start.spec)
            if teacher and name not in inits and own.cloning.steps:
                kind = own.model_dump_json(include={"spec", "network", "reward", "env", "cloning"})
                if kind not in clones:
                    clones[kind] = self._clone(own, start, teacher)
                initial, metrics = clones[kind]
                self._state.rounds.append(asdict(Round(0, name, 0, self._budget.seconds, metrics)))
            learner = self._enlist(stack, name, initial)
            if learner.role == "main":
                if initial is not start:
                    self._snapshot(learner, start)
                self._snapshot(learner)
        self._state.specs = self._population.specs()
        self._commit(ended=recipe.steps == 0)

    def _clone(self, own: Recipe, start: Checkpoint, teacher: Player) -> tuple[Checkpoint, dict[str, float]]:
        self._tell(f"cloning {teacher.name}")
        opponents = self._population.lineup(self._population.opponents).players
        clone, metrics = cloned(own, start, teacher, opponents, self._compute)
        self._observer.note(
            f"Cloned {teacher.name}: held-out accuracy {metrics['cloning/accuracy']:.1%}, "
            f"{metrics.get('cloning/decision_accuracy', 1):.1%} on decision steps."
        )
        return clone, metrics

    def _resume(self, stack: ExitStack) -> None:
        state, now = self._state, dict(self._executor.fingerprint())
        self._tell("resuming")
        for name in self._recipe.learners:
            self._enlist(stack, name, saved_initial(state, name)).restore(state)
        changed = ["engine"] * (declared_versions(state.fingerprint, now)["engine"] != now["engine"])
        changed += ["commander"] * (not set(state.specs) >= set(self._population.specs()))
        if changed:
            self._observer.note(f"The {' and the '.join(changed)} changed; the games under way start afresh.")
        for name, learner in self._learners.items():
            envs = [env | {"opponent": None} if changed else env for env in state.learners[name]["envs"]]
            opponents = {env["opponent"] for env in envs} - {None}
            learner.actors.restore(envs, self._population.lineup(opponents, learner.evolution))
        state.fingerprint, state.specs, state.ended = now, self._population.specs(), None

    def _enlist(self, stack: ExitStack, name: str, initial: Checkpoint) -> Learner:
        teacher = self._population.teacher(self._recipe.of(name), initial.spec)
        ancestors = {lineage: Script.parse(values) for lineage, values in self._roster.ancestors.items()}
        self._learners[name] = Learner(
            name, self._recipe, initial, teacher, self._payoffs, self._compute, ancestors
        )
        stack.callback(self._learners[name].actors.close)
        return self._learners[name]

    def _round(self) -> None:
        state, budget, league = self._state, self._budget, self._recipe.league
        state.round, state.tensors = state.round + 1, {}
        shares = budget.begin_round()
        budget.reserve = self._evaluator.closing_seconds(len(self._learners))
        # A season that is resumed with fewer steps than it has done only takes its last snapshots.
        learners = {} if budget.steps_left == 0 else self._learners
        jobs = [self._job(name, learner, shares[name]) for name, learner in learners.items()]
        state.rounds = list(map(asdict, self._compute.run_all(jobs)))
        ended = budget.progress >= 1
        due = [learner for learner in self._learners.values() if self._snapshot_due(learner, ended)]
        for learner in due:
            self._snapshot(learner)
            # The snapshot and the reset are saved in one write, so no reset ever stands without its snapshot.
            probability = {"main": 0, "main_exploiter": 1, "league_exploiter": league.league_exploiter_reset}
            if self._rng(learner, "reset").random() < probability[learner.role]:
                learner.reset()
        self._commit(ended)

    def _snapshot_due(self, learner: Learner, ended: bool) -> bool:
        steps, pool = learner.steps - learner.snapshot_steps, self._population.pool(learner.name)
        due = ended or snapshot_due(learner.role, steps, pool, self._payoffs, self._recipe.league)
        return steps > 0 and due

    def _job(self, name: str, learner: Learner, share: Share) -> Callable[[], Round]:
        """A learner's round. Its opponents are fixed beforehand, so it may run beside the others'."""
        league, budget, pool = self._recipe.league, self._budget, self._population.pool(learner.name)
        probabilities = ask_chances(learner.matchmaker, pool, self._payoffs)
        probabilities = draw_lineup(probabilities, pool, league.lineup, self._rng(learner, "lineup"))
        probabilities = learner.evolution.join(probabilities, league.evolving_share)
        lineup = replace(
            self._population.lineup(probabilities, learner.evolution), probabilities=probabilities
        )
        named = [*self._roster.opponents, *self._learners, *self._roster.ancestors, VARIED]

        def train() -> Round:
            tally, began = Tally(named, learner.spec.actions), budget.seconds
            learner.train(lineup, self._state.round, share, tally, lambda: self._tell(f"training {name}"))
            if tally.failures > max(tally.games, 4):
                raise EngineError(f"most training games fail: {tally.error}")
            metrics = tally.metrics() | {"speed/steps_per_second": share.steps / (budget.seconds - began)}
            return Round(self._state.round, name, learner.steps, budget.seconds, metrics, tally.actions())

        return train

    def _snapshot(self, learner: Learner, earlier: Checkpoint | None = None) -> None:
        state, name = self._state, f"{learner.name}-{learner.snapshots:03}"
        info = {
            "name": name,
            "learner": learner.name,
            "role": learner.role,
            "steps": learner.steps,
            "round": state.round,
            "engine": self._recipe.env.engine,
            "decision_ticks": self._recipe.env.decision_ticks,
            "rules": self._recipe.env.model_dump(exclude=_NO_RULES),
            "algorithm": self._recipe.of(learner.name).algorithm,
            "seed": self._recipe.seed,
            "code_version": state.record["code_version"],
            "teacher": state.record["teacher"] if learner.taught and not earlier else None,
        }
        # The table of all pairs grows with the square of the snapshots, and the default has no use for it.
        if any(self._recipe.of(each).matchmaker != "prioritised" for each in self._recipe.learners):
            info["payoffs"] = row = self._payoffs.row(learner.name)
            self._payoffs.set_row(name, row)
        checkpoint = learner.checkpoint(info)
        state.keep_file(f"/{name}", replace(checkpoint, weights=(earlier or checkpoint).weights).to_bytes())
        state.snapshots[name] = learner.name
        learner.snapshots, learner.snapshot_steps = learner.snapshots + 1, learner.steps

    def _commit(self, ended: bool) -> None:
        state = self._state
        state.seconds, state.steps = self._budget.seconds, self._budget.steps
        state.ended = [self._recipe.minutes, self._recipe.steps] if ended else None
        for learner in self._learners.values():
            learner.save(state)
        state.save(self._folder)
        self._observer.round_saved(self._status("saved"))

    def _settle(self) -> None:
        """Bring the game log and the metrics up to date with the saved state. Doing so twice is harmless."""
        state, before = self._state, self._evaluator.board
        self._evaluator.evaluate(self._population.panel, self._population.snapshots, state.round)
        board = self._evaluator.board
        if board is not before:
            self._observer.leaderboard(board)
        ratings = {player.name: player for player in board}
        for entry in (Round(**values) for values in state.rounds):
            for name in sorted(state.part("/")):
                if state.snapshots[name] == entry.learner and name in ratings:
                    entry.metrics.update({"rating/mu": ratings[name].mu, "rating/sigma": ratings[name].sigma})
            self._metrics.add(entry)

    def _rng(self, learner: Learner, purpose: str) -> np.random.Generator:
        return np.random.default_rng((*seed_of(self._recipe, learner.name, purpose), self._state.round))

    def _tell(self, doing: str) -> None:
        self._observer.progress(self._status(doing))

    def _status(self, doing: str) -> Status:
        main, payoffs = self._recipe.first_main, self._payoffs
        met = [name for name in self._roster.opponents if payoffs.last_met(main, [name])[0]]
        scores = dict(zip(met, payoffs.scores(main, met).tolist(), strict=True))
        return self._budget.status(doing, self._state.round, scores)
