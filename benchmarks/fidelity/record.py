"""Keeps what OpenRA played, so that a run can be resumed, and the simulator judged again in seconds."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from openra_league.bridge.cache import cache_dir
from openra_league.bridge.openra.compiler import build_hash
from openra_league.bridge.openra.install import find_install

Case = TypeVar("Case")


def kept(
    study: str,
    version: str,
    cases: Sequence[Case],
    play: Callable[[Sequence[Case]], Iterable[tuple[int, Any]]],
) -> list[Any]:
    """Each case's result, playing only those that are not on record. `play` yields index and JSON value.

    A record holds for one build of OpenRA, one `version` of whatever plays, and one `repr` of the case.
    """
    path = cache_dir() / "fidelity" / f"{study}-{build_hash(find_install())}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    results = dict(json.loads(line) for line in lines if line.endswith("]"))
    keys = [hashlib.sha256(f"{version} {case!r}".encode()).hexdigest()[:16] for case in cases]
    missing = [index for index, key in enumerate(keys) if key not in results]
    for count, (place, result) in enumerate(play([cases[index] for index in missing]) if missing else (), 1):
        results[keys[missing[place]]] = result
        with path.open("a", encoding="utf-8") as file:
            file.write(json.dumps([keys[missing[place]], result]) + "\n")
        if count % 20 == 0:
            print(f"{study}: {count} of {len(missing)} on OpenRA", flush=True)
    return [results[key] for key in keys]


def in_order(results: Iterable[tuple[int, Any]]) -> list[Any]:
    return [result for _, result in sorted(results, key=lambda each: each[0])]
