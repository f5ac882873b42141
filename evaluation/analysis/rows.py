"""A table with a row for each game, for a spreadsheet or a data frame."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...envs.results import Outcome
from ..logged import Logged
from ..ratings.scores import Scores
from ..results.spreadsheet import write_csv
from .analysis import Analysis
from .endings import loss_kinds
from .factors import KINDS_OF_MAP

COLUMNS = (
    *(
        "player_a",
        "player_b",
        "result",
        "engine",
        "ending",
        "map",
        "seed",
        "seat_a",
        "faction_a",
        "faction_b",
    ),
    *("ticks", "digest", "opening_a", "opening_b", *KINDS_OF_MAP, "loss_kind", "decided_minute"),
)
_ENDINGS = {Outcome.WIN: "destroyed", Outcome.LOSS: "destroyed"}


def write_games(
    path: Path, games: Sequence[Logged], seats: Sequence[int], engine: str | None, bare: Sequence[Scores] = ()
) -> None:
    """`seats` are A's. The `bare` games, of which only the players and the result are known, come first."""
    rows = [
        [each.names[a], each.names[b], score, each.engine or engine]
        for each in bare
        for a, b, score in zip(each.a.tolist(), each.b.tolist(), each.score.tolist(), strict=True)
    ]
    rows += _rows(games, seats, engine)
    write_csv(path, COLUMNS, ([*row, *[None] * (len(COLUMNS) - len(row))] for row in rows))


def _rows(games: Sequence[Logged], seats: Sequence[int], engine: str | None) -> Iterator[list[object]]:
    found = Analysis("", games, seats)
    labels = [found.levels[factor].labels() for factor in ("opening", "opponent_opening", *KINDS_OF_MAP)]
    kinds = [
        own or other for own, other in zip(found.losses.labels(), loss_kinds(found.side.other), strict=True)
    ]
    minutes = [None if np.isnan(each) else round(each, 2) for each in found.decided.tolist()]
    details = zip(*labels, kinds, minutes, strict=True)
    for game, seat in zip(games, seats, strict=True):
        outcome, sides = game.outcome.opposite() if seat else game.outcome, (seat, 1 - seat)
        ending = "forfeit" if any(game.forfeits) else _ENDINGS.get(outcome, outcome.value)
        yield [
            *(game.names[each] for each in sides),
            *(
                "NA" if outcome.score is None else outcome.score,
                engine,
                ending,
                game.game.map,
                game.game.seed,
                seat,
            ),
            *(game.game.seats[each].faction.name.lower() for each in sides),
            *(game.ticks, game.digest),
            *(() if outcome is Outcome.FAILED else next(details)),
        ]
