"""What a match fixes, and the games that follow from it."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from ...agents.player import Player
from ...bridge.engine import Seat, check_handicap
from ...bridge.units import Faction
from ...envs.arena import by_seat
from ...envs.config import EnvConfig
from ...envs.goals import Goal, parse_goal
from ...envs.settings import Settings
from .executor import Pairing
from .pairs import seat_players
from .sprt import Sprt

FactionName = Literal["allies", "soviet"]


class Terms(Settings):
    """What a match fixes. The maps and rules come from the executor's config."""

    games: int = Field(100, ge=1, le=10_000_000)
    """It is rounded up to whole pairs. With `sprt`, it is the most games that are played."""
    seed: int = Field(0, ge=0)
    handicap: int = 0
    """OpenRA's lobby handicap, on A."""
    seat: int | None = Field(None, ge=0, le=1)
    """A's seat. The players are then not swapped, and every game has its own seed."""
    faction: FactionName | None = None
    """A's faction. If either faction is fixed, factions stay with the players and not with the seats."""
    opponent_faction: FactionName | None = None
    goal: Goal | None = None
    opponent_goal: Goal | None = None
    sprt: Sprt | None = None

    @field_validator("games")
    @classmethod
    def _whole_pairs(cls, games: int) -> int:
        return games + games % 2

    @field_validator("handicap")
    @classmethod
    def _as_in_the_lobby(cls, percent: int) -> int:
        check_handicap(percent)
        return percent

    @field_validator("faction", "opponent_faction", mode="before")
    @classmethod
    def _any_case(cls, name: object) -> object:
        return name.lower() if isinstance(name, str) else name

    @field_validator("goal", "opponent_goal", mode="before")
    @classmethod
    def _goal_by_name(cls, goal: object) -> object:
        return parse_goal(goal) if isinstance(goal, str) else goal

    def seat_of(self, index: int) -> int:
        """A's seat in a game."""
        return index % 2 if self.seat is None else self.seat

    def pairing(self, index: int, a: Player, b: Player, config: EnvConfig) -> Pairing:
        """A game of the match. `games` plays no part, so a longer match begins with the shorter one."""
        config = config.for_specs((a.spec, b.spec))
        draw = index // 2 if self.seat is None else index
        game = config.draw_game(np.random.default_rng((self.seed, 0, draw)))
        # Maps take turns, in an order that the seed picks.
        turns = np.random.default_rng((self.seed, 1)).permutation(len(config.map_pool))
        name = config.map_pool[turns[draw % len(turns)]]

        seat, fixed = self.seat_of(index), (self.faction, self.opponent_faction)
        drawn = game.seats if any(fixed) else by_seat(seat, *game.seats)
        own, other = (
            Faction[faction.upper()] if faction else each.faction
            for faction, each in zip(fixed, drawn, strict=True)
        )
        game = replace(game, map=name, seats=by_seat(seat, Seat(own, self.handicap), Seat(other)))
        return seat_players(game, by_seat(seat, a, b), by_seat(seat, self.goal, self.opponent_goal))
