"""What a Spec is: how one seat sees and plays. Each seat of a game has its own."""

import hashlib
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ..bridge.arrays import Array
from ..bridge.errors import InputError, unknown
from ..bridge.maps import GameMap
from .entities import ENTITY_FEATURES, EntityKinds

NOOP = 0
MAX_ACTIONS, MAX_FEATURES = 2**16, 2**16
FEATURE_LIMIT = 64.0
"""Features are clipped to ± this."""


@dataclass(frozen=True, eq=False)
class SeatArrays:
    """What a BatchEnv shares with one Spec's commander. All are [slot, seat, …], and never move."""

    held: Array
    """Whether the seat plays this Spec in a running game. A commander leaves the other seats alone."""
    frames: Array
    geographies: Array
    books: Array
    """Records of `bookkeeping.BOOK`: the seat's survey and goal, up to date with its Frame."""
    actions: Array
    """The actions to carry out. They are legal, since a masked one has become the first action."""
    orders: Array
    observation: Array
    action_mask: Array
    max_ticks: int


class Commander(Protocol):
    """Plays one Spec's seats in a BatchEnv. Threads may call it at once, each for its own range of slots."""

    def start(self, slot: int, seat: int, game_map: GameMap) -> None:
        """Forget the last game."""

    def observe(self, first: int, last: int) -> None:
        """Write `observation` and `action_mask`, from the Frames."""

    def give_orders(self, first: int, last: int) -> None:
        """Write `orders`, from `actions`."""


@dataclass(frozen=True, eq=False)
class Spec:
    name: str
    version: int
    """Raise it whenever the same actions could play, or the same Frames could look, otherwise."""
    actions: Sequence[str]
    """The actions' names. The first action is always legal, and stands in for a masked one."""
    features: Mapping[str, float]
    """Each feature's name and unit. An observation holds natural values divided by their units."""
    commander: Callable[[SeatArrays], Commander]
    latency: int = 0
    """Ticks until its seats' orders take effect, unless the env's config or the Seat gives another."""
    entity_kinds: EntityKinds = "v0"
    """The list of entities that its seats get, unless the env's config or the Policy names another."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "actions", tuple(self.actions))
        if not 0 < len(self.actions) == len(set(self.actions)) <= MAX_ACTIONS:
            raise InputError(f"the Spec {self.name} needs from 1 to {MAX_ACTIONS} actions, each named once")
        if not isinstance(self.features, Mapping) or not 0 < len(self.features) <= MAX_FEATURES:
            raise InputError(f"the Spec {self.name} needs from 1 to {MAX_FEATURES} features, as name: unit")
        if wrong := [name for name, unit in self.features.items() if not 0 < unit < math.inf]:
            raise InputError(f"the Spec {self.name} needs a unit above 0 for {wrong[0]}")

    @property
    def label(self) -> str:
        """Such as `v0-1`."""
        return f"{self.name}-{self.version}"

    @cached_property
    def units(self) -> Array:
        return np.array(list(self.features.values()), np.float32)

    @cached_property
    def spaces(self) -> str:
        """A hash of the names that a network's inputs and outputs stand for."""
        names = " ".join((*self.actions, *self.features, *ENTITY_FEATURES))
        return hashlib.sha256(names.encode()).hexdigest()[:16]

    @cached_property
    def identity(self) -> Hashable:
        """A key that a copy in another process shares, but another user's Spec of the same name does not."""
        origin = (getattr(self.commander, part, "") for part in ("__module__", "__qualname__"))
        return " ".join((self.label, self.spaces, *origin))

    def feature(self, observation: Array, name: str) -> Array:
        """A named feature of `observation` [..., features], in its natural unit."""
        if name not in self._columns:
            raise unknown("feature", name, self.features)
        values: Array = observation[..., self._columns[name]] * self.units[self._columns[name]]
        return values

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.features)}
