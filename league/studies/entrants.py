"""Gathering the players and games that a ranking's targets stand for."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...agents.checkpoint import SUFFIX, Checkpoint
from ...agents.player import Player
from ...bridge.errors import InputError
from ...envs.config import EnvConfig
from ...evaluation.game_log import GameLog
from ...evaluation.matches.executor import check_players
from ...evaluation.ratings.scores import Scores
from ...evaluation.results.tables import read_results
from ..folder import SeasonFolder, is_season
from ..players import checkpoint_player, checkpoints_in, load_player, season_scores

Target = str | os.PathLike[str] | Player


class Entrants:
    """`overrides` are keys of EnvConfig. The other keys are as in the seasons' own evaluation games."""

    def __init__(self, targets: Iterable[Target], overrides: Mapping[str, Any]) -> None:
        self.players: dict[str, Player] = {}
        """Those who can play, by name."""
        self.notes: list[str] = []
        self.fingerprints: list[dict[str, str]] = []
        """Those with which the seasons' games were played."""
        named = list({_identity(target): target for target in targets}.values())
        if not named:
            raise InputError("there is nothing to rank")
        paths = {
            each: Path(each).expanduser() for each in named if not isinstance(each, Player) and each != ""
        }
        folders = {each: path for each, path in paths.items() if path.is_dir()}
        seasons = [SeasonFolder(path) for path in folders.values() if is_season(path)]
        tables = {
            each: read_results(path, overrides.get("engine"), self.notes.append)
            for each, path in paths.items()
            if each not in folders and path.exists() and path.suffix.lower() != SUFFIX and each != "champion"
        }
        self.config = self._choose_config(seasons, tables.values(), overrides)

        parts = list(tables.values())
        for target in named:
            if target in folders:
                prefix = f"{folders[target]}@" * (len(folders) > 1)
                names = self._enter_folder(folders[target], prefix)
                if is_season(folders[target]):
                    parts.append(self._season_games(SeasonFolder(folders[target]), names, overrides))
            elif isinstance(target, Player):
                self._enter(target, target.name)
            elif target not in tables:
                self._enter(load_player(target), os.fspath(target))

        self.config = self.config.model_copy(
            update={"entities": any(player.needs_entities for player in self.players.values())}
        )
        check_players(self.players.values(), self.config)
        engine = self.config.engine if len(self.players) > 1 or seasons else None
        if engine and (unnamed := [os.fspath(each) for each, games in tables.items() if not games.engine]):
            self.notes.append(
                f"The games of {', '.join(unnamed)} name no engine, and are taken as {engine}'s."
            )
        self.scores = Scores.join([Scores.of([], self.players, engine), *parts])
        """The games that the targets bring with them."""

    def _choose_config(
        self, seasons: list[SeasonFolder], tables: Iterable[Scores], overrides: Mapping[str, Any]
    ) -> EnvConfig:
        engines = {str(season.engine) for season in seasons} | {each.engine for each in tables if each.engine}
        if len(engines) > 1 and "engine" not in overrides:
            both = " and ".join(sorted(engines))
            raise InputError(f"results from {both} are never rated together; choose one with --engine")
        engine = overrides.get("engine") or ("openra" if engines == {"openra"} else "sim")
        configs = {season_config(season) for season in seasons if season.engine == engine}
        if len(configs) > 1:
            self.notes.append("The seasons differ in their maps or rules; new games use the defaults.")
        base = configs.pop().model_dump() if len(configs) == 1 else {}
        return EnvConfig.parse({**base, "engine": engine, **overrides})

    def _enter(self, player: Player, fallback: str) -> str:
        """Returns its name here: that of an earlier entrant with the same content, or one that is free."""
        for other in self.players.values():
            if player.key and other.key == player.key:
                if other.name != player.name:
                    self.notes.append(f"{fallback} is the same player as {other.name}.")
                return other.name
        name = fallback if player.name in self.players else player.name
        if name in self.players:
            raise InputError(f"two different players are both named {name}")
        self.players[name] = replace(player, name=name)
        return name

    def _enter_folder(self, folder: Path, prefix: str) -> dict[str, str]:
        """Returns each checkpoint's name here, by its name there."""
        files = checkpoints_in(folder)
        if not files and not is_season(folder):
            raise InputError(f"{folder} is not a season, and holds no {SUFFIX} files")
        names, copies = {}, Counter[str | None]()
        for name, path in files.items():
            player = checkpoint_player(Checkpoint.load(path), prefix + name)
            copies[player.key] += 1
            if copies[player.key] > 1:  # a folder's players stay apart, as on its season's leaderboard
                player = replace(player, key=f"{player.key}:{copies[player.key]}")
            names[name] = self._enter(player, f"{folder}@{name}")
        return names

    def _season_games(
        self, season: SeasonFolder, names: dict[str, str], overrides: Mapping[str, Any]
    ) -> Scores:
        """Enters the season's bots too. Its `py:` players keep their games, but their code is not run."""
        scores = season_scores(season)
        for name in scores.names:
            if name.startswith("bot:") or (name.startswith("openra:") and self.config.engine == "openra"):
                with suppress(InputError):  # a bot that this release no longer has
                    self._enter(load_player(name), name)
            elif name not in names and not name.startswith(("py:", "openra:")):
                names[name] = f"{season.path}@{name}"  # its checkpoint was deleted
        own = season_config(season)
        if differing := [
            key for key in ("engine", *overrides) if getattr(own, key) != getattr(self.config, key)
        ]:
            self.notes.append(f"The games of {season.path} are left out: they differ in {differing[0]}.")
            return Scores.of([])
        if len(scores):
            with GameLog(season.log_path) as log:
                self.fingerprints += [fingerprint for _, fingerprint in log.conditions()]
        return scores.renamed({name: names.get(name, name) for name in scores.names})


def _identity(target: Target) -> object:
    if isinstance(target, Player):
        return id(target)
    return Path(target).resolve() if target != "" and Path(target).exists() else target


def season_config(season: SeasonFolder) -> EnvConfig:
    """The config of a season's evaluation games."""
    if season.log_path.is_file():
        with GameLog(season.log_path) as log:
            for config, _ in reversed(log.conditions()):
                return config
    return EnvConfig(engine=season.engine)
