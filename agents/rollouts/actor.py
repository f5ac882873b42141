"""An actor plays some of a learner's envs, and keeps their games going from one rollout to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np

from ...bridge.arrays import Array
from ...envs.arena import Arena, Fixture, by_seat
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.goals import Goal
from ...envs.policy import Observations, Policy, sample
from ...envs.results import Outcome
from ...envs.v0.actions import ACTIONS
from ..networks.inference import NetworkPolicy
from .references import References
from .rollout import SELF, Opponent, Rollout, RolloutRequest, TrainingGame


@dataclass(frozen=True)
class ActorConfig:
    """What all of one learner's games share."""

    config: EnvConfig
    seed: tuple[int, ...]
    goals: tuple[Goal, ...] = (Goal(),)
    """Each of the learner's seats draws one."""
    entities: bool = False
    """The learner reads them."""
    timeouts_are_draws: bool = False
    handicaps: tuple[int, ...] = (0,)
    """The learner draws one in each game against a script."""


class Interrupted(Exception):
    """The actor was told to stop in mid-rollout."""


def between_games(numbers: Sequence[int]) -> list[dict[str, Any]]:
    """The state of envs that have begun that many games each, and have none under way."""
    return [{"number": number, "opponent": None} for number in numbers]


class _Live:
    """Holds the seats of an opponent that is still learning."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self.goal = policy, getattr(policy, "goal", None)

    def act(self, batch: Observations) -> Any:
        return self.policy.act(batch)


class Actor:
    """An env's games follow from the seed, its number and their count, however envs are shared out."""

    def __init__(self, setup: ActorConfig, envs: range, workers: int = 1, stop: Event | None = None) -> None:
        self._setup, self._envs, self._stop = setup, envs, stop or Event()
        self.env = BatchEnv(setup.config, len(envs), workers)
        self._arena, self._references = Arena(self.env), References(2 * len(envs))
        self._live: dict[str, _Live] = {}
        self._weights = setup.config.shaping.weights() * setup.config.shaping.discount
        self.numbers = [0] * len(envs)
        """How many games each env has begun."""
        self._opponents = [SELF] * len(envs)
        self._seats = [0] * len(envs)
        self._learning = np.zeros((len(envs), 2), np.bool_)
        longest = setup.config.max_ticks // setup.config.decision_ticks + 1
        self._history = np.zeros((len(envs), longest, 2), np.uint8)
        self._ages = np.zeros(len(envs), np.int64)

    def collect(self, request: RolloutRequest) -> Rollout:
        env, arena, slots = self.env, self._arena, np.arange(self.env.slots)
        env.shaping_scale = request.shaping_scale
        for opponent in request.opponents:
            if opponent.name in self._live and opponent.policy is not None:
                self._live[opponent.name].policy = opponent.policy
        buffer = _Buffer(env, request, self._setup.entities)
        games: list[tuple[int, TrainingGame]] = []
        idle: list[int] = np.flatnonzero(~env.running).tolist()
        for step in range(request.steps):
            if self._stop.is_set():
                raise Interrupted
            for slot in idle:
                self.numbers[slot] += 1
                self._start(slot, request)
            rows = np.flatnonzero(self._learning)
            batch = arena.observations(rows)
            advice = self._references.advise(request.references, batch, rows)
            actions, chances = _choose(request.policy, request.noise, batch, advice)
            buffer.add(step, rows, batch, actions, chances, advice)
            arena.actions.put(rows, actions)
            idle = arena.step()
            self._history[slots, self._ages] = arena.actions
            self._ages += 1
            buffer.reward[rows, step] = env.reward.take(rows)
            games += [(slot, self._finish(slot, step, buffer)) for slot in idle]
        for row in np.flatnonzero(self._learning & env.running[:, None]).tolist():
            buffer.truncate(row, request.steps - 1)
        games.sort(key=lambda game: game[0])
        return buffer.rollout(self._envs.start, tuple(game for _, game in games))

    def state(self) -> list[dict[str, Any]]:
        """JSON values for each env. A game under way is kept as its actions, which works on either engine."""
        return [
            {
                "number": self.numbers[slot],
                "opponent": self._opponents[slot] if running else None,
                "actions": self._history[slot, : self._ages[slot] * running].tobytes().hex(),
                "memory": self._arena.memory[2 * slot : 2 * slot + 2].tolist(),
                "guides": self._references.memory[2 * slot : 2 * slot + 2].tolist(),
            }
            for slot, running in enumerate(self.env.running.tolist())
        ]

    def restore(self, states: Sequence[Mapping[str, Any]], opponents: Mapping[str, Opponent]) -> None:
        """Replay the games of `state()` up to where they were. One whose opponent is gone is dropped."""
        self.numbers = [state["number"] for state in states]
        resumed = [slot for slot, state in enumerate(states) if state["opponent"] in opponents]
        for slot in resumed:
            actions = np.frombuffer(bytes.fromhex(states[slot]["actions"]), np.uint8).reshape(-1, 2)
            self._history[slot, : len(actions)], self._ages[slot] = actions, len(actions)
        ages, slots = self._ages.copy(), np.arange(self.env.slots)
        for remaining in range(ages.max(), 0, -1):  # the oldest start first, so that all arrive together
            if self._stop.is_set():
                raise Interrupted
            for slot in np.flatnonzero(ages == remaining).tolist():
                self._start(slot, opponents[states[slot]["opponent"]])
            self.env.step(self._history[slots, np.maximum(ages - remaining, 0)])
        self._ages = ages
        for slot in resumed:
            memory = np.array(states[slot]["memory"])[:, : self._arena.memory.shape[1]]
            self._arena.memory[2 * slot : 2 * slot + 2, : memory.shape[1]] = memory
            self._references.restore(2 * slot, np.array(states[slot]["guides"]))

    def _start(self, slot: int, choice: RolloutRequest | Opponent) -> None:
        setup = self._setup
        rng = np.random.default_rng((*setup.seed, self._envs[slot], self.numbers[slot]))
        game, luck = setup.config.draw_game(rng), rng.random()
        seat, *goals = rng.integers((2, len(setup.goals), len(setup.goals))).tolist()
        if isinstance(choice, RolloutRequest):
            totals = np.cumsum(choice.chances)
            choice = choice.opponents[np.searchsorted(totals, luck * totals[-1], side="right")]
        policy = choice.policy
        if choice.live and policy is not None:
            policy = self._live.setdefault(choice.name, _Live(policy))
        own, other = by_seat(seat, *game.seats)
        if choice.scripted:
            own = replace(own, handicap=setup.handicaps[rng.integers(len(setup.handicaps))])
        game = replace(game, seats=by_seat(seat, own, replace(other, stock_bot=choice.stock_bot)))
        aims = (setup.goals[goals[0]], setup.goals[goals[1]] if choice.name == SELF else None)
        self._arena.start(slot, Fixture(game, by_seat(seat, None, policy), by_seat(seat, *aims)))
        self._learning[slot] = by_seat(seat, True, choice.name == SELF)
        self._references.memory[2 * slot : 2 * slot + 2] = 0
        self._opponents[slot], self._seats[slot], self._ages[slot] = choice.name, seat, 0

    def _finish(self, slot: int, step: int, buffer: "_Buffer") -> TrainingGame:
        env, result, own = self.env, self.env.result(slot), self._seats[slot]
        drawn = self._setup.timeouts_are_draws and result.outcomes[own] is Outcome.TIMEOUT
        for seat in np.flatnonzero(self._learning[slot]).tolist():
            row = 2 * slot + seat
            if drawn and not env.config.shaping.keep_at_end:  # as at any real end, Φ falls to 0
                buffer.reward[row, step] -= env.shaping_scale * (env.potentials[slot, seat] @ self._weights)
            if drawn or env.terminated[slot]:
                buffer.terminated[row, step] = True
            else:
                buffer.truncate(row, step)
        components = tuple(env.potentials[slot, own].tolist())
        return TrainingGame(
            self._opponents[slot], result.outcomes[own], result.ticks, components, result.error
        )


