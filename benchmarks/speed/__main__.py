"""Time each case with this checkout, and beside it with another, such as the last release.

Each timing is a new process, after one that has compiled the kernels and the bytecode.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .cases import CASES

HERE = Path(__file__).parent


def seconds(checkout: Path, case: str, size: int, scratch: Path) -> float:
    """The case's seconds on the clock, with the package of that checkout."""
    if not (package := scratch / "openra_league").exists():
        scratch.mkdir()
        package.symlink_to(checkout.resolve())
    paths = {"PYTHONPATH": f"{scratch}{os.pathsep}{HERE}", "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode"}
    environment = os.environ | paths | {"PYTHONDONTWRITEBYTECODE": "", "OPENRA_LEAGUE_CACHE": str(scratch)}
    shutil.rmtree(scratch / "rankings", ignore_errors=True)  # `rank` would count its earlier games.
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, str(HERE / "cases.py"), case, str(size)]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{case} failed in {checkout}: {run.stderr.strip().rpartition(chr(10))[2]}")
    return float(run.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("other", nargs="?", type=Path, metavar="OTHER", help="the folder of another checkout")
    parser.add_argument(
        "--only", nargs="+", choices=CASES, default=CASES, metavar="CASE", help=", ".join(CASES)
    )
    parser.add_argument("--repeats", type=int, default=1, help="take the best of this many timings")
    options = parser.parse_args()
    if options.other and not (options.other / "league").is_dir():
        parser.error(f"{options.other} is not a checkout of openra-league")
    checkouts = [HERE.parents[1], *filter(None, [options.other])]
    with tempfile.TemporaryDirectory() as scratch:
        sides = [(checkout, Path(scratch, str(index))) for index, checkout in enumerate(checkouts)]
        for name in options.only:
            case = CASES[name]
            for checkout, folder in sides * (name != "first-match"):
                seconds(checkout, name, min(case.sizes[0], 20), folder)
            for size in case.sizes:
                rounds = [
                    [seconds(checkout, name, size, folder) for checkout, folder in sides]
                    for _ in range(options.repeats)
                ]
                ours, *theirs = map(min, zip(*rounds, strict=True))
                ratio = "".join(f", {each / ours:.2f} times as fast" for each in theirs)
                print(
                    f"{name:18} {size:9,} {case.unit:6} {ours:6.2f} s, {size / ours:9,.1f}/s{ratio}",
                    flush=True,
                )


main()
