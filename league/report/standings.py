"""The report's leaderboard and payoff heat map."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ...evaluation.ratings.leaderboard import Leaderboard, Rating
from ...evaluation.ratings.payoffs import Payoffs, worst_opponents
from ...evaluation.ratings.scores import Scores
from ...evaluation.ratings.skill import Floats
from .markup import Markup, section, table, tag

OPEN_ROWS = 20
HEAT_PLAYERS = 24


def leaderboard(
    board: Leaderboard, scores: Scores, nash: Mapping[str, float], learned: Collection[str]
) -> Markup:
    worst = worst_opponents(scores)
    low, high = (
        min(each.mu - 2 * each.sigma for each in board),
        max(each.mu + 2 * each.sigma for each in board),
    )

    def row(place: int, player: Rating) -> Markup:
        start, width = (player.mu - 2 * player.sigma - low) / (high - low), 4 * player.sigma / (high - low)
        opponent = worst.get(player.name)
        cells = [
            str(place),
            player.name + f" (group {player.group})" * (board.groups > 1),
            tag("div", tag("span", style=f"left:{start:.1%};width:{width:.1%}"), class_="range"),
            *(f"{value:.2f}" for value in (player.mu, player.sigma, player.rating)),
            f"{player.games:,}",
            f"{nash[player.name]:.0%}" if nash.get(player.name, 0) >= 0.005 else "",
            f"{opponent.name} ({opponent.score:.2f} in {opponent.games})" if opponent else "",
        ]
        return tag(
            "tr", (tag("td", cell) for cell in cells), class_="learned" if player.name in learned else None
        )

    header = ("#", "Player", "μ ± 2σ", "μ", "σ", "μ−3σ", "Games", "Nash", "Worst opponent")
    rows = [row(place, player) for place, player in enumerate(board, 1)]
    tables = [table(header, rows[:OPEN_ROWS], "board")]
    if rest := rows[OPEN_ROWS:]:
        tables.append(tag("details", tag("summary", f"{len(rest)} more"), table(header, rest, "board")))
    return section("Leaderboard", f"{board.caption()} Learned players are in colour.", tables)


def heat_map(payoffs: Payoffs, nash: Floats, learned: Collection[str]) -> Markup:
    names, (means, counts) = payoffs.names, payoffs.matrix()
    shown = _to_show(names, nash, learned)

    def cell(row: int, column: int) -> Markup:
        score, games = means[row, column], counts[row, column]
        if not games:
            return tag("td", class_="self" if row == column else None)
        return tag(
            "td",
            f"{score:.2f}".removeprefix("0") if score < 0.995 else "1",
            class_="ahead" if score >= 0.5 else "behind",
            style=f"--lead:{abs(2 * score - 1):.0%}",
            title=f"{names[row]} against {names[column]}: {score:.2f} in {games} games",
        )

    rows = (
        tag(
            "tr",
            tag("th", f"{names[row]}  ", tag("b", str(row + 1))),
            (cell(row, each) for each in shown),
        )
        for row in shown
    )
    explanation = (
        "Each row's score against each column, which is numbered as on the leaderboard. Orange above the "
        "diagonal is an upset, or part of a cycle. Players that never met leave a blank."
    )
    if len(shown) < len(names):
        explanation += (
            f" {len(shown)} players are shown: the Nash mixture's, the bots, and a spread of the rest."
        )
    return section(
        "Who beats whom", explanation, table(["", *(str(each + 1) for each in shown)], rows, "heat")
    )


def _to_show(names: Sequence[str], nash: Floats, learned: Collection[str]) -> list[int]:
    mixed = [int(each) for each in np.argsort(-nash) if nash[each] >= 0.05]
    others = [index for index, name in enumerate(names) if name not in learned]
    first = list(dict.fromkeys([0, *mixed, *others]))[:HEAT_PLAYERS]
    rest = [index for index in range(len(names)) if index not in first]
    spread = np.linspace(0, len(rest) - 1, min(HEAT_PLAYERS - len(first), len(rest))).round().astype(int)
    return sorted([*first, *(rest[index] for index in spread)])
