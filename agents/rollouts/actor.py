"""An actor plays some of a learner's envs, and keeps their games going from one rollout to the next."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from threading import Event
from typing import Any

import numpy as np

from ...bridge.arrays import Array
from ...bridge.engine import Seat
from ...envs.arena import Arena, Fixture, by_seat
from ...envs.batch import BatchEnv
from ...envs.policy import memory_size
from ...envs.results import Outcome
from ...envs.spec import spec_of
from ..networks.inference import NetworkPolicy
from .buffer import Buffer
from .learners_turn import LearnersTurn
from .rollout import SELF, ActorConfig, Lineup, Rollout, RolloutRequest, TrainingGame
from .tape import Tape

LANES, _LANE_SLOTS = 4, 96
"""An actor's envs are cut into lanes: one for every 96 envs, and at most four.

While one lane is in Python, to start games or to ask a Policy, the others keep the cores busy. Lanes do not
depend on the machine, so neither do the batches that a torch network gets.
"""


class Interrupted(Exception):
    """The actor was told to stop in mid-rollout."""


def between_games(numbers: Sequence[int]) -> list[dict[str, Any]]:
    """The state of envs that have begun that many games each, and have none under way."""
    return [{"number": number, "opponent": None} for number in numbers]


class Actor:
    """An env's games depend only on the seed, the env's index and the game's number, not on its actor."""

    def __init__(self, setup: ActorConfig, envs: range, workers: int = 1, device: str = "cpu") -> None:
        """Large networks play on the torch `device`."""
        self._setup, self._envs, self._device, slots = setup, envs, device, len(envs)
        self.stop = Event()
        """Once it is set, the actor raises Interrupted."""
        self.env = BatchEnv(setup.config.unshaped(), slots, workers, spec=setup.spec, views=setup.views)
        self.env.admit(setup.spec)
        self._arena = Arena(self.env)
        self.numbers = [0] * slots
        """How many games each env has begun."""
        self.steps = 0
        """A count that rises whenever the actor plays or replays steps, and so shows that it is not stuck."""
        self._opponents, self._seats = [SELF] * slots, [0] * slots
        self._learning, self._games = np.zeros((slots, 2), np.bool_), np.zeros((slots, 2), np.int64)
        self._memories = [np.zeros((2 * slots, 0), np.float32)] * 2
        """The learner's, and then each reference's."""
        self._longest = setup.config.max_ticks // setup.config.decision_ticks + 1
        self._history = Tape({"action": self._arena.actions}, self._longest)
        self._luck = np.zeros((slots, self._longest * bool(setup.group)), np.float32)

    def collect(self, request: RolloutRequest) -> Rollout:
        rollout = self.share(request)()
        assert rollout is not None
        return rollout

    def share(self, request: RolloutRequest) -> Callable[[], Rollout | None]:
        """Begin a request. Up to LANES threads may then call the result, and the last gets the rollout."""
        request = request.on(self._device)
        turn, buffer = self._prepare(request)
        slots, games = np.arange(self.env.slots), list[tuple[int, TrainingGame]]()
        lanes = np.array_split(
            slots, min(-(-len(slots) // _LANE_SLOTS), LANES) if self.env.is_compiled else 1
        )
        waiting, ended = iter(lanes), count(1)

        def play() -> Rollout | None:
            for lane in waiting:
                games.extend(self._play(lane, request.lineup, turn, buffer))
                if next(ended) == len(lanes):
                    buffer.end(np.flatnonzero(self.env.running))
                    ordered = tuple(game for _, game in sorted(games, key=lambda game: game[0]))
                    return buffer.rollout(self._envs.start, ordered, request.shaping_scale)
            return None

        return play

    def state(self) -> list[dict[str, Any]]:
        """JSON values for each env. A game under way is kept as its actions, which works on either engine."""
        history, ages = self._history.arrays["action"], self._history.steps
        references = np.hstack(self._memories[1:])
        return [
            {
                "number": self.numbers[slot],
                "opponent": self._opponents[slot] if running else None,
                "history": history[slot, : ages[slot] * running].astype("<u2").tobytes().hex(),
                "memory": [
                    self._arena.memory(2 * slot + seat).tolist() * (not learns) * running
                    for seat, learns in enumerate(self._learning[slot])
                ],
                "own_memory": self._memories[0][2 * slot : 2 * slot + 2].tolist(),
                "references": references[2 * slot : 2 * slot + 2].tolist(),
            }
            for slot, running in enumerate(self.env.running.tolist())
        ]

    def restore(self, states: Sequence[Mapping[str, Any]], lineup: Lineup) -> None:
        """Replay the games of `state()` up to where they were. One whose opponent is gone is dropped."""
        self.numbers, slots = [state["number"] for state in states], np.arange(self.env.slots)
        lineup = lineup.on(self._device)
        history, ages = self._history.arrays["action"], np.zeros_like(self._history.steps)
        self.env.running[:] = False
        resumed = [slot for slot, state in enumerate(states) if state["opponent"] in (SELF, *lineup.players)]
        for slot in resumed:
            actions = np.frombuffer(bytes.fromhex(states[slot]["history"]), "<u2").reshape(-1, 2)
            history[slot, : len(actions)], ages[slot] = actions, len(actions)
        for remaining in range(ages.max(), 0, -1):  # the oldest start first, so that all arrive together
            self._begin_step()
            for slot in np.flatnonzero(ages == remaining).tolist():
                self._start(slot, lineup, states[slot]["opponent"])
            self.env.step(history[slots, np.maximum(ages - remaining, 0)] * self.env.running[:, None])
        self._history.steps[:], self._memories = ages, []
        for key in ("own_memory", "references"):
            width = max((len(states[slot][key][0]) for slot in resumed), default=0)
            self._memories.append(memory := np.zeros((2 * len(slots), width), np.float32))
            for slot in resumed:
                memory[2 * slot : 2 * slot + 2] = states[slot][key]
        for slot in resumed:
            for row, saved in enumerate(states[slot]["memory"], 2 * slot):
                self._arena.memory(row)[:] = saved[: len(self._arena.memory(row))]

    def _prepare(self, request: RolloutRequest) -> tuple[LearnersTurn, Buffer]:
        """Seat the request's policy, and the newest weights of each opponent that is still learning."""
        arena, lineup = self._arena, request.lineup
        policies = [player.policy for player in lineup.players.values() if player.policy]
        self._turns = list(map(arena.turn_of, policies))  # Lanes must not each make one for the same Policy.
        for spec in map(spec_of, policies):
            self.env.admit(spec)  # Nor may a step change under them.
        own, *references = self._memories
        sizes = [memory_size(player.policy) for player in request.references]
        self._memories = _fitted([own], [memory_size(request.policy)]) + _fitted(references, sizes)
        self._memories[0][~self.env.running.repeat(2)] = 0
        memories = self._memories[: len(sizes) + 1]
        turn = LearnersTurn(request, arena, memories, self._luck, self._history.steps)
        for row in np.flatnonzero(self.env.running.repeat(2)).tolist():
            name = self._opponents[row // 2]
            if self._learning.flat[row]:
                arena.seat(row, turn)
            elif name in lineup.live and (policy := lineup.players[name].policy):
                memory = arena.memory(row)
                arena.seat(row, arena.turn_of(policy))
                arena.memory(row)[:] = memory
        arena.left[:] = steps = self._longest if self._setup.group else request.steps
        return turn, Buffer(
            self.env, self._setup, steps, turn, {"learning": self._learning, "game": self._games}
        )

    def _play(
        self, slots: Array, lineup: Lineup, turn: LearnersTurn, buffer: Buffer
    ) -> list[tuple[int, TrainingGame]]:
        """Play those envs' part of a rollout. Returns the games that ended, each with its slot."""
        arena, games, notes = self._arena, [], (buffer.tape.call, self._history.call)
        idle: list[int] = slots[~self.env.running[slots]].tolist()
        while len(slots):
            self._begin_step()
            for slot in idle:
                self.numbers[slot] += 1
                self._start(slot, lineup)
                for seat in np.flatnonzero(self._learning[slot]).tolist():
                    arena.seat(2 * slot + seat, turn)
            ended = arena.advance(slots, notes)
            games += [(slot, self._finish(slot, buffer)) for slot in ended]
            if self._setup.group:
                arena.left[ended] = 0
            slots, idle = slots[arena.left[slots] > 0], [slot for slot in ended if arena.left[slot]]
        return games

    def _begin_step(self) -> None:
        if self.stop.is_set():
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
        aims = (setup.goals[goals[0]], setup.goals[goals[1]] if name == SELF else None)
        game = replace(game, seats=by_seat(seat, own, other))
        self._arena.start(
            slot, Fixture(game, by_seat(seat, None, policy), by_seat(seat, *aims), by_seat(seat, None, name))
        )
        self._learning[slot] = by_seat(seat, True, name == SELF)
        for memory in self._memories:
            memory[2 * slot : 2 * slot + 2] = 0
        self._opponents[slot], self._seats[slot] = name, seat
        self._history.steps[slot], self._games[slot] = 0, number
        if setup.group:
            self._luck[slot] = np.random.default_rng((*setup.seed, env, number, 1)).random(self._longest)

    def _finish(self, slot: int, buffer: Buffer) -> TrainingGame:
        env, setup, result, own = self.env, self._setup, self.env.result(slot), self._seats[slot]
        late = result.outcomes[own] is Outcome.TIMEOUT
        terminated = bool(env.terminated[slot]) or (late and setup.timeouts_are_draws)
        buffer.end(np.array([slot]), terminated, env.reward[slot] - late * setup.timeout_cost)
        if result.error and setup.group:  # A failed game has no return to compare with its group's.
            buffer.drop(slot)
        components = tuple(env.potentials[slot, own].tolist())
        return TrainingGame(
            self._opponents[slot], result.outcomes[own], result.ticks, components, result.error
        )


def _handicapped(seat: Seat, percents: Sequence[int], rng: np.random.Generator) -> Seat:
    return replace(seat, handicap=percents[int(rng.integers(len(percents)))])


def _fitted(memories: list[Array], sizes: list[int]) -> list[Array]:
    """The same columns, cut into arrays of those widths. There is always at least one array."""
    if [each.shape[1] for each in memories] == (sizes := sizes or [0]):
        return memories
    joined = np.pad(np.hstack(memories), ((0, 0), (0, sum(sizes))))
    return [np.ascontiguousarray(part) for part in np.split(joined, np.cumsum(sizes), axis=1)[:-1]]
