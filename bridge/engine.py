"""The interface that both engines implement, and the description of a game that they take."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from .arrays import Array
from .errors import InputError, unknown
from .maps import GameMap
from .units import Faction, Kind

if TYPE_CHECKING:
    from .calls import Call

EngineName = Literal["sim", "openra"]
STOCK_BOTS = ("rush", "normal", "turtle", "naval")
TICKS_PER_SECOND = 25
MAX_LATENCY = 250


@dataclass(frozen=True)
class Rules:
    """What all games on one engine share."""

    decision_ticks: int = 40
    cash: int = 5000
    fog: bool = True
    short_game: bool = True
    """A player loses with its last building or MCV, even if it has units left."""
    crates: bool = False
    randomisation: float = 0.0
    """The simulator varies income, speed and damage by up to this fraction, per game."""


def check_handicap(percent: int) -> None:
    if percent not in range(0, 100, 5):
        raise InputError(f"a handicap is a multiple of 5 from 0 to 95, as in OpenRA's lobby, not {percent}")


@dataclass(frozen=True)
class Seat:
    faction: Faction
    """A name such as `"soviet"` is accepted too."""
    handicap: int = 0
    """OpenRA's lobby handicap, in percent."""
    stock_bot: str | None = None
    """One of STOCK_BOTS: the engine plays this seat and ignores its orders."""
    latency: int = 0
    """Ticks, up to MAX_LATENCY, from giving an order until it takes effect; it may exceed a step.

    An order is accepted or rejected when it is given, by the state of the game then, which the orders still
    on their way have not changed. One that is no longer valid when it arrives does nothing, and is not
    counted as executed. One given at tick t acts on the state of tick t + latency, just after that tick's
    Frame if there is one. Stock bots ignore it.
    """

    def __init__(
        self, faction: Faction | str, handicap: int = 0, stock_bot: str | None = None, latency: int = 0
    ) -> None:
        factions = {key: each for each in Faction for key in (each, each.name.lower())}
        if (found := factions.get(faction.lower() if isinstance(faction, str) else faction)) is None:
            raise unknown("faction", str(faction), (each.name.lower() for each in Faction))
        if latency not in range(MAX_LATENCY + 1):
            raise InputError(f"a latency is a whole number of ticks from 0 to {MAX_LATENCY}, not {latency}")
        vars(self).update(faction=found, handicap=handicap, stock_bot=stock_bot, latency=int(latency))


@dataclass(frozen=True)
class Placement:
    """An actor on the map from the start, for staged fights. A building's cell is its top left corner.

    Its kind is MODELLED. An aircraft starts in the air, with full ammunition.
    """

    seat: int
    kind: Kind
    x: int
    y: int


@dataclass(frozen=True)
class Game:
    """Together with the Rules and the orders given, this fixes the course of a game."""

    map: str
    seed: int
    """From 0 to 2**31 - 1."""
    seats: tuple[Seat, Seat] = (Seat(Faction.ALLIES), Seat(Faction.SOVIET))
    placements: tuple[Placement, ...] = ()


class Engine(Protocol):
    """Plays one game in each of a fixed number of slots."""

    frames: Array
    """[slot, seat] of FRAME, updated in place. Callers only read it."""
    orders: Array
    """[slot, seat] of ORDERS. `step` carries them out and sets their lengths to 0."""

    @property
    def build(self) -> str:
        """The engine's version, such as `sim-1`. It rises whenever a game could take another course."""

    def load_map(self, name: str) -> GameMap:
        """The map of that name, cached. Raises InputError if there is none."""

    def start(self, slot: int, game: Game) -> None:
        """Begin a game, in place of whatever the slot held, and write its first Frames."""

    def step(self, active: NDArray[np.bool_]) -> dict[int, str]:
        """Advance the active slots by `Rules.decision_ticks`, or to the end of their game if that is sooner.

        Returns the slots whose game failed, each with the cause. Such a slot needs a new `start`.
        """

    def close(self) -> None: ...


@runtime_checkable
class Divisible(Protocol):
    """An Engine whose games cannot fail, and which several threads may step at once, each its own slots."""

    def calls(self, active: NDArray[np.bool_]) -> "tuple[Call, Call]":
        """One Call that loads a range of slots into the CPU's cache, and one that steps them."""
