"""The players that a season's recipe names. Checkpoints among them are copied in, so that it stands alone."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...agents.checkpoint import SUFFIX, Checkpoint
from ...agents.networks.inference import NetworkPolicy
from ...agents.player import Player
from ...agents.scripts import ScriptPolicy, script_of
from ...bridge.errors import InputError
from ...bridge.paths import expanded
from ...envs import plugins
from ...envs.spec import find_spec
from ...evaluation.matches.executor import check_players
from ...evaluation.ratings.leaderboard import ANCHOR, rate
from ..files.folder import SeasonFolder, is_season
from ..matchmaking.evolution import EVOLVING, VARIED
from ..players import load_player, season_scores, sound
from ..recipes.recipe import Recipe

IMPORTED, SCRIPT = "import.", "script:"


@dataclass(frozen=True)
class Roster:
    """A season's outside players, by the names that they have in the season."""

    opponents: list[str]
    panel: list[str]
    """Whom snapshots are rated against."""
    teacher: str
    inits: dict[str, str]
    """The checkpoint from which a learner starts, for each learner that has one."""
    scripts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The contents of the scripts that came from files."""
    ancestors: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The scripts from which each main agent's lineages evolve."""
    handicaps: dict[str, list[int]] = field(default_factory=dict)
    """The handicaps that a learner takes against these opponents, in place of `league.handicaps`."""

    @property
    def python_players(self) -> set[str]:
        return set(filter(plugins.is_plugin, (*self.opponents, *self.panel, self.teacher)))


def recruit(recipe: Recipe) -> tuple[Roster, dict[str, Checkpoint]]:
    """Load everyone that a recipe names. Returns also the checkpoints to copy into the season, by name."""
    imports: dict[str, Checkpoint] = {}
    scripts: dict[str, dict[str, Any]] = {}
    players: dict[str, Player] = {}

    def enter(key: str, text: str) -> str:
        try:
            player = load_player(text)
            check_players([player], recipe.env)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
        name = player.name
        if isinstance(policy := player.policy, ScriptPolicy):
            values = policy.script.model_dump()
            same = [name for name, other in scripts.items() if other == values]
            name = same[0] if same else _import_name(player.name.removeprefix(SCRIPT), scripts, SCRIPT)
            scripts[name] = values
        elif isinstance(policy, NetworkPolicy):
            name = _import(player, policy, text, imports)
        players[name] = player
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
            _check_spec(f"{key}: {source}", imports[inits[name]].spec, recipe, name)
    teacher = enter("cloning.teacher", recipe.cloning.teacher) if recipe.cloning.teacher else ""
    if teacher:
        _check_teacher(players[teacher], recipe, {name: players[init] for name, init in inits.items()})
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
    panel = list(dict.fromkeys(anchor + panel))
    ancestors = _ancestors(recipe)
    return Roster(opponents, panel, teacher, inits, scripts, ancestors, handicaps), imports


def going_on_from(first: SeasonFolder, roster: Roster) -> tuple[Roster, dict[str, Checkpoint]]:
    """The roster in which each learner starts from its last snapshot in `first`, and those snapshots."""
    imports: dict[str, Checkpoint] = {}
    inits = {}
    for learner, name in {name.rpartition("-")[0]: name for name in first.players()}.items():
        inits[learner] = f"{IMPORTED}{first.path.name}.{name}"
        checkpoint = first.checkpoint(name)
        info = {"source": f"{first.path}@{name}", "steps": checkpoint.info["steps"]}
        imports[inits[learner]] = replace(checkpoint, info=info)
    return replace(roster, inits=roster.inits | inits), imports


def is_scripted(name: str) -> bool:
    """Whether a season's player is `bot:…`, `openra:…`, `script:…` or `py:…`, and not a checkpoint."""
    return ":" in name


def _check_spec(source: str, theirs: str, recipe: Recipe, learner: str) -> None:
    """A network plays on under its own Spec, so the recipe must be one for that Spec."""
    ours = recipe.of(learner).spec
    # A user's own Spec has no shipped recipes, so it may take those of any shipped Spec.
    borrowed = plugins.is_plugin(theirs) and not plugins.is_plugin(ours) and not recipe.learners[learner].spec
    if theirs != ours and not borrowed:
        hint = f"name a recipe such as default:{theirs}, or set" if ":" not in theirs else "set"
        raise InputError(
            f'{source} plays {theirs}, so it cannot start a learner of {ours}; {hint} spec = "{theirs}"'
        )


def _check_teacher(teacher: Player, recipe: Recipe, inits: Mapping[str, Player]) -> None:
    if teacher.stock_bot:
        raise InputError(
            f"cloning.teacher: {teacher.name} is played by the engine, and has no actions to imitate"
        )
    owns = {name: recipe.of(name) for name in recipe.learners}
    pupils = [
        name
        for name, own in owns.items()
        if own.ppo.kl_to_teacher or (own.cloning.steps and name not in inits)
    ]
    for name in pupils:
        spec = inits[name].spec if name in inits else find_spec(owns[name].spec)
        if spec.identity != teacher.spec.identity:
            own = f"learners.{name}." * (len(owns) > 1)
            raise InputError(
                f"cloning.teacher: {teacher.name} plays {teacher.spec.name}, so it cannot teach {name}, "
                f"which plays {spec.name}; name a teacher of {spec.name}, or set {own}cloning.steps and "
                f"{own}ppo.kl_to_teacher to 0"
            )
    stated = recipe.stated.get("cloning", {})
    if not pupils and "teacher" in stated and stated.get("steps") != 0:
        cloning = "a checkpoint takes the clone's place, so" if inits else "set cloning.steps, or"
        raise InputError(
            f"cloning.teacher: nobody would learn from {teacher.name}; {cloning} set ppo.kl_to_teacher"
        )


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
    path = expanded(recipe.start_from)
    if not recipe.start_from or not is_season(path):
        return []
    season = SeasonFolder(path)
    learned = dict(sound(season.players()))
    best = [player.name for player in rate(season_scores(season)) if player.name in learned]
    return [f"{path}@{name}" for name in best[: recipe.league.inherited_players]]


def _import(player: Player, policy: NetworkPolicy, source: str, imports: dict[str, Checkpoint]) -> str:
    """Add a network to `imports`, unless it is there already. Returns its name there."""
    info = {"source": source, "steps": player.steps}
    checkpoint = Checkpoint(policy.architecture, policy.weights, policy.goal, info, policy.spec)
    same = [name for name, other in imports.items() if other.sha256 == checkpoint.sha256]
    name = same[0] if same else _import_name(player.name, imports)
    imports.setdefault(name, checkpoint)
    return name


def _import_name(source: str, taken: Iterable[str], prefix: str = IMPORTED) -> str:
    stem = re.sub(r"[^\w.-]+", ".", Path(source).name.removesuffix(SUFFIX)).strip(".")[-80:]
    used, name, count = {each.lower() for each in taken}, prefix + stem, 1
    while name.lower() in used:
        count += 1
        name = f"{prefix}{stem}.{count}"
    return name
