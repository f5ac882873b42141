"""Playing finished games again, to make their replays."""

from collections.abc import Sequence
from dataclasses import replace

from ..analysis import Analysis
from ..logged import Logged
from ..replays import Replay
from .executor import Executor, Pairing
from .pairs import play_in_order


def record_again(
    games: Sequence[Logged], pairings: Sequence[Pairing], executor: Executor
) -> list[Replay | None]:
    """The replay of each game, played from its pairing. It is None if the game no longer shows the same.

    A game repeats from its seed, unless a player has randomness of its own or a version has changed. Even
    then its replay will do, if the result, the openings and the kind of loss are what they were.
    """
    played = play_in_order(executor, (replace(pairing, record=True) for pairing in pairings))
    return [
        again.replay if _alike(game, Logged.of(again.result, game.names)) else None
        for game, again in zip(games, played, strict=True)
    ]


def _alike(game: Logged, again: Logged) -> bool:
    if game.outcome is not again.outcome or game.digest == again.digest:
        return game.outcome is again.outcome
    both = Analysis("", (game, again), [int(game.outcome.score == 1)] * 2)
    marks = both.losses, both.levels["opening"], both.levels["opponent_opening"]
    return all(each.codes[0] == each.codes[1] for each in marks)
