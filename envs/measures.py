"""Measures of how a player played, which no reward setting can change."""

import numpy as np

from ..bridge.engine import TICKS_PER_SECOND
from ..bridge.kernels import Record, helper
from ..bridge.units import QUEUES, Kind
from .actions import ACTIONS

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
        ("actions", "i4", (ACTIONS,)),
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
    for queue in range(QUEUES):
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


def measures(tally: Record, frame: Record, assets: int, has_goal: bool) -> dict[str, float | None]:
    """MEASURES at the end of a game."""
    sums = dict(zip(TALLY.names or (), tally.tolist(), strict=True))
    totals = dict(zip(frame["totals"].dtype.names, frame["totals"].tolist(), strict=True))
    steps, orders = sums["steps"], totals["accepted"] + totals["rejected"]
    traded = totals["killed"] + totals["lost"]
    return {
        "income": totals["earned"] * 60 * TICKS_PER_SECOND / max(int(frame["tick"]), 1),
        "gross_assets": sums["first_assets"] + totals["produced"],
        "net_assets": assets,
        "army_value": sums["army_value"] / steps,
        "harvesters": sums["harvesters"] / steps,
        "killed": totals["killed"],
        "lost": totals["lost"],
        "trade_efficiency": totals["killed"] / traded if traded else None,
        "queue_use": sums["busy_queues"] / (QUEUES * steps),
        "idle_cash": sums["cash"] / steps,
        "low_power": sums["low_power"] / steps,
        **{f"orders_{fate}": totals[fate] / orders if orders else None for fate in _FATES},
        "masked_actions": sums["masked"],
        "frame_overflows": sums["overflows"],
        "goal_completion": sums["goal_completion"] if has_goal else None,
        "time_to_goal": sums["goal_tick"] if sums["goal_completion"] >= 1 else None,
    }


_FATES = ("accepted", "executed", "rejected")
