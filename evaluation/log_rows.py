"""A game as cells of the log's `games` table, and back."""

import json
from functools import lru_cache

from ..bridge.engine import Game, Seat
from ..envs.faults import Fault
from ..envs.results import GameResult, Outcome
from .logged import Logged

COLUMNS = (
    *("map", "seed", "seats", "outcome", "ticks", "digest", "error"),
    *("forfeits", "measures", "actions", "course"),
)


def cells_of(result: GameResult, in_detail: bool) -> tuple[object, ...]:
    """A value for each of COLUMNS. The last three are left empty unless `in_detail`."""
    game, details = result.game, tuple[object, ...]((None, None, None))
    if in_detail:
        actions = [
            {name: count for name, count in zip(names, counts, strict=True) if count}
            for names, counts in zip(result.action_names, result.actions, strict=True)
        ]
        details = _json(result.measures), _json(actions), result.course or None
    seats = [(seat.faction.name.lower(), seat.handicap) for seat in game.seats]
    faults = [fault and {"kind": fault.kind, "cause": fault.cause} for fault in result.forfeits]
    facts = result.outcomes[0].value, result.ticks, result.digest, result.error
    return game.map, game.seed, _json(seats), *facts, _json(faults) if any(faults) else None, *details


def logged_from(
    a: str,
    b: str,
    game_map: str,
    seed: int,
    seats: str,
    outcome: str,
    ticks: int,
    digest: str,
    course: bytes | None,
    forfeits: str | None,
) -> Logged:
    first, second = (each and Fault(**each) for each in json.loads(forfeits)) if forfeits else (None, None)
    game = Game(game_map, seed, _seats(seats))
    return Logged((a, b), game, Outcome(outcome), ticks, digest, course or b"", (first, second))


@lru_cache(maxsize=256)
def _seats(cell: str) -> tuple[Seat, Seat]:
    first, second = (Seat(*seat[:2]) for seat in json.loads(cell))
    return first, second


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
