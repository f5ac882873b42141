"""What Ray's workers and learner processes share: each must run our code, and be sent the user's."""

import os
import socket
from collections.abc import Mapping
from typing import Any

from ...bridge.errors import InputError
from ...envs import plugins
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ...envs.spec import Spec
from ..files.version import source_version

_WORDS = {"code": "code version", "spaces": "action or observation space", "engine": "engine build"}


class Member:
    """The far end of a worker, in a process that has the network address `address`."""

    def __init__(self, address: str) -> None:
        self.address = address

    def introduce(self) -> tuple[str, dict[str, str]]:
        """This process's id and machine, for messages, and the version of the code that it runs."""
        return f"{os.getpid()} on {socket.gethostname()} ({self.address})", code_fingerprint()

    def provide(self, parts: Mapping[str, Any]) -> None:
        """Take the users' parts, by their names."""
        plugins.provide(parts)

    def fingerprint(self, config: EnvConfig) -> dict[str, str]:
        return fingerprint_of(config)


def code_fingerprint() -> dict[str, str]:
    return {"code": source_version()}


def fingerprint_of(config: EnvConfig) -> dict[str, str]:
    with BatchEnv(config, 1) as env:
        return env.fingerprint()


def refuse_if_different(name: str, theirs: Mapping[str, str], ours: Mapping[str, str]) -> None:
    """Raises InputError unless the worker `name` has our fingerprint."""
    for part, own in ours.items():
        if theirs[part] != own:
            raise InputError(
                f"{name} is refused: its {_WORDS.get(part, part)} is {theirs[part]}, "
                f"and this machine's is {own}"
            )


def unsent_parts(sent: set[str]) -> tuple[dict[str, Any], list[str]]:
    """The users' Specs, networks and other parts that are not in `sent` yet, and their modules.

    Their names are added to `sent`. Players are not among them, as they travel with their games.
    """
    methods = ("forward", "loss", "step", "potential")
    parts = {
        name: found
        for name, found in plugins.loaded().items()
        if name not in sent and (isinstance(found, Spec) or any(hasattr(found, each) for each in methods))
    }
    sent |= parts.keys()
    return parts, [plugins.split(name)[0] for name in parts]
