"""The settings of the PettingZoo env that say who sits in each seat, and how."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, InstanceOf, field_validator, model_validator

from ...bridge.engine import STOCK_BOTS, Seat, check_handicap
from ...bridge.errors import unknown
from ...bridge.units import Faction
from ..arena import Fixture
from ..config import EnvConfig
from ..goals import Goal, parse_goal
from ..opponents import seat_opponent
from ..policy import Policy
from ..spec import DEFAULT_SPEC, Spec
from .presentation import Presentation

Agent = Literal["player_0", "player_1"]
AGENTS: tuple[Agent, Agent] = ("player_0", "player_1")


class ParallelConfig(Presentation):
    """The settings of the forms that play one game at a time."""

    spec: str | InstanceOf[Spec] = Field(DEFAULT_SPEC, exclude=True)
    """The Spec of the agents whose actions the caller gives."""
    factions: Mapping[Agent, Literal["allies", "soviet"]] = {}
    handicaps: Mapping[Agent, int] = {}
    goals: Mapping[Agent, Goal] = {}
    stock_bots: Mapping[Agent, str] = {}
    policies: Mapping[Agent, InstanceOf[Policy]] = Field({}, exclude=True)
    """The env plays these agents, and those in `stock_bots`, itself."""
    shuffle_seats: bool = False
    """Draw for each game which agent gets which spawn."""
    max_cycles: int | None = Field(None, ge=1)
    """The time limit in steps, under PettingZoo's name for it. It takes the place of `max_ticks`."""

    @model_validator(mode="before")
    @classmethod
    def _players_take_their_seats(cls, settings: Any) -> Any:
        """A Player or a name in `policies` becomes its Policy, or a stock bot."""
        policies, bots = settings.get("policies", {}), settings.get("stock_bots", {})
        if not isinstance(policies, Mapping) or not isinstance(bots, Mapping):
            return settings
        if both := policies.keys() & bots.keys():
            raise ValueError(f"{min(both)} is in both policies and stock_bots")
        seated = {agent: seat_opponent(opponent) for agent, opponent in policies.items()}
        return {
            **settings,
            "policies": {agent: policy for agent, (policy, bot) in seated.items() if bot is None},
            "stock_bots": {**bots, **{agent: bot for agent, (_, bot) in seated.items() if bot is not None}},
        }

    @model_validator(mode="after")
    def _one_time_limit(self) -> Self:
        if self.max_cycles is not None and "max_ticks" in self.model_fields_set:
            raise ValueError("give max_cycles or max_ticks, not both")
        self.batch_config()
        return self

    @field_validator("goals", mode="before")
    @classmethod
    def _goals_by_name(cls, goals: object) -> object:
        if not isinstance(goals, Mapping):
            return goals
        return {agent: parse_goal(goal) if isinstance(goal, str) else goal for agent, goal in goals.items()}

    @model_validator(mode="after")
    def _seats_can_be_played(self) -> Self:
        for handicap in self.handicaps.values():
            check_handicap(handicap)
        for name in self.stock_bots.values():
            if name not in STOCK_BOTS:
                raise unknown("stock bot", name, STOCK_BOTS)
        if self.stock_bots and self.engine != "openra":
            raise ValueError(
                "OpenRA's own bots need engine='openra'; a scripted bot is named like 'bot:blitz'"
            )
        if len(self.stock_bots) + len(self.policies) >= len(AGENTS):
            raise ValueError("stock_bots and policies may take only one of the two seats")
        return self

    @property
    def agents(self) -> list[Agent]:
        """The agents whose actions the caller gives."""
        return [agent for agent in AGENTS if agent not in self.stock_bots and agent not in self.policies]

    def batch_config(self) -> EnvConfig:
        config = super().batch_config()
        if self.max_cycles is None:
            return config
        return EnvConfig.parse(dict(config) | {"max_ticks": self.max_cycles * self.decision_ticks})

    def draw_fixture(
        self, rng: np.random.Generator, names: Mapping[Agent, str | None]
    ) -> tuple[Fixture, tuple[Agent, Agent]]:
        """The next game, and its agents by seat. `names` are those of the `policies`."""
        game = self.draw_game(rng)
        first, second = AGENTS[::-1] if self.shuffle_seats and rng.integers(2) else AGENTS
        fixture = Fixture(
            replace(game, seats=(self._seat(first, game.seats[0]), self._seat(second, game.seats[1]))),
            (self.policies.get(first), self.policies.get(second)),
            (self.goals.get(first), self.goals.get(second)),
            names=(names.get(first), names.get(second)),
        )
        return fixture, (first, second)

    def _seat(self, agent: Agent, drawn: Seat) -> Seat:
        faction = Faction[self.factions.get(agent, drawn.faction.name).upper()]
        return Seat(faction, self.handicaps.get(agent, 0), self.stock_bots.get(agent))
