"""Measures of how a player played, which no reward setting can change."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..bridge.arrays import Array, Record
from ..bridge.engine import TICKS_PER_SECOND
from ..bridge.kernels import helper
from ..bridge.units import Kind

MEASURES = {
    "income": "credits harvested a minute",
    "gross_assets": "starting assets plus the cost of everything produced",
    "net_assets": "cash, living actors and what the queues have drawn, at the end",
    "army_value": "credits, mean over the game",
    "harvesters": "mean over the game",
    "killed": "credits",
    "lost": "credits",
    "trade_efficiency": "killed / (killed + lost); none if nothing died",
    "queue_use": "share of the time that the building, defence, infantry and vehicle queues had work",
    "idle_cash": "credits in hand, mean over the game",
    "low_power": "share of the time",
    "orders_accepted": "share of the commander's orders; none for OpenRA's own bots",
    "orders_executed": "share of the commander's orders that the game acted upon",
    "orders_rejected": "share of the commander's orders",
    "masked_actions": "actions chosen against the mask, which did nothing",
    "frame_overflows": "steps in which a Frame had no room for some actor",
    "goal_completion": "the highest reached; none without a goal",
    "time_to_goal": "ticks; none if the goal was not reached",
}

_GROUND_QUEUES = 4

TALLY = np.dtype(
    [
        ("steps", "i4"),  # Frames seen, the first included
        ("first_assets", "i4"),
        ("army_value", "i8"),  # this and the next four: summed over steps
        ("cash", "i8"),
        ("harvesters", "i4"),
        ("busy_queues", "i4"),
        ("low_power", "i4"),
        ("overflows", "i4"),
        ("masked", "i4"),
        ("goal_completion", "f4"),
        ("goal_tick", "i4"),
        ("digest", "u8"),
    ],
    align=True,
)


@helper
def scramble(value: np.uint64) -> np.uint64:
    """The SplitMix64 step: a bijection whose outputs look independent."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@helper
def count_step(tally: Record, frame: Record, survey: Record, goal_completion: float) -> None:
    if tally.steps == 0:
        tally.first_assets = survey.assets
    tally.steps += 1
    tally.army_value += survey.army_value
    tally.cash += frame.cash
    tally.harvesters += survey.own[Kind.HARVESTER]
    for queue in range(_GROUND_QUEUES):
        tally.busy_queues += frame.queues[queue].length > 0
    tally.low_power += frame.power_drain > frame.power_supply
    tally.overflows += frame.overflow > 0
    if goal_completion >= 1 > tally.goal_completion:
        tally.goal_tick = frame.tick
    tally.goal_completion = max(tally.goal_completion, goal_completion)
    # The digest takes in the cash, and every own actor's kind, place and health, at every step.
    state = np.uint64(frame.cash)
    for index in range(frame.own_count):
        actor = frame.own[index]
        packed = (
            int(actor.x * 256) << 32 | int(actor.y * 256) << 16 | int(actor.kind) << 8 | int(actor.health)
        )
        state = state * np.uint64(0x100000001B3) + np.uint64(packed)
    tally.digest = scramble(tally.digest ^ state)


def measures(book: Record, frame: Record) -> dict[str, float | None]:
    """One seat's MEASURES at the end of a game."""
    figures = dict(zip(TALLY.names or (), book["tally"].tolist(), strict=True))
    figures |= zip(frame["totals"].dtype.names, frame["totals"].tolist(), strict=True)
    figures |= {"tick": int(frame["tick"]), "assets": int(book["survey"]["assets"])}
    values = {name: formula(figures) for name, formula in _FORMULAS.items()}
    return values | {
        "goal_completion": figures["goal_completion"] if book["goal"].any() else None,
        "time_to_goal": figures["goal_tick"] if figures["goal_completion"] >= 1 else None,
    }


def figures(books: Array, frames: Array) -> dict[str, Array]:
    """Views of all that `measure_so_far` reads."""
    assets = books["survey"]["assets"]
    return {"tally": books["tally"], "totals": frames["totals"], "tick": frames["tick"], "assets": assets}


def measure_so_far(name: str, figures: Mapping[str, Array]) -> Array:
    """One of MEASURES for many seats, as if their games ended now. It is 0 where it has no value yet."""
    parts = (figures["tally"], figures["totals"])
    fields = {field: part[field] for part in parts for field in part.dtype.names or ()}
    return np.array(_FORMULAS[name]({**figures, **fields}), np.float32)


def _ratio(part: Any, whole: Any) -> Any:
    if isinstance(whole, int):
        return part / whole if whole else None
    return part / np.maximum(whole, 1)


def _orders(fate: str) -> Callable[[dict[str, Any]], Any]:
    return lambda of: _ratio(of[fate], of["accepted"] + of["rejected"])


# Each takes one seat's numbers, or arrays of many seats'.
_FORMULAS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "income": lambda of: _ratio(of["earned"] * 60.0 * TICKS_PER_SECOND, of["tick"] + (of["tick"] == 0)),
    "gross_assets": lambda of: of["first_assets"] + of["produced"],
    "net_assets": lambda of: of["assets"],
    "army_value": lambda of: _ratio(of["army_value"], of["steps"]),
    "harvesters": lambda of: _ratio(of["harvesters"], of["steps"]),
    "killed": lambda of: of["killed"],
    "lost": lambda of: of["lost"],
    "trade_efficiency": lambda of: _ratio(of["killed"], of["killed"] + of["lost"]),
    "queue_use": lambda of: _ratio(of["busy_queues"], _GROUND_QUEUES * of["steps"]),
    "idle_cash": lambda of: _ratio(of["cash"], of["steps"]),
    "low_power": lambda of: _ratio(of["low_power"], of["steps"]),
    **{f"orders_{fate}": _orders(fate) for fate in ("accepted", "executed", "rejected")},
    "masked_actions": lambda of: of["masked"],
    "frame_overflows": lambda of: of["overflows"],
    "goal_completion": lambda of: of["goal_completion"],
    "time_to_goal": lambda of: of["goal_tick"],
}
