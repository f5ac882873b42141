"""How long `rank` takes, from the start of the command to its end.

python benchmarks/rating_speed.py table          1,000 players and a million games, from a CSV file
python benchmarks/rating_speed.py checkpoints DIR    50 checkpoints of a season or folder, played to σ < 1
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from openra_league.bridge.cache import cache_dir
from openra_league.evaluation.ratings.skill import MARGIN, MU, NOISE, SIGMA
from openra_league.league.players import checkpoints_in

CHECKPOINTS = 50


def command(*arguments: object, cache: Path) -> Any:
    """Run `openra-league ARGUMENTS --json`, print the time that it took, and return its output."""
    start, before = time.perf_counter(), os.times()
    main = "from openra_league.league.cli.main import main; main()"
    output = subprocess.check_output(
        [sys.executable, "-c", main, *map(str, arguments), "--json"],
        env={**os.environ, "OPENRA_LEAGUE_CACHE": str(cache)},
    )
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{arguments[0]}: {time.perf_counter() - start:.1f} s, {cpu:.1f} CPU s")
    return json.loads(output)


def table(scratch: Path) -> None:
    rng = np.random.default_rng(0)
    skills, a = rng.normal(MU, SIGMA, 1000), rng.integers(1000, size=10**6)
    b = (a + rng.integers(1, 1000, len(a))) % 1000
    lead = skills[a] - skills[b] + rng.normal(0, NOISE**0.5, len(a))
    rows = zip(a.tolist(), b.tolist(), np.where(abs(lead) < MARGIN, 0.5, lead > 0).tolist(), strict=True)
    path = scratch / "results.csv"
    path.write_text("player_a,player_b,result\n" + "".join(f"p{a},p{b},{score:g}\n" for a, b, score in rows))
    ranking = command("rank", path, cache=scratch)
    error = np.std([each["mu"] - skills[int(each["name"][1:])] for each in ranking["players"]])
    print(f"{len(ranking['players'])} players, {ranking['games']:,} games, μ off by {error:.2f}")


def checkpoints(scratch: Path, source: str) -> None:
    files = list(checkpoints_in(Path(source)).values())
    if len(files) < CHECKPOINTS:
        sys.exit(f"{source} has {len(files)} checkpoints; this needs {CHECKPOINTS}")
    folder, cache = scratch / "players", scratch / "cache"
    folder.mkdir()
    for index in np.linspace(0, len(files) - 1, CHECKPOINTS).round().astype(int):
        shutil.copy(files[index], folder)
    # The kernels are compiled beforehand, and no game is kept from an earlier ranking.
    command("match", files[0], files[-1], "--games", 2, cache=cache_dir())
    shutil.copytree(cache_dir() / "kernels", cache / "kernels")
    ranking = command("rank", folder, "--sigma", 1, "--workers", 2, cache=cache)
    mu, sigma = np.array([(each["mu"], each["sigma"]) for each in ranking["players"]]).T
    print(f"{len(mu)} players, {ranking['played']:,} games, σ ≤ {sigma.max():.3f}, spread {mu.std():.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        match sys.argv[1:]:
            case ["table"]:
                table(Path(temporary))
            case ["checkpoints", source]:
                checkpoints(Path(temporary), source)
            case _:
                sys.exit(__doc__)
