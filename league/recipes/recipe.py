"""A season's settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ...agents.networks.architecture import Architecture
from ...agents.rollouts.rollout import SELF
from ...agents.settings import NEWEST, CloningSettings, Device, PPOSettings
from ...bridge.engine import check_handicap
from ...bridge.errors import InputError
from ...bridge.maps import generated_maps
from ...bridge.openra.map_files import canonical_map, is_own
from ...envs import plugins
from ...envs.config import EnvConfig
from ...envs.goals import parse_goal
from ...envs.rewards.shaping import Shaping
from ...envs.settings import Settings
from ...envs.spec import find_spec

__all__ = ["Recipe"]

Role = Literal["main", "main_exploiter", "league_exploiter"]
Weighting = Literal["squared", "variance", "capped"]

FIRST_TRAINING_MAP = 1000
FIRST_EVALUATION_MAP, EVALUATION_MAPS = 500, 50
"""The seeds of the maps for training, for evaluation and for matches do not overlap."""
MAX_OPENRA_ENVS = 64
FREE_KEYS = ("minutes", "steps", "device", "threads")
"""These may change when a season is resumed."""
BUDGET = frozenset({"minutes", "steps"})
_BOTH_SEASONS = {*FREE_KEYS, "first", "first_share", "start_from", "spec", "network", "learners"}
MOST_SHAPING = 1e6
SEAMS = {
    "algorithm": ("ppo", "grpo", "reinforce"),
    "optimiser": ("adam", "soap"),
    "reward": ("shaping",),
    "matchmaker": ("prioritised", "self-play", "fictitious", "nash"),
}
"""The built-in choices. Each key may also name a user's own, as `spec` and `network` may."""
Seam = Literal["algorithm", "optimiser", "reward", "matchmaker"]
_SHAPING = Shaping(lead=1, keep_at_end=True)
"""A game lasts some 700 steps, so the win alone is a faint signal.

The lead adds up to zero over the two seats. A reward for production would pay both to keep their game going.
"""
_OPPONENTS = ("blitz", "armour", "tycoon", "steady", "air", "siege", "patient", "swarm")
"""The turtle, the two harassers, `bot:master` and the champions are held out, to judge a learner by."""
_FROZEN_SHARE = 0.05


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge key by key. Setting `minutes` or `steps` clears the other."""
    values = {key: value for key, value in base.items() if key not in BUDGET or not changes.keys() & BUDGET}
    for key, value in changes.items():
        old, new = (_network_table(each) if key == "network" else each for each in (values.get(key), value))
        values[key] = merged(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return values


def _network_table(value: object) -> object:
    return {"encoder": value} if isinstance(value, str) else value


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
Handicaps = Annotated[tuple[int, ...], BeforeValidator(_listed), AfterValidator(_lobby_handicaps)]
GoalText = Annotated[str, BeforeValidator(_goal_text), AfterValidator(_known_goal)]


class LearnerSettings(Settings):
    role: Role = "main"
    init: str = ""
    target: str = ""
    updates: int = Field(16, ge=1, le=10_000)
    goals: Annotated[tuple[GoalText, ...], BeforeValidator(_listed), AfterValidator(_some_goals)] = ("none",)
    # The rest are laid over the recipe's own, for this learner alone.
    spec: str = ""
    algorithm: str = ""
    optimiser: str = ""
    reward: str = ""
    matchmaker: str = ""
    network: Annotated[dict[str, Any], BeforeValidator(_network_table)] = Field(default_factory=dict)
    cloning: dict[str, Any] = Field(default_factory=dict)
    ppo: dict[str, Any] = Field(default_factory=dict)
    shaping: dict[str, Any] = Field(default_factory=dict)
    options: dict[str, Any] = Field(default_factory=dict)

    @field_validator("cloning")
    @classmethod
    def _one_teacher(cls, cloning: dict[str, Any]) -> dict[str, Any]:
        if "teacher" in cloning:
            raise ValueError(
                "a season has one teacher; for none, set cloning.steps and ppo.kl_to_teacher to 0"
            )
        return cloning


_OWN = frozenset({"spec", *SEAMS, "network", "cloning", "ppo", "shaping", "options"})


class LeagueSettings(Settings):
    opponents: Names = tuple(f"bot:{name}" for name in _OPPONENTS)
    handicaps: Handicaps = (0,)
    handicaps_against: dict[str, Handicaps] = Field(default_factory=dict)
    self_play_handicaps: Handicaps = (0,)
    scripted_share: float = Field(0.35, ge=0, le=1)
    self_play_share: float | None = Field(None, ge=0, le=1)
    forgotten_share: float = Field(0.05, ge=0, le=1)
    evolving: Names = Field((), max_length=32)
    evolving_share: float = Field(0.4, gt=0, le=1)
    evolving_handicaps: Handicaps = (0,)
    weighting: Weighting = "squared"
    """The games go where the holes are: `capped` gives the hardest bot too few to be learned."""
    payoff_decay: float = Field(0.98, gt=0, le=1)
    lineup: int = Field(4, ge=1, le=64)
    snapshot_score: float = Field(0.7, gt=0, le=1)
    snapshot_min_steps: int = Field(2_500_000, ge=0)
    snapshot_steps: int = Field(2_500_000, ge=1)
    league_exploiter_reset: float = Field(0.25, ge=0, le=1)
    inherited_players: int = Field(8, ge=0, le=1000)

    @property
    def self_play(self) -> float:
        """Its share, which by default is most games: each yields both seats' steps, against an equal."""
        rest = max(1 - self.scripted_share - self.forgotten_share - _FROZEN_SHARE, 0)
        return rest if self.self_play_share is None else self.self_play_share

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.scripted_share + self.self_play + self.forgotten_share > 1 + 1e-9:
            raise ValueError("scripted_share, self_play_share and forgotten_share add up to more than 1")
        return self


