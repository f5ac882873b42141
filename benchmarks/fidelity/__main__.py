"""Measures the simulator against the installed OpenRA: python -m benchmarks.fidelity."""

import argparse
from pathlib import Path

from openra_league.bridge.errors import InputError
from openra_league.bridge.threads import usable_cores

from . import build_orders, combined_arms, duels, round_robin

STUDIES = ("build-orders", "duels", "combined-arms", "round-robin")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=STUDIES, action="append", help="default: all")
    parser.add_argument("--duels", type=int, default=200)
    parser.add_argument("--calibration", action="store_true", help="play the duels that calibration may use")
    parser.add_argument("--games", type=int, default=40, help="of each pair in the round robin")
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--plot", type=Path, metavar="FILE.png", help="needs matplotlib")
    options = parser.parse_args()
    wanted, panels = options.only or STUDIES, {}
    if "build-orders" in wanted:
        real, sim = build_orders.study()
        panels["Build order finished, 1,000 ticks"] = real[..., 0] / 1000, sim[..., 0] / 1000
        panels["Earned in 5 and 10 min, 1,000 credits"] = real[..., 1:] / 1000, sim[..., 1:] / 1000
    if "duels" in wanted:
        panels["Duels: margin of the first army"] = duels.study(options.duels, options.calibration)
    if "combined-arms" in wanted:
        margins = duels.study(options.duels, options.calibration, combined_arms.draw, sieges=True)
        panels["Duels with aircraft and sieges"] = margins
    if "round-robin" in wanted:
        panels["Round robin: pair scores"] = round_robin.study(
            round_robin.FIELD, options.games, options.workers
        )
    if options.plot:
        from .plot import save_plot

        save_plot(panels, options.plot)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        raise SystemExit(f"error: {error}") from None
