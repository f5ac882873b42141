"""A replay as one HTML file, which holds its own player and so needs no other version of this package."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from ...agents.storage import write_atomically
from ...bridge.errors import InputError
from ..outputs import holds_season, is_study
from .recorder import FORMAT, Replay

_HERE = Path(__file__).parent
_SCRIPTS = (
    "steps",
    "shapes",
    "camera",
    "ore",
    "memory",
    "battlefield",
    "forces",
    "curves",
    "decisions",
    "timeline",
    "address",
    "player",
)
_DATA = re.compile(r'<script id="replay" type="application/json">(.*?)</script>', re.DOTALL)
_UNDECIDED = {"draw": "Both fell", "timeout": "Time ran out", "failed": "The game broke off"}


class Link(NamedTuple):
    """The way from a replay back to the page that lists it."""

    title: str
    address: str


def write_page(replay: Replay, path: Path, back: Link | None = None) -> None:
    """The page links to `back`, and to the report of the season or exploit in whose `replays` it lies."""
    if replay.facts["format"] < FORMAT:
        raise InputError("a replay of an older format plays only in the page that it came in; copy that")
    data = json.dumps(
        {**replay.facts, "steps": base64.b64encode(replay.steps).decode()}, separators=(",", ":")
    )
    names = seat_names(replay.facts)
    page = filled(
        "page.html",
        first=escape(names[0]),
        second=escape(names[1]),
        ending=escape(ending(names, [seat["outcome"] for seat in replay.facts["seats"]])),
        back=navigation(path, back),
        data=data.replace("<", "\\u003c"),  # no name can close the script element
        script="\n".join(_read(f"{name}.js") for name in _SCRIPTS),
    )
    write_atomically(path, page)


def read_page(path: Path) -> Replay:
    """The replay inside a saved page. One of an older format plays only in the page that it came in."""
    try:
        (text,) = _DATA.findall(path.read_text(encoding="utf-8-sig"))
        facts = json.loads(text)
        version, steps = int(facts["format"]), base64.b64decode(facts.pop("steps"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a replay page, or is damaged") from None
    if version > FORMAT:
        raise InputError(f"{path} has replay format {version}; upgrade openra-league to read it")
    return Replay(facts, steps)


def seat_names(facts: Mapping[str, Any]) -> tuple[str, str]:
    """The players' names. If both have the same, each gets its colour on the map."""
    first, second = (seat["name"] for seat in facts["seats"])
    return (f"{first} (blue)", f"{second} (red)") if first == second else (first, second)


def ending(names: Sequence[str], outcomes: Sequence[str]) -> str:
    return f"{names[outcomes.index('win')]} won" if "win" in outcomes else _UNDECIDED[outcomes[0]]


def navigation(path: Path, back: Link | None = None) -> str:
    """The HTML of the links that lead away from the page at `path`."""
    folder, links = path.resolve().parent, [back] if back else []
    owner = "Season" if holds_season(folder.parent) else "Exploit" if is_study(folder.parent) else None
    if owner and folder.name == "replays" and not (back and back.address.startswith("../report.html")):
        links.append(Link(f"{owner} report", "../report.html#replays"))
    return " ".join(
        f'<a class="back" href="{escape(address)}">← {escape(title)}</a>' for title, address in links
    )


def filled(template: str, **html: str) -> bytes:
    page = Template(_read(template)).substitute(html, style=_read("page.css"))
    return page.encode(errors="xmlcharrefreplace")


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")
