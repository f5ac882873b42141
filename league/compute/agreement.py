"""Each worker must play as this machine does, and must be sent the user's parts."""

from collections.abc import Mapping
from typing import Any

from ...bridge.errors import InputError
from ...envs import plugins
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.spec import Spec

_WORDS = {"code": "code version", "spaces": "action or observation space", "engine": "engine build"}


def fingerprint_of(config: EnvConfig) -> dict[str, str]:
    with BatchEnv(config, 1) as env:
        return env.fingerprint()


def refuse_if_different(name: str, theirs: Mapping[str, str], ours: Mapping[str, str]) -> None:
    """Raises InputError unless the worker `name` has our fingerprint."""
    for part, own in ours.items():
        if theirs[part] != own:
            what = _WORDS.get(part, part)
            raise InputError(f"{name} is refused: its {what} is {theirs[part]}, and this machine's is {own}")


def users_parts() -> dict[str, Any]:
    """The user's Specs, networks and other parts, by name. Players travel with their games instead."""
    methods = ("forward", "loss", "step", "potential")
    return {
        name: found
        for name, found in plugins.loaded().items()
        if isinstance(found, Spec) or any(hasattr(found, each) for each in methods)
    }
