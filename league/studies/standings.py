"""A ranking's results, as JSON and for a spreadsheet."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ...evaluation.matches.conduct import Conduct
from ...evaluation.outputs import Output, check_output_file
from ...evaluation.ratings.leaderboard import Leaderboard, rate
from ...evaluation.ratings.nash import best_payoffs
from ...evaluation.ratings.payoffs import worst_opponents
from ...evaluation.ratings.scores import Scores
from ...evaluation.results.spreadsheet import write_csv

_CSV = ("rank", "name", "mu", "sigma", "rating", "games", "group", "nash", "worst_opponent", "worst_score")
_CLOCK_CSV = (
    *("wins", "draws", "losses", "forfeits", "opponent_forfeits"),
    *("mean_move_seconds", "longest_move_seconds", "forfeit_cause", "forfeit_map", "forfeit_seed"),
)


def records(scores: Scores, conduct: Mapping[str, Conduct]) -> dict[str, dict[str, int]]:
    """Each player's wins, draws and losses, without the forfeits that `scores` counts among them."""
    tally, players = scores.tally(), len(scores.names)
    decided, drawn = tally.count * ~tally.drawn, tally.count * tally.drawn
    wins, losses = (np.bincount(side, decided, players) for side in (tally.winner, tally.loser))
    draws = np.bincount(tally.winner, drawn, players) + np.bincount(tally.loser, drawn, players)
    table = {}
    for index, name in enumerate(scores.names):
        own = conduct.get(name, Conduct())
        table[name] = {
            "wins": int(wins[index]) - own.opponent_forfeits,
            "draws": int(draws[index]) - own.double_forfeits,
            "losses": int(losses[index]) - (own.forfeits - own.double_forfeits),
            "forfeits": own.forfeits,
            "opponent_forfeits": own.opponent_forfeits,
        }
    return table


def standings_json(
    scores: Scores, conduct: Mapping[str, Conduct], timed: bool, board: Leaderboard | None = None
) -> dict[str, Any]:
    """With a `board`, only its players are listed, and only they are named as opponents."""
    board, counts = rate(scores) if board is None else board, records(scores, conduct)
    listed = scores.renamed({each.name: each.name for each in board})
    (payoffs, weights), worst = best_payoffs(listed, board), worst_opponents(listed)
    score, games = payoffs.matrix()
    nash = dict(zip(payoffs.names, weights.tolist(), strict=True))
    return {
        "engine": board.engine,
        "anchor": board.anchor,
        "games": board.games,
        "groups": board.groups,
        "players": [
            {
                **each.to_json(),
                "nash": nash.get(each.name),
                "worst_opponent": asdict(worst[each.name]) if each.name in worst else None,
                **counts[each.name],
                **conduct.get(each.name, Conduct()).to_json(timed),
            }
            for each in board
        ],
        "payoffs": {
            "players": payoffs.names,
            "score": [[None if np.isnan(cell) else cell for cell in row] for row in score.tolist()],
            "games": games.tolist(),
        },
    }


def write_standings(path: Path, players: Sequence[Mapping[str, Any]], timed: bool) -> None:
    """`players` are those of `standings_json`."""
    check_output_file(path, "a leaderboard", Output.LEADERBOARD)
    mixed = len({each["spec"] for each in players} - {None}) > 1
    columns, rows = _CSV + _CLOCK_CSV * timed + ("spec",) * mixed, []
    for place, each in enumerate(players, 1):
        worst, times, first = (each[key] or {} for key in ("worst_opponent", "move_seconds", "first_forfeit"))
        cells = {
            **each,
            "rank": place,
            "worst_opponent": worst.get("name"),
            "worst_score": worst.get("score"),
        }
        cells = {key: round(cell, 4) if isinstance(cell, float) else cell for key, cell in cells.items()}
        cells |= {
            f"{key}_move_seconds": round(times[key], 6) if times else None for key in ("mean", "longest")
        }
        cells |= {f"forfeit_{key}": first.get(key) for key in ("cause", "map", "seed")}
        rows.append([cells[key] for key in columns])
    write_csv(path, columns, rows)
