"""Reading the versions and players' keys that earlier releases stored."""

import re
from collections.abc import Mapping
from typing import Any

from .versions import Versions, commanders

_COMMANDER, _SIMULATOR, _BOTS = "e102c80831770e98", "d21d5fc29cdf2ebe", "bd1884fa31078aa7"
_SUCCESSORS = {"sim-1": "sim-3", "sim-2": "sim-3", "openra-1": "openra-2", "v0-1": "v0-2"}


def declared_versions(stored: Versions, now: Mapping[str, str]) -> dict[str, Any]:
    """Stored versions, with the first release's hashes of source code replaced by version 1 of each part.

    Its hash for OpenRA also covered the install, so the install in the fingerprint `now` is assumed.
    """
    if stored["commander"] != _COMMANDER:
        return dict(stored)
    install = now["engine"].partition("+")[2]
    engine = "sim-1" if stored["engine"] == _SIMULATOR else f"openra-1+{install}"
    return {**stored, "commander": "v0-1", "engine": engine}


def carried_forward(stored: Versions, now: Mapping[str, str]) -> dict[str, str]:
    """The fingerprint under which the games that were kept with the `stored` versions still count.

    Later versions have corrected the engines and changed no rule, so the earlier ones' games are kept.
    """
    versions, (spec,) = declared_versions(stored, now), commanders(now)
    engine, plus, install = versions["engine"].partition("+")
    commander = commanders(versions).get(spec, now["commander"])
    return {
        "engine": _SUCCESSORS.get(engine, engine) + plus + install,
        "commander": _SUCCESSORS.get(commander, commander),
    }


def spec_in_key(key: str) -> str | None:
    """The name of a player's Spec, for a game log of format 1, in which only the player's key tells it."""
    if not key or key.startswith(("py:", "openra:")):
        return None
    mark = re.search(r":([^:]+)-\d+(:greedy)?$", key)
    return mark[1] if mark else "v0"


def declared_key(key: str) -> str:
    """A stored key, with the first release's hash of the bots' source code replaced by version 1."""
    return key.removesuffix(_BOTS) + "1" if key.startswith("bot:") and key.endswith(_BOTS) else key
