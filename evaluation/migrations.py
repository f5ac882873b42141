"""The first release named versions by hashes of its source. They stand for version 1 of each part."""

from collections.abc import Mapping

_COMMANDER, _SIMULATOR, _BOTS = "e102c80831770e98", "d21d5fc29cdf2ebe", "bd1884fa31078aa7"
_SUCCESSORS = {"sim-1": "sim-3", "sim-2": "sim-3", "openra-1": "openra-2", "v0-1": "v0-2"}


def declared_versions(stored: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """A stored fingerprint, in the terms of the fingerprint `now`.

    OpenRA's hash took in the install, which cannot be read back from it. It is taken to be today's install.
    """
    if stored["commander"] != _COMMANDER:
        return dict(stored)
    install = now["engine"].partition("+")[2]
    engine = "sim-1" if stored["engine"] == _SIMULATOR else f"openra-1+{install}"
    return {**stored, "commander": "v0-1", "engine": engine}


def carried_forward(versions: Mapping[str, str]) -> dict[str, str]:
    """The versions under which games kept under these still count.

    Later versions have corrected the engines and changed no rule, so the earlier ones' games are kept.
    """
    engine, plus, install = versions["engine"].partition("+")
    engine, commander = (_SUCCESSORS.get(each, each) for each in (engine, versions["commander"]))
    return {**versions, "engine": engine + plus + install, "commander": commander}


def declared_key(key: str) -> str:
    """A stored player's key."""
    return key.removesuffix(_BOTS) + "1" if key.startswith("bot:") and key.endswith(_BOTS) else key
