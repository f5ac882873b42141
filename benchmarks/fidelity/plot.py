"""One panel for each study, with OpenRA across and the simulator up."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from openra_league.bridge.arrays import Array


def save_plot(panels: Mapping[str, tuple[Array, Array]], path: Path) -> None:
    figure = Figure(figsize=(3 * len(panels), 3.2), layout="constrained")
    for axes, (title, (real, sim)) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        ends = min(real.min(), sim.min()), max(real.max(), sim.max())
        axes.plot(ends, ends, color="#999999", linewidth=1)
        axes.scatter(real, sim, s=14, color="#2a6fb0", alpha=0.7, linewidths=0)
        axes.set(xlabel="OpenRA", ylabel="simulator", aspect="equal")
        axes.set_title(title, fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
