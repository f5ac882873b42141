"""An actor plays some of a learner's envs, and keeps their games going from one rollout to the next."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from threading import Event
from typing import Any

import numpy as np

from ...bridge.arrays import Array
from ...bridge.calls import Call
from ...bridge.engine import Seat
from ...envs.arena import Arena, Fixture, by_seat
from ...envs.batch import BatchEnv
from ...envs.policy import Observations, Policy, sample
from ...envs.results import Outcome
from ...envs.spec import spec_of
from ..networks.inference import NetworkPolicy
from ..turns import has_turn, turn_of
from .buffer import Buffer
from .learners_turn import learners_turn
from .references import References
from .rollout import SELF, ActorConfig, Lineup, Rollout, RolloutRequest, TrainingGame

_Games = list[tuple[int, TrainingGame]]
"""The games that ended, each with its slot."""


class Interrupted(Exception):
    """The actor was told to stop in mid-rollout."""


def between_games(numbers: Sequence[int]) -> list[dict[str, Any]]:
    """The state of envs that have begun that many games each, and have none under way."""
    return [{"number": number, "opponent": None} for number in numbers]


class _Live:
    """Stands for an opponent that is still learning, so that its weights can change during a game."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        for name in ("goal", "spec", "memory_size"):
            setattr(self, name, getattr(policy, name))

    def act(self, batch: Observations) -> Any:
        return self.policy.act(batch)


