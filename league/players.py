"""Turning a name such as `bot:rush`, `DIR@NAME` or `py:module:name` into a Player."""

import os
from dataclasses import replace
from pathlib import Path

from ..agents.bots import BOTS
from ..agents.checkpoint import SUFFIX, Checkpoint
from ..agents.player import Player, spec_mark
from ..bridge.engine import STOCK_BOTS
from ..bridge.errors import InputError, unknown
from ..envs import plugins
from ..envs.policy import Policy
from ..evaluation.game_log import GameLog
from ..evaluation.ratings.leaderboard import rate
from ..evaluation.ratings.scores import Scores
from .folder import SeasonFolder, is_season

__all__ = ["best_player", "checkpoint_player", "load_player", "season_scores"]

CHAMPION = Path(__file__).parents[1] / "configs" / f"champion{SUFFIX}"
_FORMS = f"bot:NAME, openra:NAME, champion, FILE{SUFFIX}, DIR, DIR@NAME or py:module:name"


def load_player(name: str | os.PathLike[str], greedy: bool = False) -> Player:
    """The player that a name or path stands for. `greedy` makes a network take its likeliest action."""
    text = os.fspath(name)
    kind, colon, rest = text.strip().partition(":")
    match kind.lower(), colon:
        case "bot", ":":
            return Player.bot(rest.lower())
        case "openra", ":":
            return Player.stock(rest.lower())
        case "py", ":":
            return _python_player(plugins.PREFIX + rest)
        case "champion", "":
            return checkpoint_player(Checkpoint.load(CHAMPION), "champion", greedy)
    path = Path(text).expanduser()
    if path.is_file():
        return checkpoint_player(Checkpoint.load(path), path.stem, greedy)
    if is_season(path):
        return _member(path, best_player(SeasonFolder(path)), greedy)
    if text and path.is_dir():
        raise InputError(f"{path} is not a season; name one checkpoint in it")
    folder, _, member = text.rpartition("@")
    if folder and Path(folder).expanduser().is_dir():
        return _member(Path(folder).expanduser(), member, greedy)
    if text.lower() in (*BOTS, *STOCK_BOTS):
        prefix = "bot" if text.lower() in BOTS else "openra"
        raise InputError(f"unknown player {text!r}; did you mean '{prefix}:{text.lower()}'?")
    raise InputError(f"there is no player, file or folder {folder or text!r}; a player is {_FORMS}")


def checkpoint_player(checkpoint: Checkpoint, name: str, greedy: bool = False) -> Player:
    return Player.network(name, checkpoint, greedy)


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


def best_player(season: SeasonFolder) -> str:
    """The name of the learned player with the highest μ−3σ; the last one if none is rated yet."""
    learned = season.players()
    if not learned:
        raise InputError(f"{season.path} has no learned player yet; resume the season")
    rated = (player.name for player in rate(season_scores(season)) if player.name in learned)
    return next(rated, list(learned)[-1])


def _member(folder: Path, name: str, greedy: bool) -> Player:
    files = checkpoints_in(folder)
    name = name.removesuffix(SUFFIX)
    if name.startswith(("bot:", "openra:")):
        return load_player(name)
    if name not in files:
        raise unknown(f"player of {folder}", name, files) if files else InputError(f"{folder} has no players")
    return checkpoint_player(Checkpoint.load(files[name]), f"{folder}@{name}", greedy)


def _python_player(name: str) -> Player:
    """`name` is a Policy, or a class or function that makes one without arguments."""
    found = plugins.load(name)
    try:
        if isinstance(found, type) or (callable(found) and not isinstance(found, Policy)):
            found = found()
    except Exception as error:
        raise InputError(f"cannot load {name}: {plugins.describe(error)}") from error
    player = Player(name, found)
    # The source alone is no key: a Policy may load its weights from anywhere.
    if (version := getattr(found, "version", None)) is None or not (source := plugins.source_digest(name)):
        return player
    return replace(player, key=f"{name}:{source}:{version}{spec_mark(player.spec)}")
