"""Turning a name such as `bot:blitz`, `DIR@NAME` or `py:module:name` into a Player."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..agents.bots import BOTS
from ..agents.checkpoint import CHECKPOINT_FORMAT, SUFFIX, Checkpoint
from ..agents.isolation.policy import IsolatedPolicy
from ..agents.player import Player, spec_mark
from ..agents.python_policy import python_policy
from ..agents.scripts import Script
from ..agents.storage import DamagedFileError, read_bytes, unpack
from ..bridge.engine import STOCK_BOTS
from ..bridge.errors import InputError, unknown
from ..bridge.paths import expanded
from ..envs import plugins
from ..evaluation.game_log import GameLog
from ..evaluation.ratings.leaderboard import rate
from ..evaluation.ratings.scores import Scores
from .files.folder import SeasonFolder, is_season
from .files.script_file import SCRIPT_SUFFIX, read_script
from .files.shipped import shipped
from .files.sources import kept_name

__all__ = ["best_player", "checkpoint_player", "load_player", "season_scores"]

CHAMPIONS = shipped(f"*{SUFFIX}")
_FORMS = (
    f"bot:NAME, openra:NAME, champion, FILE{SUFFIX}, FILE{SCRIPT_SUFFIX}, "
    "DIR, DIR@NAME, DIR@last or py:module:name"
)
_LAST = "last"
Note = Callable[[str], None]


def _unheard(text: str) -> None:
    pass


def load_player(
    name: str | os.PathLike[str],
    greedy: bool = False,
    move_timeout: float | None = None,
    note: Note = _unheard,
) -> Player:
    """The player that a name or path stands for. `greedy` makes a network take its likeliest action.

    With `move_timeout`, in seconds, a `py:` player gets a process of its own, and its faults are forfeits.
    `note` hears what the user should know, such as a damaged snapshot that was passed over.
    """
    text = os.fspath(name)
    kind, colon, rest = text.strip().partition(":")
    match kind.lower(), colon:
        case "bot", ":":
            return Player.bot(rest.lower())
        case "openra", ":":
            return Player.stock(rest.lower())
        case "py", ":":
            if move_timeout is None:
                return _python_player(plugins.PREFIX + rest)
            return _isolated_player(plugins.PREFIX + rest, move_timeout, note)
        case "champion", _ if (champion := text.strip().lower()) in CHAMPIONS:
            return checkpoint_player(Checkpoint.load(CHAMPIONS[champion]), champion, greedy)
    path = expanded(text)
    if path.is_file() and path.suffix.lower() == SCRIPT_SUFFIX:
        return read_script(path).player(path.stem)
    if path.is_file() and path.suffix.lower() == ".py":
        classes = re.findall(rb"^class +([A-Za-z]\w*)", read_bytes(path), re.MULTILINE)
        policy = classes[0].decode() if len(classes) == 1 else "NAME"
        raise InputError(f"{path} is Python source; name the Policy in it, as in py:{path}:{policy}")
    if path.is_file():
        return file_player(path, path.stem, greedy)
    if is_season(path):
        return _member(path, best_player(SeasonFolder(path), note), greedy, note)
    if text and path.is_dir():
        raise InputError(f"{path} is not a season; name one checkpoint in it")
    folder, _, member = text.rpartition("@")
    if folder and expanded(folder).is_dir():
        return _member(expanded(folder), member, greedy, note)
    if kind.lower() == "champion":
        raise unknown("champion", text, CHAMPIONS)
    if text.lower() in (*BOTS, *STOCK_BOTS):
        prefix = "bot" if text.lower() in BOTS else "openra"
        raise InputError(f"unknown player {text!r}; did you mean '{prefix}:{text.lower()}'?")
    raise InputError(f"there is no player, file or folder {folder or text!r}; a player is {_FORMS}")


def season_of(name: str) -> Path | None:
    """The season whose player this is, for a name such as `DIR`, `DIR@NAME` or `DIR/players/FILE`."""
    path = expanded(name)
    if path.is_file():
        season = path.resolve().parent.parent
        inside = path.resolve().parent == SeasonFolder(season).players_path
        return season if inside and is_season(season) else None
    folders = (expanded(each) for each in (name, name.rpartition("@")[0]) if each)
    return next(filter(is_season, folders), None)


def season_player(season: SeasonFolder, name: str) -> Player:
    """A player by the name that it has in a season, which needs no file outside the season's folder."""
    if ":" not in name:
        return checkpoint_player(season.checkpoint(name), name)
    try:
        return season_scripts(season).get(name) or load_player(name)
    except InputError as error:
        # An original that is there comes first, so that a user can mend a bot that stopped the season.
        gone = plugins.is_plugin(name) and not isinstance(error, plugins.BrokenCodeError)
        if not gone or not (copy := kept_name(season, name)):
            raise
        return replace(load_player(copy), name=name)


def checkpoint_player(checkpoint: Checkpoint, name: str, greedy: bool = False) -> Player:
    return replace(Player.network(name, checkpoint, greedy), rules=_training_rules(checkpoint))


