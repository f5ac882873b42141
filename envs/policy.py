"""The interface between games and whatever plays them."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..bridge.arrays import Array
from ..bridge.errors import InputError
from ..bridge.kernels import helper
from .missing_spec import check_feature
from .planes import plane
from .spec import DEFAULT_SPEC, Spec, find_spec

RANDOM_NUMBERS = 4
_FLOAT, _BOOL = np.dtype(np.float32), np.dtype(np.bool_)


@dataclass(frozen=True)
class Observations:
    """One row for each game in which a Policy is to move. Rows come in no fixed order or number."""

    observation: NDArray[np.float32]
    """[rows, features], as the Spec lists them."""
    action_mask: NDArray[np.bool_]
    """[rows, actions]. The first, `noop`, is always legal."""
    random: NDArray[np.float32]
    """[rows, 4], uniform in [0, 1), drawn from the game's seed, the seat and the step."""
    memory: NDArray[np.float32]
    """[rows, the Policy's `memory_size`]. Zero when a game starts; what `act` writes is there next step."""
    entities: NDArray[np.float32] | None = None
    """[rows, actors, ENTITY_FEATURES], if the Policy has `needs_entities` or the env has `entities`."""
    spec: Spec | str = DEFAULT_SPEC
    minimap: NDArray[np.uint8] | None = None
    """[rows, planes, height, width], if the Policy has `needs_minimap` or the env has `minimap`."""

    def __post_init__(self) -> None:
        """Check the arrays, since they are passed to kernels, which check neither types nor bounds."""
        features, mask = self.observation, self.action_mask
        if not len(features) == len(mask) == len(self.random) == len(self.memory):
            rows = [len(part) for part in (features, mask, self.random, self.memory)]
            raise InputError(f"observation, action_mask, random and memory must have equal rows, not {rows}")
        if features.dtype != _FLOAT or mask.dtype != _BOOL:
            vars(self).update(observation=np.asarray(features, _FLOAT), action_mask=np.asarray(mask, _BOOL))

    def __len__(self) -> int:
        return len(self.observation)

    def feature(self, name: str) -> NDArray[np.float32]:
        """A named feature of every row, in its natural unit: credits, ticks or a count."""
        check_feature(spec := find_spec(self.spec), name)
        return spec.feature(self.observation, name)

    def plane(self, name: str) -> NDArray[np.float32]:
        """A named plane of every row's minimap, [rows, height, width], in its natural unit."""
        if self.minimap is None:
            raise InputError("this batch has no minimap; give the Policy the attribute needs_minimap = True")
        return plane(self.minimap, name)

    @property
    def views(self) -> dict[str, Array]:
        """The optional arrays that it has, by name."""
        views: dict[str, Array | None] = {"entities": self.entities, "minimap": self.minimap}
        return {name: array for name, array in views.items() if array is not None}


@runtime_checkable
class Policy(Protocol):
    """Chooses macro actions for a batch of games.

    Keep per-game state in `memory` and take chance from `random`: then one object can play any number of
    games at once, and a seed gives the same game however they are batched. These attributes are optional:

    - `spec: str | Spec`, by which it sees and plays: `"v1"` for a new bot (default `"v0"`);
    - `memory_size: int`, the floats of memory that it wants per game (default 0);
    - `needs_entities: bool` and `needs_minimap: bool` (default False);
    - `entity_rows`, `entity_kinds` and `minimap_size`, for the views that it needs (default: the env's);
    - `goal: Goal | None`, which it plays with unless told otherwise (default None).
    """

    def act(self, batch: Observations) -> ArrayLike:
        """One action for each row."""


def some_rows(seen: Observations, rows: Array) -> Observations:
    """A copy of those rows."""
    return Observations(
        seen.observation.take(rows, axis=0),
        seen.action_mask.take(rows, axis=0),
        seen.random.take(rows, axis=0),
        seen.memory.take(rows, axis=0),
        None if seen.entities is None else seen.entities.take(rows, axis=0),
        seen.spec,
        None if seen.minimap is None else seen.minimap.take(rows, axis=0),
    )


def memory_size(policy: object) -> int:
    return int(getattr(policy, "memory_size", 0))


def sample(
    weights: NDArray[np.floating] | NDArray[np.bool_], random: NDArray[np.float32]
) -> NDArray[np.int64]:
    """Draw a column of each row in proportion to `weights` [rows, n], with one uniform number per row."""
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    drawn: NDArray[np.int64] = (totals <= random[:, None] * totals[:, -1:]).sum(axis=1)
    return drawn


@helper
def draw(weights: Array, random: float) -> int:
    """`sample` for one row, inside a kernel."""
    total = below = 0.0
    for action in range(len(weights)):
        total += weights[action]
    drawn = 0
    for action in range(len(weights)):
        below += weights[action]
        drawn += below <= random * total
    return drawn
