"""Playing finished games again, to make their replays."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..analysis import Analysis
from ..analysis.analysis import TRAITS
from ..logged import Logged
from ..replays import Replay
from .executor import Executor, Pairing
from .pairs import play_in_order

ATTEMPTS = 3


def record_again(
    games: Sequence[Logged],
    pairings: Sequence[Pairing],
    executor: Executor,
    traits: Sequence[Collection[str]] | None = None,
) -> list[Replay | None]:
    """The replay of each game, played from its pairing. It is None if the game no longer shows the same.

    A game repeats from its seed, unless a player has randomness of its own or a version has changed. Even
    then a replay will do if it has the same result, and those of the TRAITS that it is meant to show.
    """
    replays: list[Replay | None] = [None] * len(games)
    for _ in range(ATTEMPTS):
        if lacking := [index for index, replay in enumerate(replays) if replay is None]:
            played = play_in_order(executor, (replace(pairings[index], record=True) for index in lacking))
            for index, each in zip(lacking, played, strict=True):
                again = Logged.of(each.result, games[index].names)
                if _alike(games[index], again, traits[index] if traits else TRAITS):
                    replays[index] = each.replay
    return replays


def _alike(game: Logged, again: Logged, traits: Collection[str]) -> bool:
    if game.outcome is not again.outcome or game.digest == again.digest:
        return game.outcome is again.outcome
    loser = Analysis("", (game, again), [int(game.outcome.score == 1)] * 2)
    marks = {"openings": (loser.levels["opening"], loser.levels["opponent_opening"]), "loss": (loser.losses,)}
    return all(each.codes[0] == each.codes[1] for trait in traits for each in marks[trait])
