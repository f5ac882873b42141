"""The report's leaderboard and payoff heat map."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ...evaluation.ratings.leaderboard import Rating
from ...evaluation.ratings.payoffs import Matchup, Payoffs
from ...evaluation.ratings.skill import Floats
from .figures import counted, elided, evenly_spaced, short
from .findings import Findings
from .markup import Markup, section, table, tag, terms

OPEN_ROWS = 20
OPEN_TIES = 2
HEAT_PLAYERS = 24
HALF_COLOUR = 6
"""A cell of this many games has half the colour that its score would have in very many."""

MEANINGS = {
    "μ and σ": "The estimated skill, and its uncertainty. A lead of 4 in μ is worth a score of about 0.75.",
    "μ−3σ": "A skill that the player almost surely has. It sorts the table, so few games mean a lower place.",
    "Nash": (
        "The player's expected share of the Nash mixture: the blend of players that nobody here beats on "
        "average. Near 100%, nobody beats this one. Players that share it are level, beat each other in a "
        "circle, or have too few games to tell."
    ),
    "Worst opponent": (
        "Whom it scored least against, with any ties: its score, in so many games. A win is 1, a draw or "
        "timeout ½. One win and one loss are added to choose, so that 2–18 is worse than 0–1. "
        "If those are only its own learner's snapshots, the worst of the others follows."
    ),
}


def leaderboard(found: Findings, nash: Mapping[str, float]) -> Markup:
    board, mixed = found.board, found.board.mixed
    bars = range_bars(board.players, [found.origins[each.name].kind for each in board])

    def row(place: int, player: Rating) -> list[str]:
        origin = found.origins[player.name]
        return [
            str(place),
            player.name + f" (group {player.group})" * (board.groups > 1),
            tag(
                "span",
                str(origin)
                + f" ({player.spec})" * bool(mixed and player.spec)
                + " (file unreadable)" * (not origin.readable),
                class_=f"origin {origin.kind}",
            ),
            bars[place - 1],
            *(f"{value:.2f}" for value in (player.mu, player.sigma, player.rating)),
            f"{player.games:,}",
            f"{nash[player.name]:.0%}" if nash.get(player.name, 0) >= 0.005 else "",
            _worst(found, player.name),
        ]

    header = ("#", "Player", "What it is", "μ ± 2σ", "μ", "σ", "μ−3σ", "Games", "Nash", "Worst opponent")
    rows = [row(place, player) for place, player in enumerate(board, 1)]
    tables = [table(header, rows[:OPEN_ROWS], "board")]
    if rest := rows[OPEN_ROWS:]:
        tables.append(tag("details", tag("summary", f"{len(rest)} more"), table(header, rest, "board")))
    return section("Leaderboard", board.caption(), terms(MEANINGS, "meanings"), tables)


def range_bars(players: Sequence[Rating], colours: Sequence[str]) -> list[Markup]:
    """Each player's μ ± 2σ, on one scale. `colours` are classes of the style sheet."""
    low = min(each.mu - 2 * each.sigma for each in players)
    span = max(each.mu + 2 * each.sigma for each in players) - low

    def bar(player: Rating, colour: str) -> Markup:
        start, width = (player.mu - 2 * player.sigma - low) / span, 4 * player.sigma / span
        return tag("span", style=f"left:{start:.1%};width:{width:.1%}", class_=colour)

    return [tag("div", bar(*each), class_="range") for each in zip(players, colours, strict=True)]


def _worst(found: Findings, player: str) -> Markup:
    def record(each: Matchup, opening: str = "") -> Markup:
        return tag("span", f"{opening}{each.name} ", tag("small", f"({each.score:.2f} in {each.games:,})"))

    tied = found.worst.get(player, [])
    names = [record(each) for each in tied]
    if len(names) > OPEN_TIES:
        names[1:] = [tag("details", tag("summary", f"tied with {len(names) - 1} more"), names[1:])]
    if all(found.is_own(player, each.name) for each in tied):
        names += [record(each, "others: ") for each in found.outsiders(player)[:1]]
    return tag("div", names, class_="worst")


def heat_map(payoffs: Payoffs, nash: Floats, learned: Collection[str]) -> Markup:
    names, title = payoffs.names, "Who beats whom"
    shown = _to_show(names, nash, learned)
    explanation = (
        "Each row's score against each column, with the number of games below it. Blue is ahead and orange "
        "behind; the fewer the games, the paler. Orange above the diagonal is an upset, or part of a cycle. "
        "Players that never met leave a blank."
    )
    if len(shown) < len(names):
        explanation += (
            f" {len(shown)} players are shown: the Nash mixture's, the bots, and a spread of the rest."
        )
    return section(title, explanation, heat_grid(payoffs, shown, title))


def heat_grid(payoffs: Payoffs, shown: Sequence[int], label: str) -> list[Markup]:
    names, (means, counts) = payoffs.names, payoffs.matrix()

    def cell(row: int, column: int) -> Markup:
        score, games = means[row, column], int(counts[row, column])
        if not games:
            return tag("td", class_="self" if row == column else None)
        return tag(
            "td",
            f"{score:.2f}".removeprefix("0") if score < 0.995 else "1",
            tag("small", short(games)),
            class_="ahead" if score >= 0.5 else "behind",
            style=f"--lead:{abs(2 * score - 1) * games / (games + HALF_COLOUR):.0%}",
            title=f"{names[row]} against {names[column]}: {score:.2f} in {counted(games, 'game')}",
        )

    def heading(index: int, scope: str) -> Markup:
        return tag("th", tag("span", elided(names[index])), scope=scope, title=names[index])

    head = tag("thead", tag("tr", tag("td"), (heading(each, "col") for each in shown)))
    rows = (tag("tr", heading(row, "row"), (cell(row, each) for each in shown)) for row in shown)
    grid = tag("table", head, tag("tbody", rows), class_="heat")
    hint = [tag("p", "Scroll sideways for the other opponents.", class_="muted narrow")] * (len(shown) > 6)
    return [*hint, tag("div", grid, class_="scrolls", tabindex="0", role="region", aria_label=label)]


def _to_show(names: Sequence[str], nash: Floats, learned: Collection[str]) -> list[int]:
    mixed = [int(each) for each in np.argsort(-nash) if nash[each] >= 0.05]
    others = [index for index, name in enumerate(names) if name not in learned]
    first = list(dict.fromkeys([0, *mixed, *others]))[:HEAT_PLAYERS]
    rest = [index for index in range(len(names)) if index not in first]
    spread = evenly_spaced(len(rest), min(HEAT_PLAYERS - len(first), len(rest)))
    return sorted([*first, *(rest[index] for index in spread)])
