"""Plain names for kinds of actor and for actions, for readers who do not know that `3tnk` is a heavy tank."""

from ...bridge.units import NAMES, Kind

_IRREGULAR = {
    Kind.YARD: "construction yard",
    Kind.POWER: "power plant",
    Kind.ADVANCED_POWER: "advanced power plant",
    Kind.ALLIED_BARRACKS: "Allied barracks",
    Kind.SOVIET_BARRACKS: "Soviet barracks",
    Kind.ALLIED_TECH: "Allied tech centre",
    Kind.SOVIET_TECH: "Soviet tech centre",
    Kind.AA_GUN: "AA gun",
    Kind.SAM_SITE: "SAM site",
    Kind.RIFLE: "rifle infantry",
    Kind.ROCKET: "rocket soldier",
    Kind.MCV: "MCV",
    Kind.APC: "APC",
    Kind.MIG: "MiG",
    Kind.V2: "V2 launcher",
}
TITLES = tuple(_IRREGULAR.get(kind, kind.name.lower().replace("_", " ")) for kind in Kind)
"""The title of each Kind."""
_BY_NAME = dict(zip(NAMES, TITLES, strict=True))

BUILD, TRAIN = "build_", "train_"
"""A Spec's actions with these prefixes are shown as production, and any others as orders."""


def action_title(action: str) -> str:
    """`train_3tnk` is "train heavy tank"."""
    for prefix in (BUILD, TRAIN):
        if action.startswith(prefix):
            return f"{prefix[:-1]} {product_title(action.removeprefix(prefix))}"
    return action.replace("_", " ")


def product_title(name: str) -> str:
    return _BY_NAME.get(name, name.replace("_", " "))
