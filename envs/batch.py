"""The batched env: many games stepped at once, in preallocated arrays."""

import hashlib
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..bridge.engine import Divisible, Engine, Game
from ..bridge.errors import InputError
from ..bridge.kernels import Array, source_hash
from ..bridge.threads import Threads
from . import turn
from .actions import ACTION_NAMES, ACTIONS
from .config import EnvConfig
from .features import ENTITY_FEATURES, ENTITY_RECORD, FEATURE_NAMES, FEATURE_RECORD, FEATURES, MAX_ENTITIES
from .geography import GEOGRAPHY, survey_map
from .goals import Goal
from .measures import measures
from .policy import RANDOM_NUMBERS
from .results import GameResult, Outcome
from .rewards import COMPONENTS, POTENTIALS, shaping_reward

Goals = tuple[Goal | None, Goal | None]


def commander_version() -> str:
    """A hash of the code between the engine and a Policy: commander, masks and observations."""
    return source_hash(Path(turn.__file__))


class BatchEnv:
    """Plays one game in each of `slots`, on `workers` threads.

    Nothing resets by itself: a finished game's last observation stays in place, and its slot is skipped,
    until `start` is called for it. Arrays are indexed [slot] or [slot, seat], and are overwritten in place.
    """

    def __init__(self, config: EnvConfig, slots: int, workers: int = 1, engine: Engine | None = None) -> None:
        if slots < 1 or workers < 1:
            raise InputError(f"an env needs at least one slot and one worker, not {slots} and {workers}")
        self.config, self.slots = config, slots
        self.engine = config.open_engine(slots, workers) if engine is None else engine
        self.observation = np.zeros((slots, 2, FEATURES), np.float32)
        self.action_mask = np.zeros((slots, 2, ACTIONS), np.bool_)
        self.entities = np.zeros((slots, 2, MAX_ENTITIES * config.entities, len(ENTITY_FEATURES)), np.float32)
        self.random = np.zeros((slots, 2, RANDOM_NUMBERS), np.float32)
        self.potentials = np.zeros((slots, 2, len(COMPONENTS)), np.float32)
        """Unweighted, in the order of COMPONENTS."""
        self.reward = np.zeros((slots, 2), np.float32)
        self.shaping_scale = 1.0
        """Multiplies the shaping reward; lower it to anneal."""
        self.running = np.zeros(slots, np.bool_)
        self.terminated = np.zeros(slots, np.bool_)
        self.truncated = np.zeros(slots, np.bool_)
        """The time limit was reached, or the game failed."""
        self._games: dict[int, Game] = {}
        self._errors: dict[int, str] = {}
        self._players = np.zeros((slots, 2), turn.PLAYER)
        self._geographies = np.zeros((slots, 2), GEOGRAPHY)
        self._weights = config.shaping.weights()
        self._divisible = self.engine if workers > 1 and isinstance(self.engine, Divisible) else None
        self._threads = Threads(workers if self._divisible else 1)
        frames = self.engine.frames
        self._lost, self._ticks = frames["lost"], frames["tick"][:, 0]
        self._inputs = (self._players, self._geographies, frames)
        self._outputs: tuple[Any, ...] = (
            config.max_ticks,
            self.observation.view(FEATURE_RECORD)[..., 0],
            self.observation,
            self.action_mask,
            self.random,
            self.potentials.view(POTENTIALS)[..., 0],
            self.entities.view(ENTITY_RECORD)[..., 0],
        )

    def fingerprint(self) -> dict[str, str]:
        """Two envs with the same fingerprint take the same actions, show the same features and play alike."""
        spaces = " ".join((*ACTION_NAMES, *FEATURE_NAMES, *ENTITY_FEATURES))
        return {
            "config": self.config.digest(),
            "spaces": hashlib.sha256(spaces.encode()).hexdigest()[:16],
            "commander": commander_version(),
            "engine": self.engine.build,
        }

    def start(self, slot: int, game: Game, goals: Goals = (None, None)) -> None:
        """Begin a game, in place of whatever the slot held, and write its first observations."""
        _bytes(self._geographies[slot])[:] = _bytes(survey_map(self.engine.load_map(game.map)))
        self.engine.start(slot, game)
        players = self._players[slot]
        _bytes(players).reshape(2, -1)[:] = _bytes(turn.NEW_PLAYER.reshape(1))
        players["seed"] = (2 * game.seed, 2 * game.seed + 1)
        players["stock_bot"] = [seat.stock_bot is not None for seat in game.seats]
        for seat, goal in enumerate(goals):
            if goal is not None:
                players["goal"][seat] = goal.targets()
        self._games[slot] = game
        self._errors.pop(slot, None)
        self.running[slot], self.terminated[slot], self.truncated[slot] = True, False, False
        turn.observe(slot, slot + 1, self.running, *self._inputs, *self._outputs)

    def step(self, actions: ArrayLike) -> list[int]:
        """Play one action per [slot, seat] in every running game. Returns the slots whose game has now ended.

        A masked action does nothing and is counted. A stock bot's seat ignores its action.
        """
        active, chosen = self.running, self._checked(actions)
        before = self.potentials @ self._weights if self._weights.any() else None
        failures = self._advance(chosen)
        self.reward[:] = 0

        ended = active & (self._lost[:, 0] | self._lost[:, 1])
        out_of_time = active & ~ended & (self._ticks > self.config.max_ticks - self.config.decision_ticks)
        if before is not None:
            shaping, after = self.config.shaping, self.potentials @ self._weights
            gain = shaping_reward(before, after, ended & (not shaping.keep_at_end), shaping.discount)
            self.reward += self.shaping_scale * gain * active[:, None]
        finished = np.flatnonzero(ended | out_of_time)
        if len(finished):
            lost = self._lost[ended].astype(np.float32)
            self.reward[ended] += lost[:, ::-1] - lost
            self.terminated |= ended
            self.truncated |= out_of_time
            self.running[finished] = False
        return sorted([*finished.tolist(), *failures])

    def result(self, slot: int) -> GameResult:
        """The result of the game that has ended in a slot."""
        if self.running[slot] or slot not in self._games:
            raise InputError(f"no game has ended in slot {slot}")
        players, frames, lost = self._players[slot], self.engine.frames[slot], self._lost[slot]
        if slot in self._errors:
            outcome = Outcome.FAILED
        elif not self.terminated[slot]:
            outcome = Outcome.TIMEOUT
        else:
            outcome = Outcome.DRAW if lost.all() else Outcome.LOSS if lost[0] else Outcome.WIN
        tallies = players["tally"]
        first, second = (
            measures(tallies[seat], frames[seat], int(player["survey"]["assets"]), player["goal"].any())
            for seat, player in enumerate(players)
        )
        actions = tallies["actions"].tolist()
        return GameResult(
            engine=self.config.engine,
            game=self._games[slot],
            outcomes=(outcome, outcome.opposite()),
            ticks=int(self._ticks[slot]),
            digest=hashlib.sha256(tallies["digest"].astype("<u8").tobytes()).hexdigest()[:16],
            measures=(first, second),
            actions=(tuple(actions[0]), tuple(actions[1])),
            error=self._errors.get(slot),
        )

    def close(self) -> None:
        self._threads.close()
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _advance(self, actions: Array) -> dict[int, str]:
        """Orders in, ticks played and observations out. Returns the failed slots, with their causes."""
        active, divisible = self.running, self._divisible
        ordering = (active, *self._inputs, actions, self.action_mask, self.engine.orders)
        observing: tuple[Any, ...] = (active, *self._inputs, *self._outputs)
        if divisible:
            # A thread takes its games through all three parts, so that threads meet only once a step.
            def advance(first: int, last: int) -> None:
                turn.give_orders(first, last, *ordering)
                divisible.step_slots(first, last, active)
                turn.observe(first, last, *observing)

            # Slots fill from the front, and an empty tail would leave one thread with most of the games.
            self._threads.run(advance, int(np.flatnonzero(active).max(initial=0)) + 1)
            return {}
        turn.give_orders(0, self.slots, *ordering)
        failures = self.engine.step(active)
        for slot, cause in failures.items():
            self._errors[slot], self.truncated[slot], active[slot] = cause, True, False
        turn.observe(0, self.slots, *observing)
        return failures

    def _checked(self, actions: ArrayLike) -> Array:
        chosen = np.asarray(actions)
        if chosen.shape != (self.slots, 2) or chosen.dtype.kind not in "iu":
            raise InputError(
                f"actions must be integers of shape ({self.slots}, 2), not {chosen.dtype} {chosen.shape}"
            )
        if chosen.min() < 0 or chosen.max() >= ACTIONS:
            wrong = chosen[(chosen < 0) | (chosen >= ACTIONS)][0]
            raise InputError(
                f"action {wrong} is outside the action space, which runs from 0 to {ACTIONS - 1}"
            )
        return np.ascontiguousarray(chosen, np.int64)


def _bytes(records: Array) -> Array:
    """numpy copies records field by field, which is a hundred times slower than copying their bytes."""
    return records.view(np.uint8)
