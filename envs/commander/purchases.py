"""What the shipped Specs' actions buy."""

from collections.abc import Sequence

import numpy as np

from ...bridge.arrays import Array
from ...bridge.frame import NO_KIND
from ...bridge.units import Faction, Kind

_PRODUCTS: dict[str, Kind | tuple[Kind, Kind]] = {
    "build_power": Kind.POWER,
    "build_advanced_power": Kind.ADVANCED_POWER,
    "build_refinery": Kind.REFINERY,
    "build_barracks": (Kind.ALLIED_BARRACKS, Kind.SOVIET_BARRACKS),
    "build_war_factory": Kind.WAR_FACTORY,
    "build_radar": Kind.RADAR,
    "build_repair_depot": Kind.REPAIR_DEPOT,
    "build_tech_centre": (Kind.ALLIED_TECH, Kind.SOVIET_TECH),
    "build_airfield": (Kind.HELIPAD, Kind.AIRFIELD),
    "build_missile_silo": Kind.MISSILE_SILO,
    "build_anti_infantry": (Kind.PILLBOX, Kind.FLAME_TOWER),
    "build_anti_tank": (Kind.TURRET, Kind.TESLA_COIL),
    "build_anti_air": (Kind.AA_GUN, Kind.SAM_SITE),
    "train_e1": Kind.RIFLE,
    "train_e2": Kind.GRENADIER,
    "train_e3": Kind.ROCKET,
    "train_e4": Kind.FLAMETHROWER,
    "train_harv": Kind.HARVESTER,
    "train_jeep": Kind.RANGER,
    "train_apc": Kind.APC,
    "train_ftrk": Kind.FLAK_TRUCK,
    "train_1tnk": Kind.LIGHT_TANK,
    "train_2tnk": Kind.MEDIUM_TANK,
    "train_3tnk": Kind.HEAVY_TANK,
    "train_4tnk": Kind.MAMMOTH_TANK,
    "train_arty": Kind.ARTILLERY,
    "train_v2rl": Kind.V2,
    "train_mh60": Kind.BLACK_HAWK,
    "train_heli": Kind.LONGBOW,
    "train_yak": Kind.YAK,
    "train_mig": Kind.MIG,
    "expand": Kind.MCV,
    "expand_near": Kind.MCV,
    "expand_far": Kind.MCV,
    "capture_derrick": Kind.ENGINEER,
}
"""The Kind that each action queues. A pair has the Allies' and the Soviets'."""
_BATCHES = {"train_e1": 3, "train_e2": 2}
"""Cheap infantry is queued several at a time, or it would take most of a player's decisions."""


def purchases(actions: Sequence[str]) -> tuple[Array, Array]:
    """The Kind that each [faction, action] queues, or NO_KIND; and how many items each action queues."""
    products = np.zeros((len(Faction), len(actions)), np.int64)
    for number, name in enumerate(actions):
        products[:, number] = _PRODUCTS.get(name, NO_KIND)
    return products, np.array([_BATCHES.get(name, 1) for name in actions], np.int64)
