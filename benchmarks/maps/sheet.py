"""A picture of many maps, at one scale."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from openra_league.bridge.maps import GameMap
from openra_league.envs.render import GEM_COLOUR, ORE_COLOUR, TERRAIN_COLOURS

COLUMNS = 10


def save_sheet(maps: Sequence[GameMap], path: Path) -> None:
    """Spawns are white, mines red and derricks cyan."""
    rows, side = -(-len(maps) // COLUMNS), max(max(each.width, each.height) for each in maps)
    figure = Figure(figsize=(1.5 * COLUMNS, 1.65 * rows), layout="constrained")
    for index, each in enumerate(maps):
        cells = TERRAIN_COLOURS[each.terrain]
        cells[each.ore > 0], cells[each.gems] = ORE_COLOUR, GEM_COLOUR
        axes = figure.add_subplot(rows, COLUMNS, index + 1)
        axes.imshow(cells, interpolation="nearest")
        for places, colour, size in (
            (each.spawns, "white", 16),
            (each.mines, "red", 1),
            (each.derricks, "cyan", 4),
        ):
            axes.scatter(
                [at[0] for at in places], [at[1] for at in places], size, colour, marker="s", linewidths=0
            )
        axes.set(xlim=(0, side), ylim=(side, 0))
        axes.set_title(each.name[:22], fontsize=8, loc="left")
        axes.set_axis_off()
    figure.savefig(path, dpi=100)
