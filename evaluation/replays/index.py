"""Listing the replays in a folder."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Self
from urllib.parse import quote

from ...agents.storage import write_atomically
from ...bridge.errors import InputError
from ..outputs import Output
from ..ratings.leaderboard import ENGINE_TITLES
from .page import Link, ending, filled, navigation, read_page, seat_names

INDEX = "index.html"


@dataclass(frozen=True)
class Entry:
    """What a list says of one saved replay."""

    path: Path
    names: tuple[str, str]
    """By seat. Two players of one name are told apart by their colours."""
    outcomes: tuple[str, str]
    factions: str
    map: str
    length: str
    engine: str

    @classmethod
    def read(cls, path: Path) -> Self:
        facts = read_page(path).facts
        first, second = facts["seats"]
        return cls(
            path,
            seat_names(facts),
            (first["outcome"], second["outcome"]),
            f"{first['faction'].title()} against {second['faction'].title()}",
            facts["map"]["name"],
            "{}:{:02}".format(*divmod(facts["ticks"][-1] // facts["ticks_per_second"], 60)),
            ENGINE_TITLES[facts["engine"]],
        )

    @classmethod
    def read_all(cls, paths: Iterable[Path]) -> list[Self]:
        """Files that are damaged, or are not replays, are left out."""
        entries = []
        for path in paths:
            with suppress(InputError, LookupError, ValueError, TypeError):
                entries.append(cls.read(path))
        return entries

    @property
    def title(self) -> str:
        return " against ".join(self.names)

    @property
    def result(self) -> str:
        return ending(self.names, self.outcomes)


def index_link(page: Path) -> Link | None:
    """The link from a replay to its row in the folder's index, unless another file has the index's name."""
    return Link("All replays", f"{INDEX}#{_address(page)}") if _is_free(page.with_name(INDEX)) else None


def write_index(folder: Path) -> None:
    """List every replay in the folder, earlier matches' too. Only an earlier index is ever replaced."""
    path = folder / INDEX
    if _is_free(path) and (entries := Entry.read_all(sorted(folder.glob("*.html")))):
        title = f"{len(entries):,} replay{'s' * (len(entries) != 1)}"
        write_atomically(
            path, filled(INDEX, title=title, back=navigation(path), rows="\n".join(map(_row, entries)))
        )


def _row(entry: Entry) -> str:
    address = _address(entry.path)
    facts = (f"{entry.result} at {entry.length}", entry.factions, entry.map, entry.engine, entry.path.stem)
    cells = "".join(f"<span>{escape(fact)}</span>" for fact in facts)
    return f'<li id="{address}"><a href="{address}">{escape(entry.title)}</a>{cells}</li>'


def _address(page: Path) -> str:
    return quote(os.fsencode(page.name))


def _is_free(path: Path) -> bool:
    return not path.exists() or (path.is_file() and Output.REPLAY_INDEX.is_in(path))
