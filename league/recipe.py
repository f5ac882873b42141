"""A season's settings. docs/seasons.md explains each."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from ..agents.algorithms.settings import CloningSettings, Device, PPOSettings
from ..agents.networks.architecture import Architecture
from ..agents.rollouts.rollout import SELF
from ..bridge.engine import check_handicap
from ..bridge.maps import generated_maps
from ..envs.config import EnvConfig
from ..envs.goals import parse_goal
from ..envs.settings import Settings

__all__ = ["Recipe"]

Role = Literal["main", "main_exploiter", "league_exploiter"]
Weighting = Literal["squared", "variance", "capped"]

FIRST_TRAINING_MAP = 1000
EVALUATION_MAPS = generated_maps(500, 50)
"""Apart from the training maps, and from those on which matches are played."""
MAX_OPENRA_ENVS = 64
FREE_KEYS = ("minutes", "steps", "device", "threads")
"""These may change when a season is resumed."""


def _listed(value: object) -> object:
    return (value,) if isinstance(value, str | int) else value


def _goal_text(value: object) -> object:
    return ",".join(f"{part}={count}" for part, count in value.items()) if isinstance(value, dict) else value


def _known_goal(text: str) -> str:
    parse_goal(text)
    return text


def _some_goals(goals: tuple[str, ...]) -> tuple[str, ...]:
    if not goals:
        raise ValueError('give at least one; ["none"] means no goal')
    return goals


def _lobby_handicaps(percents: tuple[int, ...]) -> tuple[int, ...]:
    if not percents:
        raise ValueError("give at least one; [0] means no handicap")
    for percent in percents:
        check_handicap(percent)
    return percents


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
GoalText = Annotated[str, BeforeValidator(_goal_text), AfterValidator(_known_goal)]


class LearnerSettings(Settings):
    role: Role = "main"
    init: str = ""
    target: str = ""
    updates: int = Field(16, ge=1, le=10_000)
    goals: Annotated[tuple[GoalText, ...], BeforeValidator(_listed), AfterValidator(_some_goals)] = ("none",)


class LeagueSettings(Settings):
    opponents: Names = ()
    handicaps: Annotated[tuple[int, ...], BeforeValidator(_listed), AfterValidator(_lobby_handicaps)] = (0,)
    scripted_share: float = Field(0.4, ge=0, le=1)
    self_play_share: float = Field(0.3, ge=0, le=1)
    forgotten_share: float = Field(0.1, ge=0, le=1)
    weighting: Weighting = "squared"
    payoff_decay: float = Field(0.98, gt=0, le=1)
    lineup: int = Field(4, ge=1, le=64)
    snapshot_score: float = Field(0.7, gt=0, le=1)
    snapshot_min_steps: int = Field(750_000, ge=0)
    snapshot_steps: int = Field(1_500_000, ge=1)
    league_exploiter_reset: float = Field(0.25, ge=0, le=1)
    inherited_players: int = Field(8, ge=0, le=1000)

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.scripted_share + self.self_play_share + self.forgotten_share > 1 + 1e-9:
            raise ValueError("scripted_share, self_play_share and forgotten_share add up to more than 1")
        return self


class EvaluationSettings(Settings):
    opponents: Names = ()
    maps: Names = ()
    games: int = Field(64, ge=2, le=100_000, multiple_of=2)
    roster_games: int = Field(4, ge=0, le=10_000, multiple_of=2)
    finalists: int = Field(3, ge=1, le=100)
    final_games: int = Field(128, ge=0, le=100_000, multiple_of=2)


class Recipe(Settings):
    """Everything that decides how a season goes. `load_recipe` fills one from the shipped defaults."""

    seed: int = Field(0, ge=0, lt=2**63)
    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, ge=0)
    device: Device = "auto"
    threads: int = Field(1, ge=1, le=1024)
    start_from: str = ""
    training_maps: int = Field(200, ge=1, le=100_000)
    env: EnvConfig = EnvConfig()
    network: Architecture = Architecture()
    cloning: CloningSettings = CloningSettings()
    ppo: PPOSettings = PPOSettings()
    league: LeagueSettings = LeagueSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    learners: dict[str, LearnerSettings] = Field(default_factory=lambda: {"main": LearnerSettings()})

    @field_validator("learners")
    @classmethod
    def _roster_holds_together(cls, learners: dict[str, LearnerSettings]) -> dict[str, LearnerSettings]:
        mains = [name for name, learner in learners.items() if learner.role == "main"]
        if not mains:
            raise ValueError('at least one learner needs role = "main"')
        for name, learner in learners.items():
            if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name) or re.search(r"-\d+$", name) or name == SELF:
                raise ValueError(
                    f"{name!r} cannot name a learner: use lower-case letters, digits, _ and -, "
                    f"and neither {SELF!r} nor a snapshot's ending such as -1"
                )
            if learner.target and learner.role != "main_exploiter":
                raise ValueError(f"{name} has a target, which only a main_exploiter can have")
            if learner.target and learner.target not in mains:
                raise ValueError(f"{name}'s target {learner.target!r} is not one of {', '.join(mains)}")
        return learners

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("give either minutes or steps")
        if not self.cloning.teacher and (self.cloning.steps or self.ppo.kl_to_teacher):
            raise ValueError("cloning.steps and ppo.kl_to_teacher need a cloning.teacher")
        for table, engine in (("ppo", self.env.engine), ("cloning", self.cloning.engine)):
            if engine == "openra" and getattr(self, table).envs > MAX_OPENRA_ENVS:
                raise ValueError(f"{table}.envs: each is an OpenRA process; use {MAX_OPENRA_ENVS} at most")
        return self

    def target(self, learner: str) -> str:
        """Whom a main exploiter plays: by default, the first main agent."""
        mains = (name for name, settings in self.learners.items() if settings.role == "main")
        return self.learners[learner].target or next(mains)

    def training_env(self) -> EnvConfig:
        maps = self.env.maps or self._generated(generated_maps(FIRST_TRAINING_MAP, self.training_maps))
        return self.env.model_copy(update={"maps": maps})

    def cloning_env(self) -> EnvConfig:
        if self.cloning.engine == self.env.engine:
            return self.training_env()
        env = self.env.model_copy(update={"engine": self.cloning.engine, "maps": (), "randomisation": 0.0})
        return self.model_copy(update={"env": env}).training_env()

    def evaluation_env(self) -> EnvConfig:
        maps = self.evaluation.maps or self.env.maps or self._generated(EVALUATION_MAPS)
        return EnvConfig.parse(self.env.model_dump(exclude={"shaping", "randomisation"}) | {"maps": maps})

    def _generated(self, maps: tuple[str, ...]) -> tuple[str, ...]:
        return maps if self.env.engine == "sim" else ()
