"""The game log: every game played, in one SQLite file. Ratings are derived from it and never stored."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from ..agents.storage import DamagedFileError
from ..bridge.errors import InputError
from ..envs.config import EnvConfig
from ..envs.results import Outcome
from .log_rows import COLUMNS, cells_of, logged_from
from .log_tables import SCHEMA, TO_FORMAT_3, damage
from .logged import Logged
from .matches.executor import Pairing, Played
from .matches.rules import rules_of
from .migrations import declared_key, spec_in_key
from .ratings.scores import Scores
from .versions import versions_of

FORMAT = 3
"""Format 2 lacks `course` and `forfeits`. In format 1, `versions` also name v0's commander whoever played."""
Purpose = Literal["training", "evaluation"]

_APPLICATION = int.from_bytes(b"ORAL")
_JOINED = """games JOIN conditions ON conditions.id = conditions
    JOIN players AS a ON a.id = first JOIN players AS b ON b.id = second"""
_SCORES = {outcome.value: score for outcome in Outcome if (score := outcome.score) is not None}


class GameLog:
    """`outcome` is the first seat's. `seats`, `measures`, `actions` and `forfeits` are JSON lists by seat.

    A log opened without `write` must exist, and may be read while another process writes to it. Opening reads
    the whole file to look for damage, unless `thorough` is false.
    """

    def __init__(self, path: Path, write: bool = False, thorough: bool = True) -> None:
        self.path, self._begin = path, "BEGIN IMMEDIATE" if write else "BEGIN"
        if not write and not path.is_file():
            raise InputError(f"there is no game log at {path}")
        with self._explained():
            # Not mode=ro: even a reader must be able to roll back what a killed writer left half done.
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
        self._db.text_factory = bytes.decode  # SQLite's own error for bad UTF-8 cannot be told from others
        try:
            self._check_format(write, thorough)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything written inside is kept, or none of it, and everything read is of one moment.

        An inner transaction joins the outer one.
        """
        if self._db.in_transaction:
            yield
            return
        with self._explained(), self._db:
            self._db.execute(self._begin)
            yield

    def add(
        self,
        games: Iterable[Played],
        purpose: Purpose,
        config: EnvConfig,
        fingerprint: Mapping[str, str],
        round: int | None = None,
    ) -> int:
        """Log games, skipping any that is already there. Returns how many were new.

        Training games are many, so they are kept without their measures, actions and course.
        """
        settings = {"engine": config.engine, "config": config.model_dump_json()}
        with self.transaction():
            self._upgrade()
            rows = []
            for game in games:
                versions = json.dumps(versions_of(fingerprint, game.pairing.players), sort_keys=True)
                conditions = self._id("conditions", **settings, versions=versions)
                if game.result.engine != config.engine:
                    raise ValueError(
                        f"a game from {game.result.engine} cannot be logged as one from {config.engine}"
                    )
                players = (self._id("players", name=it.name, key=it.key or "") for it in game.pairing.players)
                cells = cells_of(game.result, in_detail=purpose == "evaluation")
                rows.append((purpose, conditions, round, *players, *cells))
            columns = ("purpose", "conditions", "round", "first", "second", *COLUMNS)
            insert = f"INSERT INTO games ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
            return self._db.executemany(f"{insert} ON CONFLICT DO NOTHING", rows).rowcount

    def missing(self, pairings: Iterable[Pairing]) -> list[Pairing]:
        """The pairings that are not yet among the evaluation games, under any conditions."""
        sql = """SELECT 1 FROM games WHERE purpose = 'evaluation'
            AND conditions IN (SELECT id FROM conditions)
            AND first IN (SELECT id FROM players WHERE name = ?)
            AND second IN (SELECT id FROM players WHERE name = ?) AND map = ? AND seed = ?"""
        return [each for each in pairings if not self._query(sql, *each.names, each.game.map, each.game.seed)]

    def set_state(self, name: str, value: str | bytes) -> None:
        """Keep a value beside the games, so that one transaction can commit both."""
        with self.transaction():
            self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (name, value))

    def state(self, name: str) -> Any:
        """What `set_state` kept under that name, or None."""
        rows = self._query("SELECT value FROM state WHERE name = ?", name)
        return rows[0][0] if rows else None

    def count(self, purpose: Purpose) -> int:
        return int(self._query("SELECT count(*) FROM games WHERE purpose = ?", purpose)[0][0])

    def conditions(self) -> list[tuple[EnvConfig, dict[str, Any]]]:
        """Each config and set of versions under which evaluation games were played, the latest last."""
        rows = self._query(
            """SELECT config, versions FROM conditions
            WHERE id IN (SELECT conditions FROM games WHERE purpose = 'evaluation') ORDER BY id"""
        )
        return [(EnvConfig.parse(json.loads(config)), json.loads(versions)) for config, versions in rows]

    def scores(
        self, engine: str | None = None, by: Literal["name", "key"] = "name", like: EnvConfig | None = None
    ) -> Scores:
        """The evaluation games that have a result. A log with both engines' games needs `engine`.

        With `like`, only the games that were played under the same rules as that config count.
        """
        engines = {engine} if engine else {config.engine for config, _ in self.conditions()}
        if len(engines) > 1:
            raise InputError(f"{self.path} has games from two engines, which are never rated together")
        engine = next(iter(engines), None)
        chosen = f"{_JOINED} WHERE {self._evaluated(engine, like)}"
        rows = self._query(f"SELECT a.{by}, b.{by}, outcome FROM {chosen}")
        scores = Scores.of(((a, b, _SCORES[outcome]) for a, b, outcome in rows), engine=engine)
        if by == "key":
            return scores.renamed({key: declared_key(key) for key in scores.names})
        return replace(scores, specs=self._specs(chosen))

    def scores_after(self, last: int) -> tuple[Scores, int]:
        """The evaluation games whose id is above `last`, in order and under any conditions, and the last id.

        This is for a long log of format 3, in which a name is one player. It makes no object for a game.
        """
        halves = " ".join(f"WHEN '{outcome}' THEN {2 * score:.0f}" for outcome, score in _SCORES.items())
        cells = ("id", "first", "second", f"CASE outcome {halves} ELSE -1 END")
        source = "games NOT INDEXED" if last else "games INDEXED BY games_by_first"
        sql = f"SELECT {', '.join(f'group_concat({cell})' for cell in cells)} FROM {source}"
        (texts,) = self._query(f"{sql} WHERE purpose = 'evaluation' AND id > ?", last)
        ids, first, second, points = (np.fromstring(text or "", np.int64, sep=",") for text in texts)
        order = np.argsort(ids)
        order = order[points[order] >= 0]
        players = dict(self._query("SELECT id, name FROM players ORDER BY id"))
        a, b = (np.searchsorted(list(players), seat[order]) for seat in (first, second))
        return Scores(tuple(players.values()), a, b, points[order] / 2), int(ids.max(initial=last))

    def games(
        self, engine: str, by: Literal["name", "key"] = "name", like: EnvConfig | None = None
    ) -> list[Logged]:
        """The same games as `scores`, in the order in which they were played."""
        games = self._logged(by, f"{self._evaluated(engine, like)} ORDER BY games.id")
        if by == "name":
            return games
        return [
            game._replace(names=(declared_key(game.names[0]), declared_key(game.names[1]))) for game in games
        ]

    def games_of(self, name: str, engine: str, most: int | None = None) -> list[Logged]:
        """A player's evaluation games that have a result, the latest first."""
        # Left to itself, SQLite would choose an index that makes it read every game.
        chosen, indexed = self._evaluated(engine), self._version() >= 3
        latest = " UNION ALL ".join(
            f"""SELECT id FROM (SELECT id FROM games {f"INDEXED BY games_by_{seat}" * indexed} WHERE {chosen}
            AND {seat} IN (SELECT id FROM players WHERE name = ?1) ORDER BY id DESC LIMIT ?2)"""
            for seat in ("first", "second")
        )
        where = f"games.id IN ({latest}) ORDER BY games.id DESC LIMIT ?2"
        return self._logged("name", where, name, -1 if most is None else most)

    def meetings(self) -> Counter[tuple[str, str]]:
        """How many evaluation games, failed ones too, each two keys have had in the first and second seat."""
        rows = self._query(
            f"SELECT a.key, b.key, count(*) FROM {_JOINED} WHERE purpose = 'evaluation' GROUP BY 1, 2"
        )
        meetings = Counter[tuple[str, str]]()
        for first, second, count in rows:
            meetings[declared_key(first), declared_key(second)] += count
        return meetings

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_format(self, write: bool, thorough: bool) -> None:
        if write:
            with self.transaction():
                if not self._query("SELECT 1 FROM sqlite_master"):
                    for statement in (*SCHEMA.split(";"), f"PRAGMA application_id = {_APPLICATION}"):
                        self._db.execute(statement)
                    self._upgrade()
        if self._query("PRAGMA application_id")[0][0] != _APPLICATION:
            raise DamagedFileError(f"{self.path} is not a game log, or is damaged")
        if (version := self._version()) > FORMAT:
            raise InputError(f"{self.path} has game log format {version}; upgrade openra-league to read it")
        if thorough and (problem := damage(self._query, version)):
            raise DamagedFileError(f"{self.path} {problem}")

    def _version(self) -> int:
        return int(self._query("PRAGMA user_version")[0][0])

    def _upgrade(self) -> None:
        """An older log is read as it is, and is upgraded only when games are added to it."""
        if self._version() < FORMAT:
            for statement in (*TO_FORMAT_3.split(";"), f"PRAGMA user_version = {FORMAT}"):
                self._db.execute(statement)

    def _evaluated(self, engine: str | None, like: EnvConfig | None = None) -> str:
        """The SQL that selects an engine's evaluation games with a result, under the rules of `like`."""
        wanted = ", ".join(
            str(number)
            for number, config in self._query("SELECT id, config FROM conditions WHERE engine = ?", engine)
            if like is None or rules_of(EnvConfig.parse(json.loads(config))) == rules_of(like)
        )
        return f"purpose = 'evaluation' AND conditions IN ({wanted or 0}) AND outcome != 'failed'"

    def _logged(self, by: str, where: str, *values: object) -> list[Logged]:
        newer = "course, forfeits" if self._version() >= 3 else "NULL, NULL"
        cells = f"a.{by}, b.{by}, map, seed, seats, outcome, ticks, digest, {newer}"
        rows = self._query(f"SELECT {cells} FROM {_JOINED} WHERE {where}", *values)
        try:
            return list(starmap(logged_from, rows))
        except (ValueError, TypeError):
            raise DamagedFileError(f"{self.path} is damaged: one of its games cannot be read") from None

    def _specs(self, games: str) -> dict[str, str]:
        """The name of each player's Spec, where the rows that the SQL in `games` selects tell it."""
        specs = {}
        for seat, player in enumerate("ab"):
            sql = f"SELECT DISTINCT {player}.name, {player}.key, versions FROM {games}"
            for name, key, versions in self._query(sql):
                labels = json.loads(versions)["commander"]
                spec = (
                    spec_in_key(key) if isinstance(labels, str) else (labels[seat] or "").rpartition("-")[0]
                )
                if spec:
                    specs[name] = spec
        return specs

    def _id(self, table: str, **values: str) -> int:
        where = " AND ".join(f"{column} = :{column}" for column in values)
        if row := self._db.execute(f"SELECT id FROM {table} WHERE {where}", values).fetchone():
            return int(row[0])
        insert = f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)})"
        return self._db.execute(insert, values).lastrowid or 0

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Name the file in SQLite's errors. A damaged file is bad input; a full disk is not."""
        try:
            yield
        except UnicodeDecodeError:
            raise DamagedFileError(f"{self.path} is damaged: some of its text cannot be read") from None
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise DamagedFileError(f"{self.path} is not a game log, or is damaged") from None
            raise OSError(f"cannot use {self.path}: {error}") from error
