"""The size of a 30-minute replay with full armies, and how long its page takes to open and to scrub.

python benchmarks/replay_size.py [PAGE.html…]      needs Chromium and chromedriver
"""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from openra_league.bridge.arrays import Array
from openra_league.bridge.engine import Game
from openra_league.bridge.frame import FRAME, MAX_ACTORS
from openra_league.bridge.sim.generator import generate_map
from openra_league.bridge.units import FIGHTS
from openra_league.envs.config import EnvConfig
from openra_league.envs.results import GameResult, Outcome
from openra_league.evaluation.replays import Recorder, Replay, write_page

TICKS = 45_000
# Each jump is timed to the end of layout, and of drawing, which reading a pixel forces.
SCRUB = """
const slider = element("time"), times = [];
for (let jump = 0; jump < 200; jump++) {
    const began = performance.now();
    slider.value = (jump * 7919) % replay.ticks.length;
    slider.oninput();
    times.push((document.body.offsetHeight, field.getImageData(0, 0, 1, 1), performance.now() - began));
}
return times;
"""


def full_armies(decision_ticks: int = 40, seed: int = 0) -> Iterator[Array]:
    """Worse than any game: both Frames are full, and every unit is seen, moves at random and is shot at."""
    rng, frames = np.random.default_rng(seed), np.zeros(2, FRAME)
    own, shape = frames["own"], (2, MAX_ACTORS)
    frames["own_count"] = frames["enemy_count"] = MAX_ACTORS
    own["id"], born, reach = (
        np.arange(1, 2 * MAX_ACTORS + 1).reshape(shape),
        2 * MAX_ACTORS,
        decision_ticks / 16,
    )
    own["kind"], own["value"] = rng.choice(np.flatnonzero(FIGHTS), shape), 500
    own["x"], own["y"] = rng.uniform(0, 64, (2, *shape))
    for tick in range(0, TICKS + 1, decision_ticks):
        for axis in "xy":
            own[axis] = (own[axis] + rng.uniform(-reach, reach, shape)).clip(0, 64)
        health = own["health"] - rng.integers(1, 20, shape) * (rng.random(shape) < decision_ticks / 200)
        dead = health <= 0
        own["health"] = np.where(dead, 100, health)
        own["id"][dead] = born + 1 + np.arange(dead.sum())
        born += int(dead.sum())
        frames["totals"]["lost"] += 500 * dead.sum(axis=1)
        frames["tick"], frames["enemies"], frames["cash"] = tick, own[::-1], rng.integers(20_000, size=2)
        frames["ore"][:, ::4, ::4] = rng.integers(6000, size=frames["ore"][:, ::4, ::4].shape)
        yield frames


def record(steps: Iterable[Array], decision_ticks: int = 40, ticks: int = TICKS) -> Replay:
    """Frames that no engine played, through the real Recorder. Actions are random."""
    recorder, rng = Recorder(), np.random.default_rng(0)
    config, game = EnvConfig(decision_ticks=decision_ticks), Game("generated-0", 0)
    for frames in steps:
        engine = SimpleNamespace(frames=[frames], load_map=lambda name: generate_map(0))
        env = SimpleNamespace(engine=engine, config=config, running=[frames["tick"][0] < ticks])
        arena: Any = SimpleNamespace(env=env, game=lambda row: game, actions=rng.integers(34, size=(1, 2)))
        recorder.watch(0, 0, arena)
    outcomes = (Outcome.TIMEOUT, Outcome.TIMEOUT)
    result = GameResult("sim", game, outcomes, ticks, "", ({}, {}), ((), ()))
    return recorder.finish(0, result, ("first", "second"))


def main() -> None:
    from selenium import webdriver
    from selenium.webdriver.support.ui import WebDriverWait

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in (
        "--headless=new",
        "--no-sandbox",
        "--window-size=1400,1000",
        "--disable-background-networking",
    ):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with tempfile.TemporaryDirectory() as folder, webdriver.Chrome(options, service) as browser:
        pages = [Path(each).resolve() for each in sys.argv[1:]]
        for decision_ticks in (40, 25):
            pages.append(Path(folder) / f"full-armies-{decision_ticks}-ticks.html")
            write_page(record(full_armies(decision_ticks), decision_ticks), pages[-1])
        for page in pages:
            browser.get(page.as_uri())
            ready = "return document.body.dataset.ready && performance.now()"
            opened = WebDriverWait(browser, 60, 0.02).until(lambda each: each.execute_script(ready))  # noqa: B023
            median, slow = np.percentile(browser.execute_script(SCRUB), (50, 95))
            print(
                f"{page.name}: {page.stat().st_size / 1e6:.2f} MB, opens in {opened / 1000:.1f} s, "
                f"a jump takes {median:.1f} ms ({slow:.1f} at the 95th percentile)"
            )


if __name__ == "__main__":
    main()
