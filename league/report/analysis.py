"""The section of a report that says why a player loses."""

from collections.abc import Iterator, Mapping, Sequence

from ...evaluation.analysis import Analysis, Finding
from ...evaluation.analysis.endings import LOSS_KINDS
from ...evaluation.analysis.sentences import SHARED, decisions, nothing_found
from . import plots
from .charts import line_chart
from .figures import clock, counted
from .markup import Markup, section, table, tag

TITLE = "Why it loses"


def why_it_loses(found: Analysis, links: Mapping[int, str], title: str = TITLE) -> Markup:
    """`links` gives the address of a replay for some of `found.examples`."""
    explanation = (
        f"From {counted(len(found.games), 'game')} of {found.name}. A win scores 1, and a draw or timeout ½. "
        "A finding is beyond the noise, allowing for the number of comparisons and for paired games."
    )
    return section(title, explanation, _parts(found, links) if found.games else ())


def _parts(found: Analysis, links: Mapping[int, str]) -> Iterator[Markup]:
    if found.findings:
        yield _findings(found.findings, links)
    elif not found.shared_findings:
        yield tag("p", nothing_found(found))
    if found.shared_findings:
        yield tag("p", SHARED, class_="muted")
        yield _findings(found.shared_findings, links)
    if found.loss_kinds:
        yield tag("h3", "How it lost")
        yield _losses(found, links)
    if charts := plots.curves(found).values():
        yield tag("h3", "In wins and in losses")
        yield tag(
            "p",
            "Means over the games still running, with 95% intervals. A game is decided once the winner owns "
            f"a quarter more than the loser, for good. {decisions(found)}",
            class_="muted",
        )
        drawn = (line_chart(each.title, each.series, each.bounds, unit="minutes") for each in charts)
        yield tag("div", drawn, class_="charts pair")
    yield tag("h3", "Score by factor")
    yield tag(
        "p",
        "Each score has its 95% interval and its number of games, and the dashed line is the score in all "
        "games. One interval in twenty misses by chance, so go by the findings.",
        class_="muted",
    )
    yield tag("div", map(_breakdown, plots.breakdowns(found).values()), class_="factors")


def _watch(text: str, address: str, moment: str = "") -> Markup:
    """The link has the name of the replay's file, by which the replay leads back to it."""
    return tag("a", text, href=address + moment, id=address.rpartition("/")[2])


def _findings(findings: Sequence[Finding], links: Mapping[int, str]) -> Markup:
    def item(finding: Finding) -> Markup:
        counts = tag("small", f"({finding.games:,} and {finding.other_games:,} games)")
        replay = [_watch("Watch one", links[finding.game])] if finding.game in links else []
        return tag("li", finding.text, " ", counts, " ", replay)

    return tag("ul", map(item, findings), class_="findings")


def _losses(found: Analysis, links: Mapping[int, str]) -> Markup:
    def replay(kind: str) -> str:
        if (game := found.typical_losses.get(kind, -1)) not in links:
            return ""
        start = clock(60 * max(found.decided[game] - 1, 0))
        return _watch(f"Watch from {start}", links[game], f"#t={start}")

    rows = [
        (
            row.label,
            f"{row.games:,}",
            f"{row.value:.0%} ({row.low:.0%} to {row.high:.0%})",
            LOSS_KINDS[row.label],
            replay(row.label),
        )
        for row in plots.loss_shares(found).rows
    ]
    return table(("Kind", "Losses", "Share", "Meaning", "Replay"), rows, "losses")


def _breakdown(chart: plots.Ranges) -> Markup:
    def item(row: plots.Range) -> Markup:
        interval = f"{row.low:.2f} to {row.high:.2f}"
        place = f"--low:{row.low:.0%};--at:{row.value:.0%};--high:{row.high:.0%}"
        bar = tag("span", style=place, role="img", aria_label=interval, title=interval)
        return tag(
            "li", tag("span", row.label), bar, tag("span", f"{row.value:.2f}"), tag("small", f"{row.games:,}")
        )

    items, shown = list(map(item, chart.rows)), plots.MOST_ROWS
    title, shown = (
        (chart.title, shown) if len(items) <= shown else (f"{chart.title}, the weakest first", shown // 2)
    )
    more = tag("details", tag("summary", f"{len(items) - shown} more"), tag("ul", items[shown:]))
    content = [tag("ul", items[:shown]), *[more] * (len(items) > shown)]
    return tag("figure", tag("figcaption", title), content, style=f"--mean:{chart.mark:.1%}")
