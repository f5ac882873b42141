"""The first release named versions by hashes of its source. They stand for version 1 of each part."""

from collections.abc import Mapping

_COMMANDER, _SIMULATOR, _BOTS = "e102c80831770e98", "d21d5fc29cdf2ebe", "bd1884fa31078aa7"


def declared_versions(stored: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """A stored fingerprint, in the terms of the fingerprint `now`.

    OpenRA's hash took in the install, which cannot be read back from it. It is taken to be today's install.
    """
    if stored["commander"] != _COMMANDER:
        return dict(stored)
    install = now["engine"].partition("+")[2]
    engine = "sim-1" if stored["engine"] == _SIMULATOR else f"openra-1+{install}"
    return {**stored, "commander": "v0-1", "engine": engine}


def declared_key(key: str) -> str:
    """A stored player's key."""
    return key.removesuffix(_BOTS) + "1" if key.startswith("bot:") and key.endswith(_BOTS) else key