class Actor:
    """An env's games depend only on the seed, the env's index and the game's number, not on its actor."""

    def __init__(self, setup: ActorConfig, envs: range, workers: int = 1, stop: Event | None = None) -> None:
        self._setup, self._envs, self._stop = setup, envs, stop or Event()
        self.env = BatchEnv(setup.config, len(envs), workers, spec=setup.spec, reward=setup.reward)
        self._arena, self._references = Arena(self.env), References(2 * len(envs))
        self._live: dict[str, _Live] = {}
        self.numbers = [0] * len(envs)
        """How many games each env has begun."""
        self.steps = 0
        """A count that rises whenever the actor plays or replays steps, and so shows that it is not stuck."""
        self._opponents = [SELF] * len(envs)
        self._seats = [0] * len(envs)
        self._learning = np.zeros((len(envs), 2), np.bool_)
        self._memory = np.zeros((2 * len(envs), 0), np.float32)
        self._longest = setup.config.max_ticks // setup.config.decision_ticks + 1
        self._history = np.zeros((len(envs), self._longest, 2), "<u2")
        self._luck = np.zeros((len(envs), self._longest * bool(setup.group)), np.float32)
        self._ages = np.zeros(len(envs), np.int64)

    def collect(self, request: RolloutRequest) -> Rollout:
        if self.plays_solo(request):
            rollout = self.share(request)()
            assert rollout is not None
            return rollout
        buffer = self._prepare(request)
        return self._wrap_up(buffer, self._play_together(request, buffer))

    def plays_solo(self, request: RolloutRequest) -> bool:
        """Whether all Policies are compiled, so that each env can play many steps in one kernel call.

        That gives the same rollout as stepping all envs together, and is faster.
        """
        setup, own = self._setup, [player.policy for player in request.references]
        if setup.config.engine != "sim" or setup.reward is not None or setup.entities:
            return False
        own += [request.policy] if request.policy else []
        met = [player.policy for player in request.lineup.players.values()]
        under_way = map(self._opponent, np.flatnonzero(self.env.running).tolist())
        met += [policy for policy in under_way if policy is not None]
        same_spec = all(spec_of(policy).identity == self.env.spec.identity for policy in own)
        return same_spec and all(map(has_turn, own + met))

    def share(self, request: RolloutRequest) -> Callable[[], Rollout | None]:
        """Begin a request that `plays_solo`. Any number of threads may then call the result at once.

        Each plays envs until none is left, and the one that ends the last env gets the rollout.
        """
        buffer, waiting, ended = self._prepare(request), iter(range(self.env.slots)), count(1)
        games: _Games = []

        def play() -> Rollout | None:
            turns: dict[Policy | None, Call] = {}
            for slot in waiting:
                games.extend(self._play_solo(request, buffer, slot, turns))
                if next(ended) == self.env.slots:
                    return self._wrap_up(buffer, games)
            return None

        return play

    def state(self) -> list[dict[str, Any]]:
        """JSON values for each env. A game under way is kept as its actions, which works on either engine."""
        return [
            {
                "number": self.numbers[slot],
                "opponent": self._opponents[slot] if running else None,
                "history": self._history[slot, : self._ages[slot] * running].tobytes().hex(),
                "memory": self._arena.memory[2 * slot : 2 * slot + 2].tolist(),
                "own_memory": self._memory[2 * slot : 2 * slot + 2].tolist(),
                "references": self._references.memory[2 * slot : 2 * slot + 2].tolist(),
            }
            for slot, running in enumerate(self.env.running.tolist())
        ]

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        """Replay the games of `state()` up to where they were. One whose opponent is gone is dropped."""
        self.numbers, self._arena = [state["number"] for state in states], Arena(self.env)
        self.env.running[:] = self._learning[:] = self._ages[:] = 0
        resumed = [slot for slot, state in enumerate(states) if state["opponent"] in (SELF, *lineup.players)]
        for slot in resumed:
            actions = np.frombuffer(bytes.fromhex(states[slot]["history"]), "<u2").reshape(-1, 2)
            self._history[slot, : len(actions)], self._ages[slot] = actions, len(actions)
        ages, slots = self._ages.copy(), np.arange(self.env.slots)
        for remaining in range(ages.max(), 0, -1):  # the oldest start first, so that all arrive together
            self._begin_step()
            for slot in np.flatnonzero(ages == remaining).tolist():
                self._start(slot, lineup, states[slot]["opponent"])
            self.env.step(self._history[slots, np.maximum(ages - remaining, 0)] * self.env.running[:, None])
        self._ages = ages
        widths = [len(states[slot]["own_memory"][0]) for slot in resumed]
        self._memory = np.zeros((2 * self.env.slots, max(widths, default=0)), np.float32)
        for slot in resumed:
            rows, state = slice(2 * slot, 2 * slot + 2), states[slot]
            memory = np.array(state["memory"])[:, : self._arena.memory.shape[1]]
            self._arena.memory[rows, : memory.shape[1]], self._memory[rows] = memory, state["own_memory"]
            self._references.restore(2 * slot, np.array(state["references"]))

    def _prepare(self, request: RolloutRequest) -> Buffer:
        env, steps = self.env, self._longest if self._setup.group else request.steps
        env.shaping_scale = request.shaping_scale
        for name in request.lineup.live & self._live.keys():
            self._live[name].policy = request.lineup.players[name].policy or self._live[name].policy
        if request.policy and request.policy.memory_size != self._memory.shape[1]:
            self._memory = np.zeros((2 * env.slots, request.policy.memory_size), np.float32)
        self._memory[~env.running.repeat(2)] = 0
        self._arena.make_room(player.policy for player in request.lineup.players.values())
        self._references.make_room(request.references)
        setup = self._setup
        return Buffer(env, steps, len(request.references), setup.entities, self._memory, setup.both_sides)

    def _wrap_up(self, buffer: Buffer, games: _Games) -> Rollout:
        for row in np.flatnonzero(self._learning).tolist():
            buffer.truncate(row, buffer.steps - 1)
        games.sort(key=lambda game: game[0])
        return buffer.rollout(self._envs.start, tuple(game for _, game in games))

    def _play_together(self, request: RolloutRequest, buffer: Buffer) -> _Games:
        """Step all games together, so that each Policy is asked once for all its seats."""
        env, arena, slots, whole = self.env, self._arena, np.arange(self.env.slots), bool(self._setup.group)
        games: _Games = []
        idle: list[int] = np.flatnonzero(~env.running).tolist()
        for step in range(buffer.steps):
            self._begin_step()
            for slot in () if whole and step else idle:
                self.numbers[slot] += 1
                self._start(slot, request.lineup)
            if not len(rows := np.flatnonzero(self._learning)):
                break
            batch = arena.observations(rows)
            references = self._references.probabilities(request.references, batch, rows, arena)
            actions, probabilities = self._choose(request, batch, rows, references)
            buffer.add(step, rows, batch, actions, probabilities, references)
            arena.actions.put(rows, actions)
            idle = arena.step()
            self._history[slots, self._ages] = arena.actions
            self._ages += 1
            buffer.reward[rows, step], buffer.game[:, step] = env.reward.take(rows), self.numbers
            games += [(slot, self._finish(slot, step, buffer, env.potential()[slot])) for slot in idle]
        return games

    def _play_solo(
        self, request: RolloutRequest, buffer: Buffer, slot: int, turns: dict[Policy | None, Call]
    ) -> _Games:
        """Play one env's part of a rollout. `turns` caches this thread's turns, with the learner's under
        None.
        """
        env, arena, step = self.env, self._arena, 0
        games: _Games = []
        if not turns:
            turns[None] = learners_turn(request, env, self._references, self._memory, self._luck, buffer)
        while step < buffer.steps and (env.running[slot] or not (step and self._setup.group)):
            self._begin_step()
            if not env.running[slot]:
                self.numbers[slot] += 1
                self._start(slot, request.lineup)
            if (opponent := self._opponent(slot)) not in turns:
                turns[opponent] = turn_of(opponent, env, arena.memory)
            seated = by_seat(self._seats[slot], turns[None], turns[opponent])
            stretch = arena.play_solo(slot, seated, range(step, buffer.steps))
            length, age = len(stretch.actions), self._ages[slot]
            self._history[slot, age : age + length], self._ages[slot] = stretch.actions, age + length
            played, step = slice(step, step + length), step + length
            buffer.reward[2 * slot : 2 * slot + 2, played] = stretch.rewards.T
            buffer.game[slot, played] = self.numbers[slot]
            if not env.running[slot]:
                games.append((slot, self._finish(slot, step - 1, buffer, stretch.potential)))
        return games

    def _opponent(self, slot: int) -> Policy | None:
        policy = self._arena.policy(2 * slot + 1 - self._seats[slot])
        return policy.policy if isinstance(policy, _Live) else policy

    def _begin_step(self) -> None:
        if self._stop.is_set():
            raise Interrupted
        self.steps += 1

    def _start(self, slot: int, lineup: Lineup, name: str | None = None) -> None:
        setup, env, number = self._setup, self._envs[slot], self.numbers[slot]
        rng = np.random.default_rng((*setup.seed, env // max(setup.group, 1), number))
        game, luck = setup.config.draw_game(rng), rng.random()
        seat, *goals = rng.integers((2, len(setup.goals), len(setup.goals))).tolist()
        if name is None:
            totals = np.cumsum(list(lineup.probabilities.values()))
            name = list(lineup.probabilities)[np.searchsorted(totals, luck * totals[-1], side="right")]
        own, other = by_seat(seat, *game.seats)
        policy = None
        if name == SELF:
            own = _handicapped(own, setup.self_play_handicaps, rng)
        else:
            opponent = lineup.players[name]
            policy, other = opponent.policy, replace(other, stock_bot=opponent.stock_bot)
            if not isinstance(policy, NetworkPolicy):
                own = _handicapped(own, lineup.handicaps.get(name, setup.handicaps), rng)
            elif name in lineup.live:
                policy = self._live.setdefault(name, _Live(policy))
        aims = (setup.goals[goals[0]], setup.goals[goals[1]] if name == SELF else None)
        game = replace(game, seats=by_seat(seat, own, other))
        self._arena.start(
            slot, Fixture(game, by_seat(seat, None, policy), by_seat(seat, *aims), by_seat(seat, None, name))
        )
        self._learning[slot] = by_seat(seat, True, name == SELF)
        self._references.memory[2 * slot : 2 * slot + 2] = self._memory[2 * slot : 2 * slot + 2] = 0
        self._opponents[slot], self._seats[slot], self._ages[slot] = name, seat, 0
        if setup.group:
            self._luck[slot] = np.random.default_rng((*setup.seed, env, number, 1)).random(self._longest)

    def _choose(
        self, request: RolloutRequest, batch: Observations, rows: Array, references: Array
    ) -> tuple[Array, Array]:
        if request.policy is None:
            legal, noise = batch.action_mask, request.noise
            probabilities = (1 - noise) * references[:, 0] + noise * legal / legal.sum(axis=1, keepdims=True)
            return sample(probabilities, batch.random[:, -1]), probabilities
        if (
            self._setup.group
        ):  # A group's games share a seed, so each env shifts the learner's random numbers.
            batch = replace(
                batch, random=(batch.random + self._luck[rows // 2, self._ages[rows // 2], None]) % 1
            )
        if not request.policy.memory_size:
            return request.policy.decide(batch)
        decided = request.policy.decide(batch := replace(batch, memory=self._memory[rows]))
        self._memory[rows] = batch.memory
        return decided

    def _finish(self, slot: int, step: int, buffer: Buffer, potential: Array) -> TrainingGame:
        env, result, own = self.env, self.env.result(slot), self._seats[slot]
        late, shaping = result.outcomes[own] is Outcome.TIMEOUT, env.config.shaping
        drawn = late and self._setup.timeouts_are_draws
        for seat in np.flatnonzero(self._learning[slot]).tolist():
            row = 2 * slot + seat
            buffer.reward[row, step] -= late * self._setup.timeout_cost
            if drawn and not shaping.keep_at_end:  # as at any real end, Φ falls to 0
                buffer.reward[row, step] -= env.shaping_scale * shaping.discount * potential[seat]
            if drawn or env.terminated[slot]:
                buffer.terminated[row, step] = True
            elif (
                result.error and self._setup.group
            ):  # A failed game has no return to compare with its group's.
                buffer.drop(row)
            else:
                buffer.truncate(row, step)
        self._learning[slot] = False
        components = tuple(env.potentials[slot, own].tolist())
        return TrainingGame(
            self._opponents[slot], result.outcomes[own], result.ticks, components, result.error
        )


def _handicapped(seat: Seat, percents: Sequence[int], rng: np.random.Generator) -> Seat:
    return replace(seat, handicap=percents[int(rng.integers(len(percents)))])
