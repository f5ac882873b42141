"""Each entrant's part of a ladder's page: its record, findings, forfeits, replays and versions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...bridge.engine import TICKS_PER_SECOND
from ...evaluation.analysis.endings import LOSS_KINDS
from ...evaluation.analysis.sentences import nothing_found
from ...evaluation.ratings.leaderboard import Rating
from ..files.script_file import SCRIPT_SUFFIX
from ..report.analysis import why_it_loses
from ..report.charts import Series, line_chart
from ..report.figures import clock
from ..report.markup import Markup, table, tag
from .folder import Version
from .history import History, Shown
from .standings import Standings, subject_of

Line = Sequence[tuple[int, Rating]]
_GAMES = {"win": "A win", "loss": "A loss", "draw": "A draw", "timeout": "A timeout", "forfeit": "A forfeit"}
_OPEN_VERSIONS = 5
DETAILED_FIELD = 40
"""With more entrants than this, their curves and breakdowns would make the page too large."""


def kind_of(version: Version) -> tuple[str, str]:
    """What a version is, and the style sheet's class for its colour."""
    if version.built_in:
        return version.built_in, "script"
    if version.file:
        return ("script", "untrained") if version.file.endswith(SCRIPT_SUFFIX) else ("network", "trained")
    return "program", "cloned"


def rating_line(name: str, line: Line, band: bool = False) -> Series:
    games, mu, sigma = np.array([(games, each.mu, each.sigma) for games, each in line], float).T
    labels = [f"{each.name}: μ {each.mu:.1f}, σ {each.sigma:.1f}" for _, each in line]
    return Series(name, games, mu, (mu - 2 * sigma, mu + 2 * sigma) if band else None, labels)


def profile(standings: Standings, name: str, player: Mapping[str, Any] | None, line: Line) -> Markup:
    """`player` is the entrant's row of the standings, or None if it has retired."""
    version = standings.record.newest[name]
    history = standings.histories[version.label]
    parts = [_findings(standings, version, history)] if player and player["games"] else []
    parts += [_forfeits(history), _replays(history)]
    chart = [line_chart("μ ± 2σ over time", [rating_line("", line, band=True)], unit="games")] if line else []
    return tag(
        "section",
        tag("h2", tag("bdi", name)),
        tag("p", _record(version, player), class_="muted"),
        tag("div", tag("div", parts), chart, class_="charts pair"),
        _versions(standings, name),
        _in_detail(standings, version),
        id=standings.record.anchor(name),
    )


def _record(version: Version, player: Mapping[str, Any] | None) -> str:
    if player is None:
        return "Retired. Its games still count towards the others' ratings."
    facts = [f"Version {version.number}, added {version.added}"]
    counts = {"won": "wins", "drawn": "draws", "lost": "losses", "forfeited": "forfeits"}
    counts["won by forfeit"] = "opponent_forfeits"
    facts.append(", ".join(f"{player[key]:,} {word}" for word, key in counts.items() if player[key]))
    if version.code and (times := player["move_seconds"]):
        facts.append(f"{1000 * times['mean']:,.1f} ms a move, at most {1000 * times['longest']:,.1f}")
    return " · ".join(fact or "no games yet" for fact in facts)


def _findings(standings: Standings, version: Version, history: History) -> Markup:
    items = []
    for finding in standings.analyses[version.label].findings:
        game = history.replays.get(subject_of(finding))
        items.append(tag("li", finding.text, [" ", _link("Replay", game)] if game else []))
    games = len(standings.analyses[version.label].games)
    nothing = tag("li", nothing_found(standings.analyses[version.label]))
    kinds = standings.analyses[version.label].loss_kinds.items()
    losses = [tag("li", f"{count:,} × {kind} ", tag("small", LOSS_KINDS[kind])) for kind, count in kinds]
    title = "How it lost" + f", in its latest {games:,} games" * (
        games < standings.ratings[version.label].games
    )
    return tag("div", _listing("Findings", items or [nothing]), _listing(title, losses))


def _in_detail(standings: Standings, version: Version) -> list[Markup]:
    found = standings.analyses.get(version.label)
    if found is None or not found.games or len(standings.analyses) > DETAILED_FIELD:
        return []
    return [
        tag(
            "details",
            tag("summary", "Its curves, and its score by factor"),
            why_it_loses(found, {}, f"Why {version.label} loses"),
        )
    ]


def _forfeits(history: History) -> Markup:
    items = [tag("li", f"{count:,} × ", tag("code", cause)) for cause, count in history.causes.items()]
    if rest := history.conduct.forfeits - sum(history.causes.values()):
        items.append(tag("li", f"{rest:,} for other causes"))
    return _listing("Forfeits", items)


def _replays(history: History) -> Markup:
    items = [
        tag(
            "li",
            _link(title, game),
            " against ",
            tag("bdi", game.opponent),
            tag("small", f" on {game.map}, {clock(game.ticks / TICKS_PER_SECOND)}"),
        )
        for about, title in _GAMES.items()
        if (game := history.replays.get(about))
    ]
    return _listing("Replays", items)


def _versions(standings: Standings, name: str) -> list[Markup]:
    def row(version: Version, rating: Rating) -> list[str]:
        history = standings.histories[version.label]
        games = [(about, game) for about in _GAMES if (game := history.replays.get(about))]
        return [
            f"Version {version.number}",
            version.added,
            f"{rating.mu:.1f} ± {2 * rating.sigma:.1f}" if rating.games else "",
            f"{rating.games:,}",
            f"{history.conduct.forfeits:,}",
            tag("span", (part for about, game in games for part in (_link(about, game), " "))),
        ]

    rows = [row(*each) for each in standings.versions(name)]
    if len(rows) == 1 and name not in standings.record.retired:
        return []
    listing = table(("Version", "Added", "μ ± 2σ today", "Games", "Forfeits", "Replays"), rows, "gains")
    return [
        listing
        if len(rows) <= _OPEN_VERSIONS
        else tag("details", tag("summary", f"{len(rows)} versions"), listing)
    ]


def _listing(title: str, items: Sequence[Markup]) -> Markup:
    return tag("div", [tag("h3", title), tag("ul", items)] * bool(items), class_="listing")


def _link(text: str, game: Shown) -> Markup:
    return tag("a", text, href=f"replays/{game.page}")
