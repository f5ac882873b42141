"""An ablation's scores against its panel: as tables for the terminal and the page, and against each key."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...evaluation.ratings.leaderboard import ENGINE_TITLES
from ..files.ablation_summary import label, read_summary
from .charts import POSITIVE, Series, line_chart
from .figures import counted, listed, with_interval
from .groups import Group
from .markup import Markup, section, table, tag

Summary = Mapping[str, Any]
_GREY, _HEIGHT = 9, 220


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def variant_table(summary: Summary) -> Table:
    rows = [
        (each["variant"], each["budget"], _score(each), each["against"] or "", each["verdict"])
        for each in summary["variants"]
    ]
    return Table(("variant", "budget", "score (95% interval)", "against", "verdict"), rows)


def key_table(summary: Summary) -> Table:
    rows = [
        ("" if place else key, label(each["value"]), _score(each))
        for key, levels in summary["grid"].items()
        for place, each in enumerate(levels)
    ]
    return Table(("key", "value", "score (95% interval)"), rows)


def exploiter_table(summary: Summary) -> Table:
    rows = []
    for each in summary["variants"]:
        if found := each["exploitability"]:
            compared = ("", "", "")
            if "verdict" in found:
                gap = with_interval(found["difference"], found["difference_interval"], "+")
                compared = (each["against"], gap, found["verdict"])
            rows.append((each["variant"], _score(found), *compared))
    return Table(("variant", "exploiter's score", "against", "difference", "verdict"), rows)


def scores_caption(summary: Summary) -> str:
    return (
        f"{summary['games']} games against each of {listed(summary['panel'], 8)} on "
        f"{ENGINE_TITLES[summary['engine']]}; intervals are over {counted(len(summary['seeds']), 'seed')}."
    )


def score_sections(groups: Sequence[Group]) -> Iterator[Markup]:
    """What `ablate` measured, if the groups include all the variants of one ablation."""
    variants = {each.season.path.parent for group in groups for each in group.seasons}
    folder = min(variants).parent
    summary = read_summary(folder)
    if not summary or not variants >= {folder / each["variant"] for each in summary["variants"]}:
        return
    if summary["grid"]:
        explanation = (
            "The blue line is the mean over all settings of the other keys, and its band is the 95% interval "
            "over the seeds. Each grey line is one of those settings: where they are not parallel, the keys "
            "interact, or the noise is large."
        )
        charts = tag("div", (_chart(summary, key) for key in summary["grid"]), class_="charts")
        yield section("Score against each key", explanation, charts)
    tables = (each for each in (variant_table(summary), exploiter_table(summary)) if each.rows)
    shown = (table([title.capitalize() for title in each.header], each.rows, "gains") for each in tables)
    yield section("Score against the panel", scores_caption(summary), shown)


def _score(entry: Mapping[str, Any]) -> str:
    return with_interval(entry["score"], entry["interval"])


def _chart(summary: Summary, key: str) -> Markup:
    levels = summary["grid"][key]
    if all(isinstance(each["value"], int | float) for each in levels):
        levels = sorted(levels, key=lambda each: each["value"])
    scores = {each["variant"]: each["score"] for each in summary["variants"]}
    x, marks = np.arange(0.5, len(levels), dtype=np.float64), [label(each["value"]) for each in levels]
    # Each value lists its variants in the same order of the other keys' settings.
    settings = list(zip(*(each["variants"] for each in levels), strict=True))
    series = [
        Series("", x, np.array([scores[name] for name in names]), colour=_GREY, labels=names)
        for names in settings
        if len(settings) > 1
    ]
    mean, low, high = np.array([(each["score"], *each["interval"]) for each in levels]).T
    hints = [f"{key} = {mark}: {_score(each)}" for mark, each in zip(marks, levels, strict=True)]
    series.append(Series("", x, mean, (low, high), hints, colour=0))
    return line_chart(f"Score by {key}", series, POSITIVE, _HEIGHT, unit=key, marks=marks)