def _choose(
    policy: NetworkPolicy | None, noise: float, batch: Observations, advice: Array
) -> tuple[Array, Array]:
    if policy is not None:
        return policy.decide(batch)
    legal = batch.action_mask
    chances = (1 - noise) * advice[:, 0] + noise * legal / legal.sum(axis=1, keepdims=True)
    return sample(chances, batch.random[:, -1]), chances


class _Buffer:
    """Holds a rollout as [row, step] while it is played."""

    def __init__(self, env: BatchEnv, request: RolloutRequest, entities: bool) -> None:
        self._env, shape = env, (2 * env.slots, request.steps)
        self._entity_rows = env.entities.shape[2] * entities
        self._arrays: dict[str, Array] = {
            "observation": np.empty((*shape, env.observation.shape[2]), np.float32),
            "entities": np.empty((*shape, self._entity_rows, env.entities.shape[3]), np.float32),
            "action_mask": np.empty((*shape, ACTIONS), np.bool_),
            "action": np.empty(shape, np.int64),
            "probability": np.empty(shape, np.float32),
            "advice": np.empty((*shape, len(request.references), ACTIONS), np.float32),
        }
        self.reward = np.empty(shape, np.float32)
        self._used, self.terminated, self._truncated = np.zeros((3, *shape), np.bool_)
        self._finals: dict[tuple[int, int], tuple[Array, Array]] = {}

    def add(
        self, step: int, rows: Array, batch: Observations, actions: Array, chances: Array, advice: Array
    ) -> None:
        entities = batch.entities if self._entity_rows else 0
        chosen = chances[np.arange(len(rows)), actions]
        values = (batch.observation, entities, batch.action_mask, actions, chosen, advice)
        for array, value in zip(self._arrays.values(), values, strict=True):
            array[rows, step] = value
        self._used[rows, step] = True

    def truncate(self, row: int, step: int) -> None:
        """End a trajectory with what its seat sees now, before the slot is given a new game."""
        seat = divmod(row, 2)
        self._truncated[row, step] = True
        self._finals[row, step] = (
            self._env.observation[seat].copy(),
            self._env.entities[seat][: self._entity_rows].copy(),
        )

    def rollout(self, first_env: int, games: tuple[TrainingGame, ...]) -> Rollout:
        used, finals = self._used, [self._finals[key] for key in sorted(self._finals)]
        final_observation, final_entities = (
            np.array([final[part] for final in finals], np.float32).reshape(len(finals), *like.shape[2:])
            for part, like in enumerate((self._arrays["observation"], self._arrays["entities"]))
        )
        return Rollout(
            **{name: array[used] for name, array in self._arrays.items()},
            reward=self.reward[used],
            terminated=self.terminated[used],
            truncated=self._truncated[used],
            env=first_env + np.nonzero(used)[0] // 2,
            final_observation=final_observation,
            final_entities=final_entities,
            games=games,
        )
