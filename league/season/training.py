"""A season's rounds. In each, every learner trains, the state is saved, and new snapshots are rated."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace

import numpy as np

from ...agents.algorithms.batches import torch_threads
from ...agents.checkpoint import Checkpoint
from ...agents.rollouts.rollout import SELF, Opponent
from ...bridge.errors import EngineError, InputError
from ...evaluation.game_log import GameLog
from ...evaluation.matches.executor import Executor
from ...evaluation.migrations import declared_versions
from ..compute import Compute
from ..folder import Round, SeasonFolder
from ..matchmaking.prioritised import Field, lineup, mixture, snapshot_due
from ..recipe import Recipe
from .evaluator import Evaluator
from .learner import Learner, saved_initial, seed_of
from .metrics import MetricsLog, Tally
from .roster import PlayerCache, Roster, is_scripted
from .state import State
from .status import Budget, Observer, Share, Status
from .warm_start import cloned, untrained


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
        self._roster, self._players = Roster(**state.record["roster"]), PlayerCache(folder)
        self._budget = Budget(recipe, state.seconds, state.steps)
        self._evaluator = Evaluator(recipe, log, executor, self._players, self._tell)
        self._learners: dict[str, Learner] = {}
        self._absent = self._unreadable()
        notes = {"recipe": json.dumps(state.record["recipe"], indent=2)}
        notes |= {"teacher": json.dumps(state.record["teacher"])} if state.record["teacher"] else {}
        self._metrics = MetricsLog(folder, list(recipe.learners), notes)

    def run(self) -> None:
        state = self._state
        with ExitStack() as stack, torch_threads(self._recipe.threads):
            if not state.finished(self._recipe):
                (self._resume if state.learners else self._begin)(stack)
            self._settle()
            while not state.finished(self._recipe):
                self._round()
                self._settle()
        self._evaluator.play_off(self._panel(), self._snapshots(), state.round)

    def _begin(self, stack: ExitStack) -> None:
        recipe, roster, state = self._recipe, self._roster, self._state
        fresh = [name for name in recipe.learners if name not in roster.inits]
        starts = {name: self._folder.checkpoint(source) for name, source in roster.inits.items()}
        starts |= {name: untrained(recipe, name) for name in fresh}
        if fresh and recipe.cloning.steps:
            self._tell(f"cloning {roster.teacher}")
            teacher, opponents = self._players.player(roster.teacher).policy, roster.opponents
            assert teacher is not None
            rivals = [self._players.opponent(name) for name in opponents if name not in self._absent]
            clone, metrics = cloned(recipe, starts[fresh[0]], teacher, rivals, self._compute.actors)
            state.rounds = [asdict(Round(0, name, 0, self._budget.seconds, metrics)) for name in fresh]
            self._observer.note(
                f"Cloned {roster.teacher}: held-out accuracy {metrics['cloning/accuracy']:.1%}, "
                f"{metrics.get('cloning/decision_accuracy', 1):.1%} on decision steps."
            )
        for name, settings in recipe.learners.items():
            warmed = name in fresh and recipe.cloning.steps > 0
            learner = self._enlist(stack, name, clone if warmed else starts[name])
            if settings.role == "main":
                if warmed:
                    self._snapshot(learner, starts[name])
                self._snapshot(learner)
        self._commit(ended=recipe.steps == 0)

    def _resume(self, stack: ExitStack) -> None:
        state, now = self._state, dict(self._executor.fingerprint())
        then = declared_versions(state.fingerprint, now)
        if now["spaces"] != then["spaces"]:
            raise InputError(
                f"{self._folder.path} was trained with other features or actions than this release has; "
                f"start a new season with --from {self._folder.path}"
            )
        changed = [part for part in ("engine", "commander") if now[part] != then[part]]
        if changed:
            self._observer.note(f"The {' and the '.join(changed)} changed; the games under way start afresh.")
        self._tell("resuming")
        for name in self._recipe.learners:
            self._enlist(stack, name, saved_initial(state, name)).restore(state)
        for name, learner in self._learners.items():
            envs = state.learners[name]["envs"]
            wanted = set() if changed else {env["opponent"] for env in envs} - {None, *self._absent}
            learner.actors.restore(envs, {each: self._opponent(each) for each in wanted})
        state.fingerprint, state.ended = now, None

    def _enlist(self, stack: ExitStack, name: str, initial: Checkpoint) -> Learner:
        recipe = self._recipe
        teacher = self._players.player(self._roster.teacher).policy if recipe.ppo.kl_to_teacher else None
        self._learners[name] = Learner(name, recipe, initial, teacher, self._compute)
        stack.callback(self._learners[name].actors.close)
        return self._learners[name]

    def _round(self) -> None:
        state, budget, league = self._state, self._budget, self._recipe.league
        state.round, state.tensors = state.round + 1, {}
        shares = budget.begin_round()
        budget.reserve = self._evaluator.closing_seconds(len(self._learners))
        jobs = [self._job(name, learner, shares[name]) for name, learner in self._learners.items()]
        state.rounds = list(map(asdict, self._compute.run_all(jobs)))
        ended = budget.progress >= 1
        due = [
            learner
            for learner in self._learners.values()
            if (steps := learner.steps - learner.snapshot_steps)
            and (ended or snapshot_due(learner.role, steps, self._field(learner), learner.payoffs, league))
        ]
        for learner in due:
            self._snapshot(learner)
            # The snapshot and the reset are saved in one write, so no reset ever stands without its snapshot.
            chance = {"main": 0, "main_exploiter": 1, "league_exploiter": league.league_exploiter_reset}
            if self._rng(learner, "reset").random() < chance[learner.role]:
                learner.reset()
        self._commit(ended)

    def _job(self, name: str, learner: Learner, share: Share) -> Callable[[], Round]:
        """A learner's round. Its opponents are fixed beforehand, so it may run beside the others'."""
        league, budget, field = self._recipe.league, self._budget, self._field(learner)
        chances = mixture(learner.role, field, learner.payoffs, league)
        chances = lineup(chances, field, league.lineup, self._rng(learner, "lineup"))
        opponents = [(self._opponent(each), chance) for each, chance in chances.items()]

        def train() -> Round:
            tally, began = Tally([*self._roster.opponents, *self._learners]), budget.seconds
            learner.train(opponents, self._state.round, share, tally, lambda: self._tell(f"training {name}"))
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
            "seed": self._recipe.seed,
            "code_version": state.record["code_version"],
            "teacher": None if earlier else state.record["teacher"],
        }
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
        self._evaluator.evaluate(self._panel(), self._snapshots(), state.round)
        board = self._evaluator.board
        if board is not before:
            self._observer.leaderboard(board)
        ratings = {player.name: player for player in board}
        for entry in (Round(**values) for values in state.rounds):
            for name in sorted(state.part("/")):
                if state.snapshots[name] == entry.learner and name in ratings:
                    entry.metrics.update({"rating/mu": ratings[name].mu, "rating/sigma": ratings[name].sigma})
            self._metrics.add(entry)

    def _field(self, learner: Learner) -> Field:
        recipe, named = self._recipe, [name for name in self._roster.opponents if name not in self._absent]
        frozen = {name: "" for name in named if not is_scripted(name)}
        frozen |= {name: self._state.snapshots[name] for name in self._snapshots()}
        return Field(list(filter(is_scripted, named)), frozen, recipe.target(learner.name))

    def _opponent(self, name: str) -> Opponent:
        if name in self._learners:
            return Opponent(name, self._learners[name].checkpoint().policy(), live=True)
        return Opponent(SELF) if name == SELF else self._players.opponent(name)

    def _snapshots(self) -> list[str]:
        return [name for name in self._state.snapshots if name not in self._absent]

    def _panel(self) -> list[str]:
        return [name for name in self._roster.panel if name not in self._absent]

    def _unreadable(self) -> set[str]:
        """The checkpoints that are damaged or gone. The season goes on without them."""
        absent = set()
        for name in dict.fromkeys((*self._roster.opponents, *self._roster.panel, *self._state.snapshots)):
            try:
                if not is_scripted(name):
                    self._folder.checkpoint(name)
            except InputError as error:
                self._observer.note(f"Going on without {name}: {error}")
                absent.add(name)
        return absent

    def _rng(self, learner: Learner, purpose: str) -> np.random.Generator:
        return np.random.default_rng((*seed_of(self._recipe, learner.name, purpose), self._state.round))

    def _tell(self, doing: str) -> None:
        self._observer.progress(self._status(doing))

    def _status(self, doing: str) -> Status:
        names, main = (
            self._roster.opponents,
            next((e for e in self._learners.values() if e.role == "main"), None),
        )
        met = [name for name in names if main and main.payoffs.last_met([name])[0]]
        scores = dict(zip(met, main.payoffs.scores(met).tolist(), strict=True)) if main else {}
        return self._budget.status(doing, self._state.round, scores)