class EvaluationSettings(Settings):
    opponents: Names = ()
    anchor: bool = True
    maps: Names = ()
    games: int = Field(64, ge=2, le=100_000, multiple_of=2)
    roster_games: int = Field(4, ge=0, le=10_000, multiple_of=2)
    finalists: int = Field(3, ge=1, le=100)
    final_games: int = Field(128, ge=0, le=100_000, multiple_of=2)

    @field_validator("maps")
    @classmethod
    def _own_maps_by_content(cls, maps: tuple[str, ...]) -> tuple[str, ...]:
        """Name a user's own map by its content, since its file may move while the season lasts."""
        return tuple(name if is_own(name := canonical_map(text)) else text for text in maps)


@dataclass
class _Notes:
    """What a Recipe knows beside its values. It plays no part when two recipes are compared."""

    stated: Mapping[str, Any] | None = field(default=None, compare=False)
    by_learner: dict[str, "Recipe"] = field(default_factory=dict, compare=False)


class Recipe(Settings):
    """Everything that decides how a season goes. With no arguments it is the recipe `default`."""

    seed: int = Field(0, ge=0, lt=2**63)
    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, ge=0)
    device: Device = "auto"
    threads: int = Field(1, ge=1, le=1024)
    start_from: str = ""
    first_share: float = Field(0, ge=0, lt=1)
    first: dict[str, Any] = Field(default_factory=dict)
    training_maps: int = Field(200, ge=1, le=100_000)
    spec: str = NEWEST
    algorithm: str = "ppo"
    optimiser: str = "soap"
    reward: str = "shaping"
    matchmaker: str = "prioritised"
    options: dict[Seam, dict[str, Any]] = Field(default_factory=dict)
    env: EnvConfig = Field(EnvConfig(shaping=_SHAPING), validate_default=True)
    network: Annotated[Architecture, BeforeValidator(_network_table)] = Architecture()
    cloning: CloningSettings = CloningSettings()
    ppo: PPOSettings = PPOSettings()
    league: LeagueSettings = LeagueSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    learners: dict[str, LearnerSettings] = Field(default_factory=lambda: {"main": LearnerSettings()})
    _notes: _Notes = PrivateAttr(default_factory=_Notes)

    @model_validator(mode="before")
    @classmethod
    def _ten_minutes_by_default(cls, values: Any) -> Any:
        return merged({"minutes": 10}, values) if isinstance(values, Mapping) else values

    @field_validator(*SEAMS)
    @classmethod
    def _built_in_or_own(cls, name: str, info: ValidationInfo) -> str:
        return plugins.choice(name, SEAMS[str(info.field_name)])

    @field_validator("spec")
    @classmethod
    def _shipped_or_own(cls, name: str) -> str:
        return plugins.choice(name, ()) if plugins.is_plugin(name) else find_spec(name).name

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
        if self.ppo.kl_to_average and not self.ppo.average:
            raise ValueError("ppo.kl_to_average needs a ppo.average above 0, such as 0.95")
        for table, engine in (("ppo", self.env.engine), ("cloning", self.cloning.engine)):
            if engine == "openra" and getattr(self, table).envs > MAX_OPENRA_ENVS:
                raise ValueError(f"{table}.envs: each is an OpenRA process; use {MAX_OPENRA_ENVS} at most")
        if heavy := [name for name, weight in self.env.shaping if abs(weight) > MOST_SHAPING]:
            raise ValueError(f"env.shaping.{heavy[0]}: a win is worth 1; use ±{MOST_SHAPING:,.0f} at most")
        for name, learner in self.learners.items():
            try:
                if own := learner.model_dump(include=set(_OWN), exclude_defaults=True):
                    self._notes.by_learner[name] = self._with(own)
            except InputError as error:
                raise ValueError(f"learners.{name}.{error}".replace("\n", f"\nlearners.{name}.")) from None
        return self

    @field_validator("env")
    @classmethod
    def _states_its_maps(cls, env: EnvConfig, info: ValidationInfo) -> EnvConfig:
        """A season stores its family of maps, so that no later default plays a part."""
        family = env.map_family or ("generated" if info.data.get("spec") == "v0" else "varied")
        return env.model_copy(update={"map_family": family})

    @model_validator(mode="after")
    def _first_season_fits(self) -> Self:
        if shared := sorted(self.first.keys() & _BOTH_SEASONS):
            raise ValueError(f"first.{shared[0]}: both seasons share it; set it outside [first]")
        try:
            if self.first or self.first_share:
                self.first_season()
        except InputError as error:
            raise ValueError(f"first.{error}".replace("\n", "\nfirst.")) from None
        return self

    @property
    def stated(self) -> Mapping[str, Any]:
        """The keys that the user set, as opposed to those that came from a shipped recipe."""
        if self._notes.stated is None:  # It was made directly, and then only its budget and hardware count.
            return self.model_dump(include=self.model_fields_set & set(FREE_KEYS))
        return self._notes.stated

    def stating(self, keys: Mapping[str, Any]) -> Self:
        self._notes.stated = keys
        return self

    def first_season(self) -> "Recipe":
        """The season that is played before this one, if `first_share` is above 0."""
        values = merged(self.model_dump(exclude={"first", "first_share"}), self.first)
        return Recipe.parse(values | (self._budget(self.first_share) if self.first_share else {}))

    def own_season(self) -> "Recipe":
        """This season, with the budget that the first season leaves."""
        return Recipe.parse(self.model_dump() | self._budget(1 - self.first_share) | {"first_share": 0})

    def _budget(self, share: float) -> dict[str, float]:
        if self.minutes is not None:
            return {"minutes": self.minutes * share}
        return {"steps": round((self.steps or 0) * share)}

    def of(self, learner: str) -> "Recipe":
        """The recipe as it holds for one learner, with that learner's own keys laid over it."""
        return self._notes.by_learner.get(learner, self)

    def _with(self, own: dict[str, Any]) -> "Recipe":
        values = self.model_dump(exclude={"learners": {name: set(_OWN) for name in self.learners}})
        changes = {"env": {"shaping": own.pop("shaping", {})}, **own}
        return Recipe.parse(merged(values | {"first": {}, "first_share": 0}, changes))

    def code(self) -> dict[str, str]:
        """The users' own parts that it names, by key. Players are not among them."""
        names = {key: getattr(self, key) for key in ("spec", *SEAMS)} | {"network": self.network.encoder}
        return {key: name for key, name in names.items() if plugins.is_plugin(name)}

    @property
    def architecture(self) -> Architecture:
        """The network, with the env's settings for its views. This loads any code of the user's own."""
        return self.network.sized(find_spec(self.spec), self.env)

    @property
    def first_main(self) -> str:
        return next(name for name, settings in self.learners.items() if settings.role == "main")

    def target(self, learner: str) -> str:
        """Whom a main exploiter plays: by default, the first main agent."""
        return self.learners[learner].target or self.first_main

    def training_env(self) -> EnvConfig:
        maps = self.env.maps or self._generated(FIRST_TRAINING_MAP, self.training_maps)
        return self.env.model_copy(update={"maps": maps, "map_family": None})

    def cloning_env(self) -> EnvConfig:
        if self.cloning.engine == self.env.engine:
            return self.training_env()
        env = self.env.model_copy(update={"engine": self.cloning.engine, "maps": (), "randomisation": 0.0})
        return self.model_copy(update={"env": env}).training_env()

    def evaluation_env(self) -> EnvConfig:
        maps = self.evaluation.maps or self.env.maps or self._generated(FIRST_EVALUATION_MAP, EVALUATION_MAPS)
        return EnvConfig.parse(
            self.env.model_dump(exclude={"shaping", "randomisation", "map_family"}) | {"maps": maps}
        )

    def _generated(self, first: int, count: int) -> tuple[str, ...]:
        family = self.env.map_family
        return generated_maps(first, count, family) if family and self.env.engine == "sim" else ()
