"""The strategies of the scripted bots. `tactics.py` plays them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ....envs.v0.actions import Action

_BARRACKS, _REFINERY, _FACTORY = Action.BUILD_BARRACKS, Action.BUILD_REFINERY, Action.BUILD_WAR_FACTORY
_DEPOT, _RADAR, _TECH = Action.BUILD_REPAIR_DEPOT, Action.BUILD_RADAR, Action.BUILD_TECH_CENTRE
_GUARD, _GUN, _FLAK = Action.BUILD_ANTI_INFANTRY, Action.BUILD_ANTI_TANK, Action.BUILD_ANTI_AIR
NEVER = 10**9


@dataclass(frozen=True)
class Strategy:
    """Power plants are added as needed, and whatever is destroyed is built again."""

    buildings: tuple[Action, ...]
    """In order."""
    harvesters: int
    troops: Mapping[Action, float]
    """Shares by number, within the infantry and within the vehicles."""
    attack_at: int
    """Army value. It varies by up to a fifth from game to game."""
    defences: tuple[Action, ...] = ()
    early_infantry: int = 0
    """How many foot soldiers are trained without regard to cash."""
    infantry_cash: int = 0
    """Further infantry is trained only with this much in hand, so that the other queues come first."""
    max_infantry: int = 120
    harass_at: int = NEVER
    """Army value from which it raids harvesters, until it is large enough to attack."""
    expand_at: int = NEVER
    """Tick. Every bot with a repair depot also expands when its ore runs low."""
    wait: Action = Action.RALLY
    """The stance between attacks."""
    scouts: bool = False


STRATEGIES = {
    "rush": Strategy(
        buildings=(_BARRACKS, _REFINERY, _BARRACKS, _REFINERY),
        harvesters=2,
        troops={Action.TRAIN_E1: 5, Action.TRAIN_E2: 1, Action.TRAIN_E3: 1},
        early_infantry=120,
        attack_at=1800,
    ),
    "tanks": Strategy(
        buildings=(_REFINERY, _BARRACKS, _REFINERY, _FACTORY, _DEPOT, _REFINERY, _FACTORY),
        harvesters=5,
        troops={Action.TRAIN_E1: 1, Action.TRAIN_2TNK: 1, Action.TRAIN_3TNK: 1},
        early_infantry=9,
        infantry_cash=300,
        max_infantry=18,
        attack_at=7000,
    ),
    "turtle": Strategy(
        buildings=(_BARRACKS, _REFINERY, _REFINERY, _FACTORY, _RADAR, _REFINERY, _DEPOT, _TECH),
        defences=(_GUARD, _GUARD, _GUN, _GUARD, _GUN, _FLAK, _GUN, _GUARD),
        harvesters=5,
        troops={
            Action.TRAIN_E1: 2,
            Action.TRAIN_E3: 1,
            Action.TRAIN_ARTY: 2,
            Action.TRAIN_V2RL: 2,
            Action.TRAIN_2TNK: 2,
            Action.TRAIN_4TNK: 1,
        },
        early_infantry=6,
        infantry_cash=200,
        attack_at=16000,
        wait=Action.DEFEND,
    ),
    "boom": Strategy(
        buildings=(
            _REFINERY,
            _REFINERY,
            _FACTORY,
            _REFINERY,
            _BARRACKS,
            _DEPOT,
            _BARRACKS,
            _REFINERY,
            _FACTORY,
        ),
        harvesters=9,
        troops={Action.TRAIN_E1: 2, Action.TRAIN_E3: 1, Action.TRAIN_2TNK: 1, Action.TRAIN_3TNK: 1},
        infantry_cash=400,
        expand_at=7000,
        attack_at=18000,
        wait=Action.DEFEND,
    ),
    "harass": Strategy(
        buildings=(_REFINERY, _BARRACKS, _REFINERY, _FACTORY, _REFINERY),
        harvesters=4,
        early_infantry=9,
        troops={
            Action.TRAIN_E3: 1,
            Action.TRAIN_E1: 2,
            Action.TRAIN_JEEP: 1,
            Action.TRAIN_1TNK: 2,
            Action.TRAIN_APC: 1,
            Action.TRAIN_FTRK: 2,
        },
        infantry_cash=500,
        harass_at=1500,
        attack_at=7000,
        scouts=True,
    ),
    "balanced": Strategy(
        buildings=(_BARRACKS, _REFINERY, _REFINERY, _FACTORY, _REFINERY, _DEPOT, _BARRACKS),
        harvesters=6,
        troops={Action.TRAIN_E1: 3, Action.TRAIN_E3: 1, Action.TRAIN_2TNK: 1, Action.TRAIN_3TNK: 1},
        early_infantry=15,
        infantry_cash=300,
        attack_at=10000,
        wait=Action.DEFEND,
        scouts=True,
    ),
}

_WAVES = Strategy(
    buildings=(_REFINERY, _REFINERY, _BARRACKS, _REFINERY, _FACTORY, _RADAR, _REFINERY, _DEPOT, _TECH),
    defences=(_GUARD, _GUARD, _GUN, _FLAK, _GUN, _GUARD),
    harvesters=4,
    troops={
        Action.TRAIN_E1: 3,
        Action.TRAIN_E2: 2,
        Action.TRAIN_E3: 2,
        Action.TRAIN_E4: 2,
        Action.TRAIN_JEEP: 2,
        Action.TRAIN_APC: 3,
        Action.TRAIN_FTRK: 1,
        Action.TRAIN_1TNK: 1,
        Action.TRAIN_2TNK: 2,
        Action.TRAIN_3TNK: 2,
        Action.TRAIN_4TNK: 1,
        Action.TRAIN_ARTY: 3,
        Action.TRAIN_V2RL: 1,
    },
    early_infantry=12,
    infantry_cash=100,
    max_infantry=24,
    attack_at=6000,
    wait=Action.DEFEND,
)

_TRICKLE = replace(
    _WAVES,
    buildings=(_REFINERY, _BARRACKS, _FACTORY, _REFINERY, _RADAR, _DEPOT, _TECH),
    defences=(_GUARD, _GUN) * 4,
    harvesters=2,
    early_infantry=8,
    max_infantry=12,
    attack_at=1500,
)

SPARRING = {
    "waves": _WAVES,
    "hoard": replace(_WAVES, attack_at=26000),
    "fort": replace(_WAVES, attack_at=NEVER),
    "trickle": _TRICKLE,
    "dawdle": replace(_TRICKLE, attack_at=6000),
}
"""Stand-ins for OpenRA's own bots, which the simulator lacks. Like them, they build a little of everything.

Their flamethrowers and APCs punish a mass of riflemen, and `fort` punishes waiting to be attacked.
`trickle` and `dawdle` are as poor as OpenRA's bots, so that a 50% handicap still leaves a close game.
"""
