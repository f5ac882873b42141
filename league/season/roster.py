"""The players that a season's recipe names. Checkpoints among them are copied in, so that it stands alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...agents.checkpoint import SUFFIX, Checkpoint
from ...agents.networks.inference import NetworkPolicy
from ...agents.player import Player
from ...agents.scripts import Scripts, script_of
from ...bridge.errors import InputError
from ...envs.spec import DEFAULT_SPEC
from ...evaluation.matches.executor import check_players
from ...evaluation.ratings.leaderboard import ANCHOR, rate
from ..folder import SeasonFolder, is_season
from ..matchmaking.evolution import EVOLVING, VARIED
from ..players import checkpoint_player, load_player, season_scores, season_scripts, sound
from ..recipe import Recipe

IMPORTED, SCRIPT = "import.", "script:"
_LOADED = 32
"""Players kept in memory."""


@dataclass(frozen=True)
class Roster:
    """By the names that players have in the season."""

    opponents: list[str]
    panel: list[str]
    """Whom snapshots are rated against."""
    teacher: str
    inits: dict[str, str]
    """For each learner that starts from a checkpoint."""
    entities: bool
    """Somebody reads them."""
    scripts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Copies of those that came from files."""
    ancestors: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The scripts from which each main agent's lineages evolve."""
    handicaps: dict[str, list[int]] = field(default_factory=dict)
    """What a learner takes against these opponents, in place of `league.handicaps`."""


def recruit(recipe: Recipe) -> tuple[Roster, dict[str, Checkpoint]]:
    """Load everyone that a recipe names. Returns also the checkpoints to copy into the season, by name."""
    imports: dict[str, Checkpoint] = {}
    scripts: dict[str, dict[str, Any]] = {}
    players: list[Player] = []
    config = recipe.env.model_copy(update={"entities": True})

    def enter(key: str, text: str) -> str:
        try:
            player = load_player(text)
            check_players([player], config)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
        players.append(player)
        if isinstance(policy := player.policy, Scripts):
            values = policy.scripts[0].model_dump()
            same = [name for name, other in scripts.items() if other == values]
            name = same[0] if same else _import_name(player.name.removeprefix(SCRIPT), scripts, SCRIPT)
            scripts[name] = values
            return name
        if not isinstance(policy, NetworkPolicy):
            return player.name
        info = {"source": text, "steps": player.steps}
        checkpoint = Checkpoint(policy.architecture, policy.weights, policy.goal, info, policy.spec)
        same = [name for name, other in imports.items() if other.sha256 == checkpoint.sha256]
        name = same[0] if same else _import_name(player.name, imports)
        imports.setdefault(name, checkpoint)
        return name

    def enter_all(key: str, texts: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(enter(key, text) for text in texts))

    inits = {}
    for name, learner in recipe.learners.items():
        key = f"learners.{name}.init" if learner.init else "start_from"
        if source := learner.init or recipe.start_from:
            inits[name] = enter(key, source)
            if inits[name] not in imports:
                raise InputError(f"{key}: {source} is not a network; to imitate it, make it cloning.teacher")
            if (spec := recipe.of(name).spec) not in (DEFAULT_SPEC, theirs := imports[inits[name]].spec) or (
                learner.spec and spec != theirs
            ):
                raise InputError(f"{key}: {source} plays {theirs}, so it cannot start a learner of {spec}")
    teacher = enter("cloning.teacher", recipe.cloning.teacher) if recipe.cloning.teacher else ""
    if teacher and players[-1].stock_bot:
        raise InputError(f"cloning.teacher: {teacher} is played by the engine, and has no actions to imitate")
    opponents = enter_all("league.opponents", (*recipe.league.opponents, *_inherited(recipe)))
    panel = enter_all("evaluation.opponents", recipe.evaluation.opponents) or opponents
    handicaps = {}
    for text, percents in recipe.league.handicaps_against.items():
        if not is_scripted(name := enter("league.handicaps_against", text)):
            raise InputError(
                f"league.handicaps_against: {text} is a network, and is always met on even terms"
            )
        handicaps[name] = list(percents)
    anchor = [ANCHOR] * recipe.evaluation.anchor
    networks = [recipe.of(name).network for name in recipe.learners]
    entities = any(each.needs_entities for each in networks) or any(each.needs_entities for each in players)
    panel = list(dict.fromkeys(anchor + panel))
    ancestors = _ancestors(recipe)
    return Roster(opponents, panel, teacher, inits, entities, scripts, ancestors, handicaps), imports


class PlayerCache:
    """Hands out a season's players by name, and keeps only the latest few in memory."""

    def __init__(self, folder: SeasonFolder) -> None:
        self._folder = folder
        self.player = lru_cache(_LOADED)(self._load)

    def _load(self, name: str) -> Player:
        if name.startswith(SCRIPT):
            return season_scripts(SeasonFolder(self._folder.path))[name]
        return (
            load_player(name) if is_scripted(name) else checkpoint_player(self._folder.checkpoint(name), name)
        )


def is_scripted(name: str) -> bool:
    """Whether a season's player is `bot:…`, `openra:…`, `script:…` or `py:…`, and not a checkpoint."""
    return ":" in name


def _ancestors(recipe: Recipe) -> dict[str, dict[str, Any]]:
    ancestors: dict[str, dict[str, Any]] = {}
    for text in recipe.league.evolving:
        try:
            player = load_player(text)
        except InputError as error:
            raise InputError(f"league.evolving: {error}") from None
        if (script := script_of(player.policy)) is None:
            raise InputError(
                f"league.evolving: {text} has no numbers to vary; name a fighting bot or a script"
            )
        stem = player.name.removeprefix("bot:").removeprefix(SCRIPT)
        ancestors[_import_name(stem, (*ancestors, VARIED), EVOLVING)] = script.model_dump()
    return ancestors


def _inherited(recipe: Recipe) -> list[str]:
    """The best players of the season that this one starts from."""
    path = Path(recipe.start_from).expanduser()
    if not recipe.start_from or not is_season(path):
        return []
    season = SeasonFolder(path)
    learned = dict(sound(season.players()))
    best = [player.name for player in rate(season_scores(season)) if player.name in learned]
    return [f"{path}@{name}" for name in best[: recipe.league.inherited_players]]


def _import_name(source: str, taken: Iterable[str], prefix: str = IMPORTED) -> str:
    stem = re.sub(r"[^\w.-]+", ".", Path(source).name.removesuffix(SUFFIX)).strip(".")[-80:]
    used, name, count = {each.lower() for each in taken}, prefix + stem, 1
    while name.lower() in used:
        count += 1
        name = f"{prefix}{stem}.{count}"
    return name
