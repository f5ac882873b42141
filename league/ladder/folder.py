"""A ladder's folder, and its record of the rules and of who was entered."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any, Self

from filelock import FileLock
from pydantic import Field, NonNegativeInt

from ...agents.isolation.policy import MAX_MOVE_SECONDS
from ...agents.storage import read_bytes, seal, unseal, write_atomically
from ...bridge.errors import InputError
from ...bridge.paths import expanded
from ...envs.config import EnvConfig
from ...envs.settings import Settings

LADDER_FORMAT = 1
"""The version of the folder's layout, of its record, and of the histories in its game log."""


class Code(Settings):
    """A copy of an entrant's code. The paths are relative to the ladder."""

    name: str
    """Such as `py:bot.py:Bot`, as seen from `folder`."""
    folder: str
    root: str
    """The folder from which its package, if it has one, is imported."""


class Version(Settings):
    """One player that was entered under a name."""

    name: str
    number: int = 1
    added: str = ""
    """The date, in UTC."""
    built_in: str | None = None
    """The name of a player that needs no file, such as `bot:blitz`."""
    file: str | None = None
    """The copy of its checkpoint or script, relative to the ladder."""
    code: Code | None = None
    """Its Policy, or the user's network that its checkpoint needs."""
    key: str | None = None
    """The Player's key. If a later release gives another, the player has changed."""
    spec: str | None = None

    @property
    def label(self) -> str:
        """Its name in the game log and in replays."""
        return f"{self.name} v{self.number}"


class Followed(Settings):
    """A season whose new snapshots become an entrant's next versions."""

    season: str
    seen: tuple[str, ...]


class Record(Settings):
    rules: dict[str, Any]
    """Every rule of EnvConfig and the list of maps, so that no later default plays a part."""
    move_timeout: float = Field(gt=0, le=MAX_MOVE_SECONDS)
    seed: NonNegativeInt
    versions: tuple[Version, ...] = ()
    """The oldest comes first."""
    retired: tuple[str, ...] = ()
    followed: dict[str, Followed] = Field(default_factory=dict)

    @cached_property
    def config(self) -> EnvConfig:
        return EnvConfig.parse(self.rules)

    @cached_property
    def by_label(self) -> dict[str, Version]:
        return {version.label: version for version in self.versions}

    @cached_property
    def newest(self) -> dict[str, Version]:
        """Each entrant's newest version, by name."""
        return {version.name: version for version in self.versions}

    @cached_property
    def playing(self) -> dict[str, Version]:
        """The newest version of each entrant that has not retired, by label."""
        return {each.label: each for name, each in self.newest.items() if name not in self.retired}

    def anchor(self, name: str) -> str:
        """The id of an entrant's section of the page. It stays the same as others come and go."""
        return f"entrant-{list(self.newest).index(name) + 1}"

    def changed(self, **fields: object) -> Self:
        return self.parse({name: getattr(self, name) for name in type(self).model_fields} | fields)


class LadderFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = expanded(path)
        self.record_path = self.path / "ladder.json"
        self.log_path = self.path / "games.sqlite"
        self.entrants_path = self.path / "entrants"
        """The copies, in a numbered folder for each version. No entrant's name is ever part of a path."""
        self.maps_path = self.path / "maps"
        """The copies of the user's own maps."""
        self.page_path = self.path / "index.html"
        self.replays_path = self.path / "replays"
        self.own_paths = (
            self.log_path,
            self.entrants_path,
            self.maps_path,
            self.page_path,
            self.replays_path,
        )

    def read(self) -> Record:
        if not self.record_path.is_file():
            raise InputError(f"{self.path} is not a ladder; `ladder add` makes one")
        return Record.parse(unseal(self.record_path, read_bytes(self.record_path), "ladder", LADDER_FORMAT))

    def write(self, record: Record) -> None:
        """The caller holds `lock("record")`, from before it read what it now changes."""
        sealed = seal("ladder", LADDER_FORMAT, record.model_dump(mode="json"))
        write_atomically(self.record_path, json.dumps(sealed, indent=1).encode())

    def stamp(self) -> tuple[int, ...]:
        """A value that changes whenever the record is written."""
        status = self.record_path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def check_free(self) -> None:
        """Refuse to make a ladder where it would replace the user's files."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; a ladder needs a folder")
        if (
            taken := [path.name for path in self.own_paths if path.exists()]
        ) and not self.record_path.is_file():
            raise InputError(f"{self.path} is not a ladder, and already holds {taken[0]}; use another folder")

    def lock(self, purpose: str) -> AbstractContextManager[object]:
        """Wait for other commands. The operating system frees a lock if its holder dies."""
        return FileLock(self.path / f".{purpose}.lock")

    @contextmanager
    def turn(self) -> Iterator[None]:
        """The right to play a round. A run that waits holds the queue, so two runs take turns."""
        games = FileLock(self.path / ".games.lock")
        with self.lock("queue"):
            held = games.acquire()
        with held:
            yield
