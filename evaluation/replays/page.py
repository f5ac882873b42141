"""A replay as one HTML file, which holds its own player and so needs no other version of this package."""

import base64
import html
import json
import re
from pathlib import Path
from string import Template

from ...agents.storage import write_atomically
from ...bridge.errors import InputError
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
    "timeline",
    "player",
)
_REPORT = "report.html"
_DATA = re.compile(r'<script id="replay" type="application/json">(.*?)</script>', re.DOTALL)


def write_page(replay: Replay, path: Path, before_report: bool = False) -> None:
    """The page links to the report in the folder above, if there is one or `before_report` promises one."""
    if replay.facts["format"] < FORMAT:
        raise InputError("a replay of an older format plays only in the page that it came in; copy that")
    linked = before_report or (path.resolve().parent.parent / _REPORT).is_file()
    data = json.dumps(
        {**replay.facts, "steps": base64.b64encode(replay.steps).decode()}, separators=(",", ":")
    )
    page = Template(_read("page.html")).substitute(
        title=html.escape(" against ".join(seat["name"] for seat in replay.facts["seats"])),
        style=_read("page.css"),
        back=f'<a id="report" href="../{_REPORT}">← Season report</a>' * linked,
        data=data.replace("<", "\\u003c"),  # no name can close the script element
        script="\n".join(_read(f"{name}.js") for name in _SCRIPTS),
    )
    write_atomically(path, page.encode(errors="xmlcharrefreplace"))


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


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")
