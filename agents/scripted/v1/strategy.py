"""A script's strategy: a record of numbers, each with a range within which a search may vary it."""

from dataclasses import astuple, dataclass, field, fields
from typing import Any

import numpy as np

from ....bridge.arrays import Array
from ....bridge.errors import InputError

NEVER = 7.0
"""A building whose turn is this or later is not built."""
NEVER_ALL_IN = 45_000


def _number(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Strategy:
    """Power is added as needed, and whatever is destroyed is built again. A switch is on from 0.5."""

    # Buildings go up by turn. The nth refinery's turn is n, so one at 2.5 follows the second refinery.
    refineries: float = _number(3, 1, 5)
    """How many refineries it builds. Each expansion adds two."""
    barracks_turn: float = _number(0.5, 0, 4)
    factory_turn: float = _number(2.5, 1, 8)
    depot_turn: float = _number(3.5, 2, 8)
    radar_turn: float = _number(8, 2, 8)
    airfield_turn: float = _number(8, 2, 8)
    tech_turn: float = _number(8, 2, 8)
    silo_turn: float = _number(8, 2, 8)
    defence_turn: float = _number(3, 1, 8)
    pace: float = _number(0, 0, 4000)
    """Ticks that each turn after the second waits, while the money goes to troops."""
    anti_infantry: float = _number(0, 0, 8)
    anti_tank: float = _number(0, 0, 8)
    panic_defences: float = _number(1, 0, 6)
    """How many more it builds while it is outnumbered at home."""
    harvesters: float = _number(2, 1, 3)
    """How many harvesters it keeps for each refinery."""
    derricks_at: float = _number(2000, 0, 45000)
    """The tick from which it captures oil derricks."""
    expand_at: float = _number(14000, 4000, 45000)
    """The tick at which it expands. It also expands when its ore runs low."""
    expand_far: float = _number(0, 0, 1)
    float_cash: float = _number(800, 100, 4000)
    """With this much to spare it builds another producer, and trains whatever it can."""
    barracks: float = _number(3, 1, 5)
    factories: float = _number(1, 1, 3)
    """Until it has this many barracks and factories, it builds them before the building whose turn it is."""

    # Troops come before the economy while the army is worth less than both of these ask.
    early_army: float = _number(400, 0, 2000)
    """The army's value in credits for each minute played, up to four minutes."""
    caution: float = _number(0.7, 0, 1.5)
    """The army's value as a multiple of the enemy's, as far as that was seen."""

    # Shares of the army's value, among the units that it can build.
    e1: float = _number(0.5, 0, 1)
    e2: float = _number(0, 0, 1)
    e3: float = _number(0.3, 0, 1)
    e4: float = _number(0, 0, 1)
    jeep: float = _number(0, 0, 1)
    apc: float = _number(0, 0, 1)
    ftrk: float = _number(0, 0, 1)
    light_tank: float = _number(0, 0, 1)
    medium_tank: float = _number(0.4, 0, 1)
    heavy_tank: float = _number(0.4, 0, 1)
    mammoth_tank: float = _number(0, 0, 1)
    arty: float = _number(0, 0, 1)
    v2rl: float = _number(0, 0, 1)
    mh60: float = _number(0, 0, 1)
    heli: float = _number(0, 0, 1)
    yak: float = _number(0, 0, 1)
    mig: float = _number(0, 0, 1)
    counter: float = _number(0.5, 0, 2)
    """How far the shares shift towards what beats the enemy's known forces."""

    attack_at: float = _number(10000, 1000, 30000)
    """The army's value, in credits, at which it attacks."""
    pounce_at: float = _number(5000, 1000, 30000)
    """The army's value at which it attacks sooner, if fresh news shows odds of `pounce_odds`."""
    pounce_odds: float = _number(2, 0.5, 5)
    retreat_odds: float = _number(0.6, 0, 1.5)
    """It falls back when its main body is worth less than this times what opposes it."""
    recall: float = _number(0.3, 0.05, 2)
    """An attack turns back for a threat worth this share of the army, unless it is nearly there."""
    target: float = _number(0, 0, 4)
    """What it attacks, rounded down: 0 is the nearest building, 1 production, 2 the economy and 3 power."""
    storm_odds: float = _number(3, 0, 8)
    """It lays siege to known defences unless its main body is worth this times what opposes it."""
    rally: float = _number(0, 0, 1)
    """Whether it waits ahead of its base."""
    guard: float = _number(0, 0, 0.4)
    """The share of the army that stays at home during an attack."""
    raiders: float = _number(0, 0, 0.5)
    """The share of the army that raids."""
    raid_at: float = _number(4000, 1500, 20000)
    """The value of all its squads, in credits, at which it starts to raid."""
    raid_power: float = _number(0, 0, 1)
    strike_at: float = _number(3000, 1000, 12000)
    """The air wing's value, in credits, at which it strikes."""
    strike_target: float = _number(1, 0, 4)
    """What the air wing strikes, rounded down. In order: production, the economy, power or the army."""
    scout_ticks: float = _number(4000, 1500, 45000)
    """How old its news of the enemy base may grow."""
    lookout: float = _number(0, 0, 1)
    all_in_at: float = _number(NEVER_ALL_IN, 5000, NEVER_ALL_IN)
    """The tick at which it goes all in; the top of the range means never. From then on it spends on troops,
    above all tanks and artillery, besieges defences rather than rush them, and seldom turns an attack back.
    """

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"a strategy's {name} is from {low} to {high}, not {getattr(self, name)}")

    def record(self) -> Array:
        return np.array([astuple(self)], RECORD)


RANGES: dict[str, tuple[float, float]] = {each.name: each.metadata["range"] for each in fields(Strategy)}
RECORD = np.dtype([(name, "f8") for name in RANGES])