def file_player(path: Path, name: str, greedy: bool = False) -> Player:
    """Where a snapshot does not record all its rules, the recipe of the season that holds it does."""
    player = checkpoint_player(Checkpoint.load(path), name, greedy)
    if season := season_of(str(path)):
        with suppress(InputError):  # a damaged record does not stop a sound snapshot from playing
            return replace(player, rules={**SeasonFolder(season).recipe["env"], **player.rules})
    return player


def season_scripts(season: SeasonFolder) -> dict[str, Player]:
    """A season's copies of the scripts that its recipe names, by their names there, such as `script:wall`."""
    kept = season.record.get("roster", {}).get("scripts", {})
    return {name: Script.parse(values).player(name) for name, values in kept.items()}


def close_players(players: Iterable[Player]) -> None:
    """End the processes of those that have one, which otherwise last until the player is dropped."""
    for player in players:
        if isinstance(player.policy, IsolatedPolicy):
            player.policy.close()


def checkpoints_in(folder: Path) -> dict[str, Path]:
    """The checkpoints of a season or of a plain folder, by name."""
    if is_season(folder):
        return SeasonFolder(folder).players() | SeasonFolder(folder).imports()
    files = (path for path in folder.iterdir() if path.suffix.lower() == SUFFIX)
    return {path.stem: path for path in sorted(files) if not path.name.startswith(".")}


def season_scores(season: SeasonFolder) -> Scores:
    """A season's evaluation games."""
    if not season.log_path.is_file() and not season.players():
        return Scores.of([], engine=season.engine)
    with GameLog(season.log_path) as log:
        return log.scores(season.engine)


def best_player(season: SeasonFolder, note: Note = _unheard) -> str:
    """The name of the sound learned player with the highest μ−3σ; the last one if none is rated yet."""
    learned = season.players()
    if not learned:
        raise InputError(f"{season.path} has no learned player yet; resume the season")
    rated = [player.name for player in rate(season_scores(season)) if player.name in learned]
    for name, _ in sound({name: learned[name] for name in (*rated, *reversed(learned))}, note):
        return name
    raise DamagedFileError(f"every snapshot in {season.players_path} is damaged")


def sound(files: dict[str, Path], note: Note = _unheard) -> Iterator[tuple[str, dict[str, Any]]]:
    """The name and `info` of each checkpoint that is not damaged. This runs no code that they need."""
    for name, path in files.items():
        try:
            content, _ = unpack(path, read_bytes(path), "checkpoint", CHECKPOINT_FORMAT)
        except DamagedFileError as error:
            note(f"{name} is passed over: {error}")
        else:
            yield name, content["info"]


def _last_player(folder: Path, note: Note) -> str:
    """The checkpoint that trained longest; among a season's learners, that of a main one."""
    files = SeasonFolder(folder).players() if is_season(folder) else checkpoints_in(folder)
    ages = {
        name: (info.get("role", "main") == "main", info.get("steps", 0), place)
        for place, (name, info) in enumerate(sound(files, note))
    }
    if not ages:
        raise InputError(f"{folder} has no sound learned player")
    return max(ages, key=ages.__getitem__)


def _member(folder: Path, name: str, greedy: bool, note: Note) -> Player:
    files = checkpoints_in(folder)
    name = name.removesuffix(SUFFIX)
    if name.startswith(("bot:", "openra:")):
        return load_player(name)
    if ":" in name and is_season(folder) and name in (scripts := season_scripts(SeasonFolder(folder))):
        return scripts[name]
    if not files:
        raise InputError(f"{folder} has no players")
    if name not in files and name.lower() == _LAST:
        name = _last_player(folder, note)
    if name not in files:
        raise unknown(f"player of {folder}", name, [*files, _LAST])
    return file_player(files[name], f"{folder}@{name}", greedy)


def _training_rules(checkpoint: Checkpoint) -> dict[str, Any]:
    """The first release recorded `decision_ticks` alone."""
    info, rules = checkpoint.info, checkpoint.info.get("rules")
    ticks = {"decision_ticks": info["decision_ticks"]} if "decision_ticks" in info else {}
    return ticks | (rules if isinstance(rules, dict) else {})


def _python_player(name: str) -> Player:
    player = Player(name, policy := python_policy(name))
    # The source alone is no key: a Policy may load its weights from anywhere.
    if (version := getattr(policy, "version", None)) is None or not (source := plugins.source_digest(name)):
        return player
    # Games that it played before its Spec had entities of its own no longer count.
    kinds = player.spec.entity_kinds if getattr(policy, "needs_entities", False) else "v0"
    entities = f":entities-{kinds}" * (kinds != "v0")
    return replace(player, key=f"{name}:{source}:{version}{spec_mark(player.spec)}{entities}")


def _isolated_player(name: str, move_timeout: float, note: Note) -> Player:
    """It has no key, so its games are not kept: under a clock, they depend on the machine and its load."""
    policy = IsolatedPolicy(name, move_timeout)
    if policy.broken:
        note(f"{name} did not load, and forfeits every game.")
    elif policy.own_spec:
        note(f"{name} brings a Spec of its own, which runs in this process and without a clock.")
    return Player(name, policy)
