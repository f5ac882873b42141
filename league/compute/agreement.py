"""What another process needs in order to work as this one does, and refusing one that would not."""

from collections.abc import Mapping
from typing import Any

from ...bridge.errors import InputError
from ...envs import plugins
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.spec import Spec

_WORDS = {
    "code": "code version",
    "spaces": "action or observation space",
    "engine": "engine build",
}


def fingerprint_of(config: EnvConfig) -> dict[str, str]:
    with BatchEnv(config, 1) as env:
        return env.fingerprint()


def refuse_if_different(name: str, theirs: Mapping[str, str], ours: Mapping[str, str]) -> None:
    """Compares two fingerprints, or the two versions of the `code`."""
    for part, own in ours.items():
        if theirs[part] != own:
            raise InputError(
                f"{name} is refused: its {_WORDS.get(part, part)} is {theirs[part]}, "
                f"and this machine's is {own}"
            )


def users_parts() -> dict[str, Any]:
    """The Specs, networks and other parts that the user has named. Players travel apart."""
    methods = ("forward", "loss", "step", "potential")
    return {
        name: found
        for name, found in plugins.loaded().items()
        if isinstance(found, Spec) or any(hasattr(found, each) for each in methods)
    }
