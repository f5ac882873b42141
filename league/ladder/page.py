"""A ladder's page. It is static, and holds no path of the machine on which it was written."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from ...bridge.engine import TICKS_PER_SECOND
from ...evaluation.matches.rules import spelled
from ...evaluation.ratings.leaderboard import ENGINE_TITLES
from ...evaluation.ratings.payoffs import Payoffs
from ..report.charts import COLOURS, TALL, line_chart
from ..report.figures import clock, counted, listed
from ..report.markup import Markup, section, table, tag, terms, write_document
from ..report.standings import HEAT_PLAYERS, MEANINGS, heat_grid, range_bars
from .folder import LadderFolder
from .profiles import kind_of, profile, rating_line
from .schedule import NEWCOMER_GAMES
from .standings import Standings


def write_ladder_page(folder: LadderFolder) -> Standings:
    """Returns the standings that the page shows."""
    folder.read()
    with folder.lock("page"):
        standings = Standings(folder)
        write_document(folder.page_path, f"Ladder {folder.path.resolve().name}", _sections(standings))
    return standings


def _sections(standings: Standings) -> Iterator[Markup]:
    record, board, lines = standings.record, standings.board, standings.over_time()
    facts = (
        counted(len(board), "entrant"),
        counted(board.games, "rated game"),
        f"played on {ENGINE_TITLES[record.config.engine]}",
        f"as of {datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
    )
    yield tag("p", " · ".join(facts), class_="muted")
    if len(board):
        yield _standings(standings)
    if best := [rating_line(each.name, lines[each.name]) for each in board if lines[each.name]][:COLOURS]:
        explanation = (
            "Each entrant's μ, as it was known after so many of the ladder's games. A line follows the "
            "entrant from version to version."
        ) + f" These are the best {COLOURS}; every entrant has its own chart below." * (len(board) > COLOURS)
        yield section("Ratings over time", explanation, line_chart("μ", best, height=TALL, unit="games"))
        yield _payoffs(standings)
    players = {each["name"]: each for each in standings.table["players"]}
    for name in (*players, *record.retired):
        yield profile(standings, name, players.get(name), lines[name])
    yield _rules(standings)


def _standings(standings: Standings) -> Markup:
    record, board = standings.record, standings.board
    apart = len({each.group for each in board if each.games}) > 1
    versions = [record.newest[each.name] for each in board]
    bars = range_bars(board.players, [kind_of(each)[1] for each in versions])

    def row(place: int, player: Mapping[str, Any]) -> list[str]:
        version, worst = versions[place], player["worst_opponent"]
        kind, colour = kind_of(version)
        marks = [f"version {version.number}", kind] + ["new"] * (player["games"] < NEWCOMER_GAMES)
        marks += [counted(player["forfeits"], "forfeit")] * bool(player["forfeits"])
        return [
            str(place + 1),
            tag("a", tag("bdi", version.name), href=f"#{record.anchor(version.name)}"),
            tag("span", ", ".join(marks + [f"group {player['group']}"] * apart), class_=f"origin {colour}"),
            bars[place],
            *(f"{player[key]:.2f}" for key in ("mu", "sigma", "rating")),
            f"{player['games']:,}",
            f"{player['nash']:.0%}" if (player["nash"] or 0) >= 0.005 else "",
            tag(
                "span",
                tag("bdi", worst["name"]),
                tag("small", f" ({worst['score']:.2f} in {worst['games']:,})"),
            )
            if worst and worst["score"] < 0.5
            else "",
        ]

    header = ("#", "Entrant", "What it is", "μ ± 2σ", "μ", "σ", "μ−3σ", "Games", "Nash", "Worst opponent")
    rows = [row(place, player) for place, player in enumerate(standings.table["players"])]
    explanation = "Each entrant's newest version, rated by TrueSkill. A forfeit counts as a loss."
    explanation += " Some groups never met, and ratings compare only within a group." * apart
    meanings = terms({term: MEANINGS[term] for term in ("μ and σ", "μ−3σ", "Nash")}, "meanings")
    return section("Standings", explanation, meanings, table(header, rows, "board"))


def _payoffs(standings: Standings) -> Markup:
    names = {label: each.name for label, each in standings.record.playing.items()}
    best = [each.name for each in standings.board][:HEAT_PLAYERS]
    explanation = (
        "The payoff matrix: each row's score against each column, with the number of games below it. A win "
        "is 1, and a draw or timeout ½. Blue is ahead and orange behind; the fewer the games, the paler."
    ) + f" These are the best {len(best)}." * (len(best) < len(names))
    payoffs = Payoffs.of(standings.scores.renamed(names), best)
    return section("Who beats whom", explanation, heat_grid(payoffs, range(len(best)), "Who beats whom"))


def _rules(standings: Standings) -> Markup:
    record, config = standings.record, standings.record.config
    others = {key: value for key, value in record.rules.items() if key not in ("engine", "maps", "max_ticks")}
    builds = ", then ".join(standings.builds)
    rules = {
        "Engine": ENGINE_TITLES[config.engine] + f" ({builds})" * bool(builds),
        "Maps": listed(config.map_pool, 12),
        "Time limit": f"{clock(config.max_ticks / TICKS_PER_SECOND)} of game time",
        "Clock": f"{record.move_timeout:g} s for each move of an entrant's own code",
        "Settings": spelled({key: value for key, value in others.items() if value is not None}),
    }
    explanation = (
        "Games come in pairs, with the seats swapped. These terms were fixed when the ladder was made."
    )
    return section("Rules", explanation, terms(rules, "meanings"))
