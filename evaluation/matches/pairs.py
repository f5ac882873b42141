"""Paired games: the same map, factions and seed twice, with the players swapped."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace

from ...agents.player import Player
from ...bridge.engine import Game
from ...bridge.errors import EngineError
from ...envs.batch import Goals
from .executor import Executor, Pairing, Played


def seat_players(game: Game, players: tuple[Player, Player], goals: Goals = (None, None)) -> Pairing:
    """Put two players in a game's seats, telling the engine of any stock bot."""
    first, second = (
        replace(seat, stock_bot=player.stock_bot) for seat, player in zip(game.seats, players, strict=True)
    )
    return Pairing(replace(game, seats=(first, second)), players, goals)


def pair(game: Game, a: Player, b: Player) -> tuple[Pairing, Pairing]:
    """The game with `a` in the first seat, then with `b` there. Factions stay with the seats."""
    return seat_players(game, (a, b)), seat_players(game, (b, a))


def play_in_order(executor: Executor, pairings: Iterable[Pairing]) -> Generator[Played, None, None]:
    """Yield the games in the order of `pairings`. A game that never comes back is an EngineError."""
    wanted = list(pairings)
    early: dict[int, Played] = {}
    done = 0
    with closing(executor.play(wanted)) as games:
        for index, played in games:
            early[index] = played
            while done in early:
                yield early.pop(done)
                done += 1
    if done < len(wanted):
        raise EngineError(f"game {done + 1} of {len(wanted)} never came back from its worker")
