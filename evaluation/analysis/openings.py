"""Naming an opening as players do, from the buildings and units of the first three minutes."""

from functools import lru_cache

import numpy as np

from ...bridge.units import ROLE, Kind, Role
from ...envs.course import CREDITS
from .sides import Side

AN_ARMY = 1000
"""Credits. A side that trained less than this in its opening has few units."""
_BARRACKS = (Kind.ALLIED_BARRACKS, Kind.SOVIET_BARRACKS)
_AFTER_A_REFINERY: dict[int, str] = {
    Kind.REFINERY: "double refinery",
    Kind.WAR_FACTORY: "fast factory",
    Kind.RADAR: "fast radar",
}


def openings(side: Side) -> list[str | None]:
    """Each game's opening, such as "fast factory, with vehicles". It is None unless the game is `whole`."""
    infantry, vehicles = (side.own(role).astype(np.int64) * CREDITS for role in ("infantry", "vehicles"))
    armies = np.select(
        [infantry + vehicles < AN_ARMY, vehicles > infantry], ["few units", "vehicles"], "infantry"
    )
    rows = zip(side.own("buildings")[:, :4].tolist(), armies.tolist(), side.whole.tolist(), strict=True)
    return [_name(army, *buildings) if whole else None for buildings, army, whole in rows]


@lru_cache(maxsize=4096)
def _name(army: str, *buildings: int) -> str:
    """`buildings` are the first four Kinds other than power plants, with 0 for any that were not built."""
    if not buildings[0]:
        return "nothing built"
    if buildings[0] in _BARRACKS:
        order = "double barracks" if sum(kind in _BARRACKS for kind in buildings) > 1 else "barracks first"
    else:
        order = _AFTER_A_REFINERY.get(buildings[1], "refinery first")
    # Later defences are mostly the answer to an attack, and so say more about the opponent.
    fortified = any(ROLE[kind] == Role.DEFENCE for kind in buildings[:3])
    return f"{order}, with {'defences' if fortified else army}"
