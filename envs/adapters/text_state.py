"""An observation of `v1` as short, plain text."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from types import SimpleNamespace

import numpy as np
from numpy.typing import ArrayLike

from ...bridge.arrays import Array
from ...bridge.engine import TICKS_PER_SECOND
from ...bridge.errors import InputError
from ...bridge.frame import NO_KIND
from ...bridge.units import BUILDING, COST, KINDS, Kind
from ..goals import GOAL_PARTS
from ..v1.actions import ACTION_NAMES, ACTIONS, AIR_STANCES, ARMY_STANCES, BATCH, PRODUCT, RAIDS
from ..v1.descriptions import DESCRIPTIONS
from ..v1.features import BOUGHT, FEATURE_RECORD, OWNED, SEEN, STANCES, UNITS
from ..v1.state import Squad

MOST_TOKENS = 555
"""A text whose estimated tokens exceed this is shortened. It leaves a margin below the promised 600."""
_TOKEN = re.compile(r"[A-Za-z]{1,7}| (?=\d)|[^ ]")
"""Roughly a token of a wasteful tokenizer, which splits long words and takes each digit alone."""
_DETAILS = (KINDS, 6, 4, 2, 0)
"""How many kinds each list names, from the longest form of the text to the shortest."""
_TITLES = [kind.name.lower().replace("_", " ") for kind in Kind]
_PRICES = np.where(PRODUCT == NO_KIND, 0, COST.take(PRODUCT, mode="clip") * BATCH).tolist()
"""[faction][action], in credits."""
_SQUADS = {Squad.ARMY: ARMY_STANCES, Squad.RAIDERS: RAIDS, Squad.GUARD: (), Squad.AIR: AIR_STANCES}


def describe(observation: Mapping[str, ArrayLike] | ArrayLike, action_mask: ArrayLike | None = None) -> str:
    """The state and the legal actions, in under 600 tokens. It shows only what the observation holds.

    Give one seat's observation as the env returns it, or its features and its `action_mask`.
    """
    if isinstance(observation, Mapping):
        action_mask = observation.get("action_mask", action_mask)
        observation = observation.get("observation", observation.get("observations", ()))
    features, mask = np.asarray(observation, np.float32), np.asarray(action_mask)
    if features.ndim != 1 or len(features) < len(UNITS) or mask.shape != (ACTIONS,):
        raise InputError(
            f"describe takes one seat's observation of v1, with {len(UNITS)} features and an action_mask of "
            f"{ACTIONS}, not the shapes {features.shape} and {mask.shape}"
        )
    record = natural(features[: len(UNITS)])  # A flat observation may have more after the features.
    seen = SimpleNamespace(**dict(zip(record.dtype.names or (), record.item(), strict=True)))
    actions = list(_actions(mask, int(seen.soviet)))
    for detail in _DETAILS:
        state = "\n".join([*_own_side(seen, detail), *_enemy_side(seen, detail), "Actions, with prices:"])
        text = state + "".join(f"\n{names}: {line}" for names, line in actions)
        if len(_TOKEN.findall(text)) <= MOST_TOKENS:
            return text
    # With nearly every action legal at once, there is room only for their names and prices.
    return f"{state} {' '.join(names for names, _ in actions).replace(',', '')}"


def natural(features: Array) -> Array:
    """Rows of features as records, by name and in their natural units."""
    records: Array = np.multiply(features, UNITS, order="C").reshape(-1).view(FEATURE_RECORD)
    return records


def clock(ticks: float) -> str:
    return "{}:{:02}".format(*divmod(round(ticks) // TICKS_PER_SECOND, 60))


def _actions(mask: Array, faction: int) -> Iterator[tuple[str, str]]:
    """The legal actions with their prices, and their description. Neighbours that share one come together."""
    prices = _PRICES[faction]
    for line, alike in groupby(np.flatnonzero(mask).tolist(), lambda each: DESCRIPTIONS[ACTION_NAMES[each]]):
        names = (ACTION_NAMES[each] + f" {prices[each]}" * bool(prices[each]) for each in alike)
        yield ", ".join(names), line


def _own_side(seen: SimpleNamespace, detail: int) -> Iterator[str]:
    side = "Soviets" if seen.soviet else "Allies"
    enemy = " against Soviets" if seen.enemy_soviet else " against Allies" if seen.enemy_allies else ""
    yield f"Time {clock(seen.tick)}, {clock(seen.time_left)} left. You are {side}{enemy}."
    owed = f", owed {seen.unpaid:.0f}" * bool(seen.unpaid)
    power = f"spare power {seen.power_surplus:.0f}"
    yield f"Cash {seen.cash:.0f}{owed}, income {seen.income:.0f} a minute, {power}"
    if detail > 4:
        yield f"Ore left: home {seen.ore_home:.0f}, near {seen.ore_near:.0f}, far {seen.ore_far:.0f}"
        if seen.killed or seen.lost:
            yield f"Value killed {seen.killed:.0f}, lost {seen.lost:.0f}"
    if seen.goal.any():
        yield "Goal: " + ", ".join(
            f"{n:.0f} {part}" for part, n in zip(GOAL_PARTS, seen.goal, strict=True) if n
        )
    yield from _counts("Buildings", OWNED, seen.own * BUILDING[OWNED], detail)
    yield from _counts("Units", OWNED, seen.own * ~BUILDING[OWNED], detail)
    yield from _counts("Queued", BOUGHT, seen.queued, detail)
    for squad, stances in _SQUADS.items():
        if value := seen.squad_value[squad]:
            parts = [f"worth {value:.0f}"]
            if detail > 2 or squad == Squad.ARMY:
                parts += [ACTION_NAMES[each].replace("_", " ") for each in stances if _has(seen, each)]
                parts += [_place(seen.squad_position[squad])]
                parts += [f"health {seen.squad_health[squad]:.0%}"] * (detail > 2)
                parts += [f"facing {seen.squad_opposition[squad]:.0f}"] * bool(seen.squad_opposition[squad])
            yield f"{squad.name.capitalize()} {', '.join(parts)}"
    if seen.reserve and detail > 2:
        yield f"Reserve worth {seen.reserve:.0f}"


def _enemy_side(seen: SimpleNamespace, detail: int) -> Iterator[str]:
    if not (seen.enemy.any() or seen.enemy_army_estimate):
        yield "No enemy is known"
    if detail:
        yield from _counts("Enemy buildings", SEEN, seen.enemy * BUILDING[SEEN], detail)
        yield from _counts("Enemy units seen", SEEN, seen.enemy * ~BUILDING[SEEN], detail)
    if estimate := round(seen.enemy_army_estimate / 100) * 100:
        when = (
            f"seen {seen.enemy_army_age / TICKS_PER_SECOND:.0f} s ago" if seen.enemy_army_age else "in view"
        )
        yield f"Enemy army worth about {estimate}, {when} {_place(seen.enemy_army_position)}"
    if seen.enemy_defences:
        yield f"Enemy defences worth {seen.enemy_defences:.0f}"
    if seen.enemy_nuke:
        yield f"Enemy atom bomb {seen.enemy_nuke:.0%} ready"
    if seen.threat:
        yield f"Troops worth {seen.threat:.0f} threaten your base or harvesters"


def _counts(title: str, kinds: Array, counts: Array, detail: int) -> Iterator[str]:
    """A line, unless it would be empty. It names the `detail` most valuable kinds, and sums the rest."""
    whole = {
        kind: count for kind, count in zip(kinds.tolist(), map(round, counts.tolist()), strict=True) if count
    }
    named = sorted(sorted(whole, key=lambda kind: -whole[kind] * int(COST[kind]))[:detail])
    parts = [f"{whole.pop(kind)} {_TITLES[kind]}" for kind in named]
    if whole:
        parts.append(f"{sum(whole.values())}{' other' * bool(named)}")
    if parts:
        yield f"{title}: {', '.join(parts)}"


def _has(seen: SimpleNamespace, stance: int) -> bool:
    return bool(seen.stance[STANCES.index(stance)])


def _place(position: float) -> str:
    """`position` is 0 at the own spawn, and 1 at the enemy's."""
    places = ("at your base", "on your side", "midway", "on their side", "at their base")
    return places[min(max(int(position * len(places)), 0), len(places) - 1)]
