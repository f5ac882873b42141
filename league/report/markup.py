"""Building HTML and SVG so that text can never become markup."""

from collections.abc import Iterable, Sequence
from html import escape


class Markup(str):
    """Text that is already escaped."""

    __slots__ = ()


def tag(name: str, /, *children: str | Iterable[str], **attributes: str | float | None) -> Markup:
    """An element. Plain strings are escaped; `class_` is `class`, and `text_anchor` is `text-anchor`."""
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


def table(header: Sequence[str], rows: Iterable[Markup], class_: str) -> Markup:
    head = tag("thead", tag("tr", (tag("th", title) for title in header)))
    return tag("div", tag("table", head, tag("tbody", rows), class_=class_), class_="scrolls")


def section(title: str, explanation: str, *content: str | Iterable[str]) -> Markup:
    return tag("section", tag("h2", title), tag("p", explanation, class_="muted"), *content)
