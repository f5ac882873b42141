"""Gathering the players and games that a ranking's targets stand for."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any, get_args

from ...agents.checkpoint import SUFFIX
from ...agents.player import Player
from ...agents.storage import DamagedFileError
from ...bridge.engine import EngineName
from ...bridge.errors import InputError
from ...bridge.paths import expanded
from ...envs.config import EnvConfig
from ...evaluation.game_log import GameLog
from ...evaluation.matches.executor import check_players
from ...evaluation.matches.rules import as_flags, contrast, differing, rules_of, spelled
from ...evaluation.ratings.scores import Scores
from ...evaluation.results.names import one_spelling
from ...evaluation.results.tables import read_tables
from ...evaluation.versions import Versions, spec_name
from ..files.folder import SeasonFolder, is_season
from ..files.script_file import SCRIPT_SUFFIX
from ..players import CHAMPIONS, checkpoints_in, file_player, load_player, season_scores, season_scripts

Target = str | os.PathLike[str] | Player
Columns = Mapping[str, str] | str | None
_SAFETENSORS = re.compile(rb"(?s).{4}\0{4}\{")
"""A safetensors file begins with the length of its JSON header, in eight bytes."""


class Entrants:
    """`overrides` are keys of EnvConfig. The other keys are as in the seasons' own evaluation games."""

    def __init__(
        self,
        targets: Iterable[Target],
        overrides: Mapping[str, Any],
        move_timeout: float | None = None,
        columns: Columns = None,
        encoding: str | None = None,
    ) -> None:
        self.players: dict[str, Player] = {}
        """The entrants that can play new games, by name."""
        self.notes: list[str] = []
        self.versions: list[Versions] = []
        """The versions of engine and commander with which the seasons' games were played."""
        self.rules: dict[str, Any] = {}
        """The rules of the seasons' games; empty if none of those games count."""
        self.logs: list[tuple[Path, EnvConfig, dict[str, str]]] = []
        """The seasons' game logs that count, each with its config, and with its players' names here."""
        named = list({_identity(target): target for target in targets}.values())
        if not named:
            raise InputError("there is nothing to rank")
        paths = {each: expanded(each) for each in named if not isinstance(each, Player) and each != ""}
        folders = {each: path for each, path in paths.items() if path.is_dir()}
        seasons = [SeasonFolder(path) for path in folders.values() if is_season(path)]
        files = {
            each: path
            for each, path in paths.items()
            if each not in folders and each not in CHAMPIONS and path.exists() and _is_table(path)
        }
        if (columns or encoding) and not files:
            option = "--columns" if columns else "--encoding"
            raise InputError(f"{option} is for results tables, and no target is one")
        read = read_tables(files.values(), overrides.get("engine"), self.notes.append, columns, encoding)
        tables = dict(zip(files, read, strict=True))
        if len(tables) == len(named) and overrides.get("engine", "sim") not in get_args(EngineName):
            # --engine chose rows from another game's tables. Nobody plays, so any valid engine will do.
            overrides = {**overrides, "engine": "sim"}
        self.config = self._choose_config(seasons, read, overrides)

        parts, aliases = [], dict[str, str]()
        for target in named:
            if target in folders:
                prefix = f"{folders[target]}@" * (len(folders) > 1)
                names = self._enter_folder(folders[target], prefix)
                aliases |= {f"{folders[target]}@{own}": name for own, name in names.items()}
                if is_season(folders[target]):
                    parts.append(self._season_games(SeasonFolder(folders[target]), names, overrides))
            elif isinstance(target, Player):
                self._enter(target, target.name)
            elif target not in tables:
                self._enter(load_player(target, False, move_timeout, self.notes.append), os.fspath(target))

        self.config = self.config.for_specs(player.spec for player in self.players.values())
        check_players(self.players.values(), self.config)
        engine = self.config.engine if len(self.players) > 1 or seasons else None
        if engine and (unnamed := [os.fspath(each) for each, games in tables.items() if not games.engine]):
            self.notes.append(
                f"The games of {', '.join(unnamed)} name no engine, and are taken as {engine}'s."
            )
        known = [*self.players, *(name for part in parts for name in part.names)]
        # A table may call a folder's player `DIR@NAME`, as `match` does.
        read = [each.renamed({name: aliases.get(name, name) for name in each.names}) for each in read]
        self.tables = read = one_spelling(read, known, self.notes.append)
        specs = {name: spec for name, player in self.players.items() if (spec := spec_name(player))}
        self.scores = Scores.join([replace(Scores.of([], self.players, engine), specs=specs), *read, *parts])
        """The games that the targets bring with them."""

    def _choose_config(
        self, seasons: list[SeasonFolder], tables: Iterable[Scores], overrides: Mapping[str, Any]
    ) -> EnvConfig:
        engines = {str(season.engine) for season in seasons} | {each.engine for each in tables if each.engine}
        if len(engines) > 1 and "engine" not in overrides:
            both = " and ".join(sorted(engines))
            raise InputError(f"results from {both} are never rated together; choose one with --engine")
        engine = overrides.get("engine") or ("openra" if engines == {"openra"} else "sim")
        configs = [season_config(season) for season in seasons if season.engine == engine]
        asked = EnvConfig.parse(
            {**(configs[0].model_dump() if configs else {}), "engine": engine, **overrides}
        )
        wanted = {key: getattr(asked, key) for key in overrides}
        # The first season that agrees with the overrides gives the other rules.
        fitting = [each for each in configs if not differing(wanted, each)] or configs
        alike = [each for each in fitting if rules_of(each) == rules_of(fitting[0])]
        base = alike[0].model_dump() if alike else {}
        if _chooses_maps(overrides):
            base.pop("maps", None)
        elif len({each.map_pool for each in alike}) > 1:
            self.notes.append("The seasons differ in their maps; new games use the default ones.")
            del base["maps"]
        return EnvConfig.parse({**base, "engine": engine, **overrides})

    def _enter(self, player: Player, fallback: str) -> str:
        """Adds a player, unless one with the same content is there. Returns its name in the ranking."""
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
        """Adds a folder's checkpoints. Maps each one's name in the folder to its name in the ranking."""
        files = checkpoints_in(folder)
        if not files and not is_season(folder):
            raise InputError(f"{folder} is not a season, and holds no {SUFFIX} files")
        names, copies = {}, Counter[str | None]()
        for name, path in files.items():
            try:
                player = file_player(path, prefix + name)
            except DamagedFileError as error:
                self.notes.append(f"{prefix}{name} cannot play: {error}")
                continue
            copies[player.key] += 1
            if copies[player.key] > 1:  # a folder's players stay apart, as on its season's leaderboard
                player = replace(player, key=f"{player.key}:{copies[player.key]}")
            names[name] = self._enter(player, f"{folder}@{name}")
        if files and not names and not is_season(folder):
            raise DamagedFileError(f"every checkpoint in {folder} is damaged")
        return names

    def _season_games(
        self, season: SeasonFolder, names: dict[str, str], overrides: Mapping[str, Any]
    ) -> Scores:
        """Enters the season's bots too. Its `py:` players keep their games, but their code is not run."""
        scores = season_scores(season)
        for name, script in season_scripts(season).items():
            names[name] = self._enter(script, f"{season.path}@{name}")
        for name in scores.names:
            if name.startswith("bot:") or (name.startswith("openra:") and self.config.engine == "openra"):
                with suppress(InputError):  # a bot that this release no longer has
                    self._enter(load_player(name), name)
            elif name not in names and not name.startswith(("py:", "openra:")):
                names[name] = f"{season.path}@{name}"  # its checkpoint is damaged, or was deleted
        own = season_config(season)
        if other := differing(rules_of(own), self.config):
            choice = "--engine" if "engine" in other else as_flags(other)
            self.notes.append(
                f"The games of {season.path} are left out: they have {spelled(other)}, and this ranking has "
                f"{contrast(other, self.config)}. Other rules are never rated together; choose with {choice}"
            )
            return Scores.of([])
        if _chooses_maps(overrides) and own.map_pool != self.config.map_pool:
            self.notes.append(f"The games of {season.path} are left out: they differ in maps.")
            return Scores.of([])
        if len(scores):
            with GameLog(season.log_path) as log:
                self.versions += [versions for _, versions in log.conditions()]
                every, scores = len(scores), log.scores(season.engine, like=own)
            self.rules = rules_of(own)
            if len(scores) < every:
                self.notes.append(
                    f"{every - len(scores)} games of {season.path} are left out for their rules."
                )
        names = {name: names.get(name, name) for name in scores.names}
        self.logs += [(season.log_path, own, names)] * bool(len(scores))
        return scores.renamed(names)


def _chooses_maps(overrides: Mapping[str, Any]) -> bool:
    return "maps" in overrides or "map_family" in overrides


def _is_table(path: Path) -> bool:
    """Whether a file is to be read as results, and not loaded as a player."""
    if path.suffix.lower() in (SUFFIX, SCRIPT_SUFFIX, ".py"):
        return False
    # A checkpoint may have any name. A pipe is not looked into, because it can be read only once.
    with suppress(OSError), path.open("rb") if path.is_file() else BytesIO() as file:
        return not _SAFETENSORS.match(file.read(9))
    return True


def _identity(target: Target) -> object:
    """A value that is equal for targets that name the same thing."""
    if isinstance(target, Player):
        return id(target)
    return Path(target).resolve() if target != "" and Path(target).exists() else target


def season_config(season: SeasonFolder) -> EnvConfig:
    """The config of a season's evaluation games."""
    if season.log_path.is_file():
        with GameLog(season.log_path) as log:
            if conditions := log.conditions():
                return conditions[-1][0]
    return EnvConfig(engine=season.engine)
