"""The family `varied-N`: maps like those that people play. Users' logs name them, so they never change.

Its numbers follow OpenRA's tuning maps and the community's ladder maps, as `benchmarks/maps` measures them.
"""

import numpy as np

from ...maps import GameMap
from .ground import add_obstacles, connect
from .layout import lay_out
from .resources import add_derricks, add_ore


def varied_map(seed: int) -> GameMap:
    layout = lay_out(np.random.default_rng(seed))
    canvas, spawn = layout.canvas, layout.spawn
    ore, gems, mines = add_ore(layout)
    add_obstacles(layout, ore)
    connect(layout)
    derricks = add_derricks(layout, ore, mines)
    return GameMap(
        f"varied-{seed}",
        canvas.terrain,
        ore,
        gems & (ore > 0),
        tuple((x, y, bool(gems[y, x])) for y, x in np.argwhere(mines).tolist()),
        (spawn, canvas.twin(spawn)),
        derricks,
    )
