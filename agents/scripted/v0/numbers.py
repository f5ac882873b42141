"""A `v0` Strategy as a record of numbers, each with a range within which a search may vary it."""

from collections.abc import Mapping

from ....envs.v0.actions import Action
from .strategies import NEVER, Strategy

NO_TURN = 7
"""A building whose turn is this or later is not built. The nth refinery's turn is n."""
_TURNS = {
    "barracks_turn": (Action.BUILD_BARRACKS, 0),
    "second_barracks_turn": (Action.BUILD_BARRACKS, 1),
    "factory_turn": (Action.BUILD_WAR_FACTORY, 0),
    "second_factory_turn": (Action.BUILD_WAR_FACTORY, 1),
    "depot_turn": (Action.BUILD_REPAIR_DEPOT, 0),
    "radar_turn": (Action.BUILD_RADAR, 0),
    "tech_turn": (Action.BUILD_TECH_CENTRE, 0),
}
"""Each one's building, and how many of its kind come before it."""
_AFTER = {
    "second_barracks_turn": ("barracks_turn",),
    "second_factory_turn": ("factory_turn",),
    "depot_turn": ("factory_turn",),
    "tech_turn": ("factory_turn", "radar_turn"),
}
_DEFENCES = {"anti_infantry": Action.BUILD_ANTI_INFANTRY, "anti_tank": Action.BUILD_ANTI_TANK}
_TROOPS = {
    action.name.lower().removeprefix("train_"): action
    for action in Action
    if action.name.startswith("TRAIN_") and action != Action.TRAIN_HARV
}
_SMALLEST_SHARE = 0.05
_COUNTS = {
    "harvesters": (1, 10),
    "early_infantry": (0, 60),
    "infantry_cash": (0, 1500),
    "max_infantry": (0, 120),
}
_BARS = {"attack_at": (1000, 36_000), "harass_at": (1000, 20_000), "expand_at": (4000, 30_000)}
"""At the top of its range, each of these means never."""

RANGES: dict[str, tuple[float, float]] = {
    "refineries": (1, 5),
    **dict.fromkeys(_TURNS, (1, 8)),
    "barracks_turn": (0, 4),
    **dict.fromkeys(_DEFENCES, (0, 8)),
    **dict.fromkeys(_TROOPS, (0, 1)),
    **_COUNTS,
    **_BARS,
    "rally": (0, 1),
    "scouts": (0, 1),
}


def strategy_of(numbers: Mapping[str, float]) -> Strategy:
    """A building waits for those that it needs, since the rules would wait for it for ever."""
    turns = {name: max(numbers[each] for each in (name, *_AFTER.get(name, ()))) for name in _TURNS}
    order = [(float(turn), Action.BUILD_REFINERY) for turn in range(1, round(numbers["refineries"]) + 1)]
    order += [(turn, _TURNS[name][0]) for name, turn in turns.items() if turn < NO_TURN]
    defences = [
        (index / count, action)
        for name, action in _DEFENCES.items()
        for count in [round(numbers[name])]
        for index in range(count)
    ]
    bars = {name: round(numbers[name]) if numbers[name] < top else NEVER for name, (_, top) in _BARS.items()}
    return Strategy(
        buildings=tuple(action for _, action in sorted(order, key=lambda each: each[0])),
        defences=tuple(action for _, action in sorted(defences)),
        troops={
            action: numbers[name] for name, action in _TROOPS.items() if numbers[name] >= _SMALLEST_SHARE
        },
        wait=Action.RALLY if numbers["rally"] >= 0.5 else Action.DEFEND,
        scouts=numbers["scouts"] >= 0.5,
        **{name: round(numbers[name]) for name in _COUNTS},
        **bars,
    )


def numbers_of(strategy: Strategy) -> dict[str, float]:
    """The nearest numbers. They have no place for anti-air defences."""
    numbers: dict[str, float] = {name: getattr(strategy, name) for name in (*_COUNTS, *_BARS, "scouts")}
    numbers |= {name: strategy.defences.count(action) for name, action in _DEFENCES.items()}
    most = max(strategy.troops.values())
    numbers |= {name: strategy.troops.get(action, 0) / most for name, action in _TROOPS.items()}
    numbers["refineries"] = strategy.buildings.count(Action.BUILD_REFINERY)
    numbers["rally"] = strategy.wait == Action.RALLY
    for name, (action, earlier) in _TURNS.items():
        places = [place for place, each in enumerate(strategy.buildings) if each == action][earlier:]
        before = strategy.buildings[: places[0]] if places else None
        numbers[name] = (
            NEVER if before is None else before.count(Action.BUILD_REFINERY) + 0.3 + len(before) / 20
        )
    return {name: float(min(max(numbers[name], low), high)) for name, (low, high) in RANGES.items()}
