"""Building HTML and SVG so that text can never become markup."""

import os
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from ...agents.storage import write_atomically


class Markup(str):
    """Text that is already escaped."""

    __slots__ = ()


# The policy makes the browser itself refuse any script, and anything from another file or host.
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def tag(name: str, /, *children: str | Iterable[str], **attributes: str | float | None) -> Markup:
    """An HTML element. Plain strings are escaped; `class_` is `class`, and `text_anchor` is `text-anchor`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    inside = "".join(part if isinstance(part, Markup) else escape(part) for part in parts)
    return Markup(f"<{name}{written}>{inside}</{name}>")


def _value(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{value:.1f}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], class_: str) -> Markup:
    """Each cell carries its column's title, for a narrow screen, on which a row becomes a card."""
    head = tag("thead", tag("tr", (tag("th", title, scope="col") for title in header)))
    body = (
        tag("tr", (tag("td", cell, data_title=title) for title, cell in zip(header, row, strict=True)))
        for row in rows
    )
    return tag("table", head, tag("tbody", body), class_=f"rows {class_}")


def terms(meanings: Mapping[str, str], class_: str) -> Markup:
    entries = (tag("div", tag("dt", term), tag("dd", meaning)) for term, meaning in meanings.items())
    return tag("dl", entries, class_=class_)


def section(title: str, explanation: str, *content: str | Iterable[str]) -> Markup:
    """A link leads to it by its title, as in `#who-beats-whom`."""
    heading = tag("h2", title), tag("p", explanation, class_="muted")
    return tag("section", *heading, *content, id="-".join(title.lower().split()))


def link(target: Path, page: Path) -> str:
    """A relative link from `page` to `target`, which still works when both are moved together."""
    try:
        relative = Path(os.path.relpath(target.resolve(), page.resolve().parent))
    except ValueError:  # on another drive
        return target.resolve().as_uri()
    return quote(os.fsencode(relative.as_posix()))


def write_document(path: Path, title: str, content: Iterable[Markup], reload: int | None = None) -> None:
    """With `reload`, the browser reads the file again after so many seconds."""
    style = Markup(Path(__file__).with_name("style.css").read_text(encoding="utf-8"))
    # The file is named, since Chromium would otherwise not reload an address that ends in a #section.
    again = Markup(
        f'<meta http-equiv="refresh" content="{reload}; url={quote(path.name)}">' if reload else ""
    )
    head = tag("head", _HEAD, again, tag("title", title), tag("style", style))
    page = tag("html", head, tag("body", tag("main", tag("h1", title), content)), lang="en")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, f"<!doctype html>\n{page}\n".encode(errors="xmlcharrefreplace"))
