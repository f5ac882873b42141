"""Does an economy grow alike? Both seats follow one build order in peace, on each tuning map."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from openra_league.bridge.arrays import Array
from openra_league.bridge.engine import TICKS_PER_SECOND, EngineName, Game
from openra_league.bridge.maps import TUNING_MAPS
from openra_league.envs import red_alert_v1
from openra_league.envs.batch import BatchEnv
from openra_league.envs.v1.actions import Action
from openra_league.envs.v1.spec import SPEC

from .record import in_order, kept

MARKS = tuple(minutes * 60 * TICKS_PER_SECOND // 40 * 40 for minutes in (5, 10))
"""The last step of the fifth and of the tenth minute."""
BUILD_ORDERS = {
    "two refineries": "power barracks refinery refinery power war_factory",
    "five harvesters": "power refinery refinery power war_factory harv harv refinery power barracks",
    "technology": "power refinery refinery power war_factory harv radar advanced_power repair_depot "
    "tech_centre barracks",
    "infantry": "power barracks e1 e1 refinery e3 e3 e1 anti_infantry refinery power e3 e3 e1 war_factory",
}
Trial = tuple[str, str]
"""A build order and a map."""


def _actions(build_order: str) -> list[Action]:
    names = build_order.upper().split()
    return [Action.__members__.get(f"BUILD_{name}") or Action[f"TRAIN_{name}"] for name in names]


def _follow(env: BatchEnv, actions: Sequence[Action]) -> list[list[int]]:
    """By seat: the tick at which the last item stood, and the credits earned by each of MARKS.

    From then on it spends on rockets and defences, since ore that is kept fills the refineries.
    """
    frames, rows, done = env.engine.frames[0], [[0], [0]], [0, 0]
    while env.running[0]:
        chosen = [Action.NOOP, Action.NOOP]
        for seat, frame in enumerate(frames):
            legal = env.action_mask[0, seat]
            if done[seat] < len(actions):
                if legal[actions[done[seat]]]:
                    chosen[seat], done[seat] = actions[done[seat]], done[seat] + 1
            elif not rows[seat][0]:
                rows[seat][0] = 0 if frame["queues"]["length"].any() else int(frame["tick"])
            else:
                chosen[seat] = Action.TRAIN_E3 if frame["cash"] > 500 else Action.NOOP
                if frame["cash"] > 1500 and legal[Action.BUILD_ANTI_INFANTRY]:
                    chosen[seat] = Action.BUILD_ANTI_INFANTRY
                if frame["power_drain"] + 20 > frame["power_supply"] and legal[Action.BUILD_POWER]:
                    chosen[seat] = Action.BUILD_POWER
        env.step([chosen])
        if frames["tick"][0] in MARKS:
            for row, frame in zip(rows, frames, strict=True):
                row.append(int(frame["totals"]["earned"]))
    return rows


def play(engine: EngineName, trials: Sequence[Trial]) -> Iterator[tuple[int, Any]]:
    with red_alert_v1.batch_env(1, engine=engine, max_ticks=MARKS[-1], latency=0) as env:
        for index, (build_order, name) in enumerate(trials):
            env.start(0, Game(name, seed=TUNING_MAPS.index(name)))
            yield index, _follow(env, _actions(build_order))


def study() -> tuple[Array, Array]:
    """Prints the comparison, and returns [build order, map and seat, measure] on OpenRA and simulated."""
    trials = [(build_order, name) for build_order in BUILD_ORDERS.values() for name in TUNING_MAPS]
    both = (
        kept("build-orders", SPEC.label, trials, partial(play, "openra")),
        in_order(play("sim", trials)),
    )
    real, sim = (np.reshape(each, (len(BUILD_ORDERS), -1, 1 + len(MARKS))) for each in both)
    print(f"\nBuild orders, each the mean of {real.shape[1]} starts: OpenRA, and the simulator's error")
    print(f"{'':16}{'finished at tick':>18}{'earned in 5 min':>18}{'earned in 10 min':>18}")
    for name, truth, guess in zip(BUILD_ORDERS, real.mean(axis=1), sim.mean(axis=1), strict=True):
        print(
            f"{name:16}" + "".join(f"{a:11.0f}{b / a - 1:+7.1%}" for a, b in zip(truth, guess, strict=True))
        )
    errors = np.abs(sim / real - 1).reshape(-1, real.shape[2])
    print(f"{'single, mean':16}" + "".join(f"{error:18.1%}" for error in errors.mean(axis=0)))
    print(f"{'single, worst':16}" + "".join(f"{error:18.1%}" for error in errors.max(axis=0)))
    within = (errors <= (0.05, 0.15, 0.15)).sum(axis=0)
    print(f"{'within 5%, 15%':16}" + "".join(f"{f'{count} of {len(errors)}':>18}" for count in within))
    return real, sim
