"""The batched env: many games stepped at once, in preallocated arrays."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..bridge.arrays import Array, raw
from ..bridge.bounds import slot_index, whole_number
from ..bridge.calls import Call, chain
from ..bridge.engine import Divisible, Engine, Game, Seat
from ..bridge.errors import InputError
from ..bridge.threads import Threads
from .bookkeeping import BOOK, conclude, first_outside, read_frames, take_actions
from .commander.compiled import CompiledCommander
from .commander.geography import GEOGRAPHY, survey_map
from .config import EnvConfig
from .copying import CopiedDeeply, Packed, pack, unpack
from .entities import ENTITY_FEATURES
from .goals import Goal
from .measures import figures, measures
from .planes import PLANE_NAMES
from .policy import RANDOM_NUMBERS
from .results import GameResult, Outcome
from .rewards.reward import Reward, Standing, potential_of
from .rewards.shaping import COMPONENTS, POTENTIALS, shaping_reward
from .spec import DEFAULT_SPEC, SeatArrays, Spec, find_spec
from .views import Canvases, View

Goals = tuple[Goal | None, Goal | None]
MAX_SLOTS = 2**20
MAX_SEED = 2**63 - 1


class _Seats:
    """The arrays and the commander of the seats that play one Spec."""

    def __init__(self, spec: Spec, arrays: SeatArrays, running: Array, chosen: Array) -> None:
        self.spec, self.arrays, self.commander = spec, arrays, spec.commander(arrays)
        self.counts = np.zeros(arrays.action_mask.shape, np.int32)
        inputs = running, arrays.held, arrays.books, arrays.action_mask, chosen
        self.take_actions = Call(take_actions, *inputs, arrays.actions, self.counts)


class BatchEnv(CopiedDeeply):
    """Plays one game in each of `slots`, on `workers` threads. For automatic resets, see `VectorEnv`.

    A finished game's last observation stays in place, and its slot is skipped, until `start` is called for
    it. The arrays below are overwritten in place. A `reward` takes the place of `config.shaping`'s weights.
    On the simulator, a copy or a pickle plays on exactly as the original does.
    """

    observation: Array
    """[slot, seat, feature]. It is 0 for a seat that plays another Spec, whose features are in `arrays`."""
    action_mask: Array
    """[slot, seat, action], for the seats that play `spec`."""
    entities: Array
    """[slot, seat, actor, entity feature]. It has no actors unless `config.entities`."""
    minimap: Array
    """[slot, seat, plane, y, x], as bytes, and only to be read. It has no pixels unless `config.minimap`."""
    views: dict[str, Array]
    """Those of `entities` and `minimap` that are on."""
    random: Array
    """[slot, seat, 4]: the uniform random numbers that Policies sample with."""
    potentials: Array
    """[slot, seat, the built-in potentials], unweighted."""
    reward: Array
    """[slot, seat], of the last step."""
    running: Array
    """[slot]: it holds a game that has not ended."""
    terminated: Array
    """[slot]: a side was destroyed."""
    truncated: Array
    """[slot]: the time limit was reached, or the game failed."""

    def __init__(
        self,
        config: EnvConfig,
        slots: int,
        workers: int = 1,
        engine: Engine | None = None,
        spec: Spec | str = DEFAULT_SPEC,
        reward: Reward | None = None,
        views: Mapping[str, View] | None = None,
    ) -> None:
        """`views` take the place of the config's in the env's own arrays. Policies still get their own."""
        slots = whole_number("the number of slots", slots, 1, MAX_SLOTS)
        workers = whole_number("the number of workers", workers, 1, MAX_SLOTS)
        if engine is not None and len(engine.frames) != slots:
            raise InputError(f"the env has {slots} slots, but its engine has {len(engine.frames)}")
        self.config, self.slots, self.spec = config, slots, find_spec(spec)
        self.engine = config.open_engine(slots, workers) if engine is None else engine
        self.random = np.zeros((slots, 2, RANDOM_NUMBERS), np.float32)
        self.potentials = np.zeros((slots, 2, len(COMPONENTS)), np.float32)
        self.reward = np.zeros((slots, 2), np.float32)
        self.running, self.terminated, self.truncated = (np.zeros(slots, np.bool_) for _ in range(3))
        self._games: dict[int, Game] = {}
        self._errors: dict[int, str] = {}
        self._books, self._geographies = np.zeros((slots, 2), BOOK), np.zeros((slots, 2), GEOGRAPHY)
        self.chosen, self._actions = (np.zeros((slots, 2), np.int64) for _ in range(2))
        """[slot, seat]: the actions for the next step, masked or not."""
        self._step: Callable[[int, int], None] | None = None
        self._bare_step: Call | None = None
        self._by_spec: dict[Hashable, _Seats] = {}
        self._admitted: dict[Hashable, _Seats] = {}
        own = self._seats_of(self.spec)
        self.observation, self.action_mask = own.arrays.observation, own.arrays.action_mask
        self._seated = [(own, own)] * slots
        self._action_counts = np.full((slots, 2), len(self.spec.actions), np.int64)
        shaped = config.shaping.lead or config.shaping.weights().any()
        self._reward = reward or (config.shaping if shaped else None)
        frames, seen = self.engine.frames, {"observation": self.observation, "potentials": self.potentials}
        self.standing = Standing(self.spec, seen | figures(self._books, frames))
        self._potential: Array | None = None
        self._engine_calls = self.engine.calls(self.running) if isinstance(self.engine, Divisible) else None
        if self._engine_calls:
            self._engine_calls[1].compile_ahead()
        self.threads = Threads(workers if self._engine_calls else 1)
        self._lost, self._ticks = frames["lost"], frames["tick"][:, 0]
        self.canvases = Canvases(self.running, frames, self._geographies)
        views = config.views(self.spec) if views is None else views
        shown = {name: self.canvases.of(view) for name, view in views.items()}
        self.views = {name: canvas.array for name, canvas in shown.items()}
        self.entities = self.views.get("entities", np.zeros((slots, 2, 0, len(ENTITY_FEATURES)), np.float32))
        self.minimap = self.views.get("minimap", np.zeros((slots, 2, len(PLANE_NAMES), 0, 0), np.uint8))
        potentials = self.potentials.view(POTENTIALS)[..., 0]
        self._read = [
            Call(read_frames, self.running, self._books, self._geographies, frames, self.random, potentials),
            *(canvas.writer.slots for canvas in shown.values()),
        ]
        last_tick = config.max_ticks - config.decision_ticks  # the latest at which a whole step still fits
        self._conclude = Call(
            conclude, self.running, frames, last_tick, self.terminated, self.truncated, self.reward
        )

    def fingerprint(self) -> dict[str, str]:
        """Two envs with the same fingerprint take the same actions, show the same features and play alike."""
        return {
            "config": self.config.digest(),
            "spaces": self.spec.spaces,
            "commander": self.spec.label,
            "engine": self.engine.build,
        }

    def arrays(self, spec: Spec | str) -> SeatArrays:
        """Holds the `observation` and `action_mask` of the seats that play `spec`."""
        return self._seats_of(find_spec(spec)).arrays

    def knows(self, spec: Spec) -> bool:
        return spec.identity in self._admitted

    def admit(self, spec: Spec | str) -> "_Seats":
        """Add that Spec's commander to the stages of a step. One that no seat plays is never compiled."""
        if not self.knows(spec := find_spec(spec)):
            self._admitted[spec.identity], self._step = self._seats_of(spec), None
            self._whole_step()
        return self._admitted[spec.identity]

    def spec_at(self, slot: int, seat: int) -> Spec:
        return self._seated[slot_index(slot, self.slots)][whole_number("a seat", seat, 0, 1)].spec

    def potential(self) -> Array:
        """[slot, seat]: the current shaping potential Φ, which is 0 without shaping."""
        if self._reward is None:
            return np.zeros_like(self.reward)
        if self._potential is None:
            self._potential = potential_of(self._reward, self.standing)
        return self._potential

    def start(
        self,
        slot: int,
        game: Game,
        goals: Goals = (None, None),
        specs: tuple[Spec | str | None, Spec | str | None] = (None, None),
    ) -> None:
        """Begin a game, in place of whatever the slot held, and write its first observations.

        A seat plays the env's own Spec unless `specs` gives another.
        """
        slot, seed = slot_index(slot, self.slots), whole_number("a game's seed", game.seed, 0, MAX_SEED)
        game_map = self.engine.load_map(game.map)
        first, second = (self.admit(spec or self.spec) for spec in specs)
        delayed = self._delayed(game.seats[0], first.spec), self._delayed(game.seats[1], second.spec)
        # If the engine refuses the game when it is half set up, the slot must be left empty.
        self.running[slot] = self.terminated[slot] = self.truncated[slot] = False
        self._games.pop(slot, None)
        self.engine.start(slot, game if delayed == game.seats else replace(game, seats=delayed))
        raw(self._geographies[slot])[:] = raw(survey_map(game_map))
        self.canvases.start(slot, game_map)
        books = self._books[slot]
        raw(books)[:] = 0
        books["seed"] = (2 * seed, 2 * seed + 1)
        books["latency"] = [seat.latency for seat in delayed]
        books["stock_bot"] = [seat.stock_bot is not None for seat in game.seats]
        for seats in self._seated[slot]:
            seats.arrays.held[slot] = False
            seats.arrays.observation[slot] = 0
        for seat, (goal, seats) in enumerate(zip(goals, (first, second), strict=True)):
            if goal is not None:
                books["goal"][seat] = goal.targets()
            seats.arrays.held[slot, seat] = True
            seats.counts[slot, seat], self._action_counts[slot, seat] = 0, len(seats.spec.actions)
            seats.commander.start(slot, seat, game_map)
        self._games[slot], self._seated[slot], self._potential = game, (first, second), None
        self._errors.pop(slot, None)
        self.running[slot] = True
        _each([*self._read, *(seats.commander.observe for seats in {first, second})], slot, slot + 1)

    def step(self, actions: ArrayLike) -> list[int]:
        """Play one action per [slot, seat] in every running game. Returns the slots whose game has now ended.

        A masked action does nothing and is counted. A stock bot's seat ignores its action.
        """
        self._choose(actions)
        active = self.running.copy()
        before, self._potential = None if self._reward is None else self.potential(), None
        self.threads.run(self._whole_step(), self.slots)
        if before is not None:
            shaping = self.config.shaping
            cleared = self.terminated & (not shaping.keep_at_end)
            self.reward += (
                shaping_reward(before, self.potential(), cleared, shaping.discount) * active[:, None]
            )
        ended: list[int] = (active > self.running).nonzero()[0].tolist()
        return ended

    @property
    def is_compiled(self) -> bool:
        """Whether a step needs no Python: the engine and commanders are compiled, and nothing is shaped."""
        return self._reward is None and isinstance(self._whole_step(), Call)

    def calls(self) -> tuple[Call, Call]:
        """If it `is_compiled`: one Call that loads games into the CPU's cache, and one that steps them."""
        assert self._engine_calls and self._bare_step
        return self._engine_calls[0], self._bare_step

    def result(self, slot: int) -> GameResult:
        """The result of the game that has ended in a slot."""
        slot = slot_index(slot, self.slots)
        if self.running[slot] or slot not in self._games:
            raise InputError(f"no game has ended in slot {slot}")
        books, frames, lost = self._books[slot], self.engine.frames[slot], self._lost[slot]
        if slot in self._errors:
            outcome = Outcome.FAILED
        elif not self.terminated[slot]:
            outcome = Outcome.TIMEOUT
        else:
            outcome = Outcome.DRAW if lost.all() else Outcome.LOSS if lost[0] else Outcome.WIN
        first, second = self._seated[slot]
        return GameResult(
            engine=self.config.engine,
            game=self._games[slot],
            outcomes=(outcome, outcome.opposite()),
            ticks=int(self._ticks[slot]),
            digest=hashlib.sha256(books["tally"]["digest"].astype("<u8").tobytes()).hexdigest()[:16],
            measures=(measures(books[0], frames[0]), measures(books[1], frames[1])),
            actions=(tuple(first.counts[slot, 0].tolist()), tuple(second.counts[slot, 1].tolist())),
            error=self._errors.get(slot),
            action_names=(first.spec.actions, second.spec.actions),
        )

    def close(self) -> None:
        self.threads.close()
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[str, Packed, int]:
        if not isinstance(self.engine, Divisible):
            raise InputError(
                "OpenRA's games run in processes of their own, so this env cannot be copied or pickled; "
                "make a new one, or use engine='sim'"
            )
        state: dict[str, object] = {**vars(self), "_step": None, "_bare_step": None, "threads": None}
        return self.engine.build, pack(state, self), self.threads.workers

    def __setstate__(self, state: tuple[str, Packed, int]) -> None:
        build, packed, workers = state
        vars(self).update(unpack(packed), threads=Threads(workers))
        shipped = [
            each.spec for each in self._by_spec.values() if isinstance(each.commander, CompiledCommander)
        ]
        if build != self.engine.build or any(
            each.identity != find_spec(each.name).identity for each in shipped
        ):
            raise InputError("this env was pickled by another version, whose games cannot be continued")

    def _delayed(self, seat: Seat, spec: Spec) -> Seat:
        """The seat with the latency that applies to it: the config's, else its own, else its Spec's."""
        latency = (seat.latency or spec.latency) if self.config.latency is None else self.config.latency
        return seat if seat.stock_bot or latency == seat.latency else replace(seat, latency=latency)

    def _seats_of(self, spec: Spec) -> _Seats:
        if spec.identity not in self._by_spec:
            arrays = SeatArrays(
                held=np.zeros((self.slots, 2), np.bool_),
                frames=self.engine.frames,
                geographies=self._geographies,
                books=self._books,
                actions=self._actions,
                orders=self.engine.orders,
                observation=np.zeros((self.slots, 2, len(spec.features)), np.float32),
                action_mask=np.zeros((self.slots, 2, len(spec.actions)), np.bool_),
                max_ticks=self.config.max_ticks,
            )
            self._by_spec[spec.identity] = _Seats(spec, arrays, self.running, self.chosen)
        return self._by_spec[spec.identity]

    def _whole_step(self) -> Callable[[int, int], None]:
        """What takes a range of slots through a step: one Call, if each of its stages is one."""
        if self._step is None:
            present = self._admitted.values()
            stages: list[Callable[[int, int], None]] = [
                *(stage for seats in present for stage in (seats.take_actions, seats.commander.give_orders)),
                self._engine_calls[1] if self._engine_calls else self._step_engine,
                *self._read,
                *(seats.commander.observe for seats in present),
                self._conclude,
            ]
            calls = [stage for stage in stages if isinstance(stage, Call)]
            if self._engine_calls and len(calls) == len(stages):
                for call in sorted(calls, key=self._engine_calls.__contains__):
                    _ = call.words  # This compiles it. The engine's is last, as another process is on it.
                self._bare_step = chain(calls)
                self._step = chain([self._engine_calls[0], self._bare_step])
            else:
                self._step = partial(_each, stages)
        return self._step

    def _step_engine(self, first: int, last: int) -> None:
        """Step an engine that is not Divisible, whose games may fail."""
        for slot, cause in self.engine.step(self.running).items():
            self._errors[slot], self.truncated[slot], self.running[slot] = cause, True, False
            for seats in self._seated[slot]:
                seats.arrays.held[slot] = False

    def _choose(self, actions: ArrayLike) -> None:
        if (given := np.asarray(actions)) is not self.chosen:
            if given.shape != (self.slots, 2) or given.dtype.kind not in "iu":
                raise InputError(
                    f"actions must be integers of shape ({self.slots}, 2), not {given.dtype} {given.shape}"
                )
            self.chosen[:] = given
        if (row := first_outside(self.chosen, self._action_counts)) >= 0:
            wrong, count = given.flat[row], self._action_counts.flat[row]
            raise InputError(f"action {wrong} is outside the action space, which runs from 0 to {count - 1}")


def _each(stages: Sequence[Callable[[int, int], None]], first: int, last: int) -> None:
    for stage in stages:
        stage(first, last)
