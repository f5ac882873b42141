"""A ladder as it stands at one moment: its ratings, now and earlier, and what is known of each entrant."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...evaluation.analysis import Analysis, Finding
from ...evaluation.game_log import GameLog
from ...evaluation.ratings.leaderboard import ANCHOR, Leaderboard, Rating, rate
from ...evaluation.ratings.scores import Scores
from ..studies.standings import standings_json
from .folder import LadderFolder, Record, Version
from .history import History, read_history

_ANALYSED, _FEWEST, _MOST = 50_000, 200, 1000
"""The findings rest on about this many games in all, shared among the entrants within these bounds."""
MOMENTS = 12
"""The ratings over time have this many points."""


def analysed_games(record: Record) -> int:
    """A version's findings come from its latest games, up to this many."""
    return min(max(_ANALYSED // max(len(record.playing), 1), _FEWEST), _MOST)


def analysis_of(log: GameLog, label: str, record: Record) -> Analysis:
    games = log.games_of(label, record.config.engine, analysed_games(record))
    return Analysis(label, games, among=len(record.playing))


def subject_of(finding: Finding) -> str:
    """The key of a finding's replay in a History."""
    return f"{finding.factor}: {finding.level}"


class Standings:
    """All versions are rated together, under their labels. The tables show each entrant's newest."""

    def __init__(self, folder: LadderFolder) -> None:
        self.record = folder.read()
        games, self.histories = Scores.of([]), {label: History() for label in self.record.by_label}
        self.analyses = {label: Analysis(label, []) for label in self.record.playing}
        self.builds: list[str] = []
        """The versions of the engine on which the games were played, such as `sim-3`."""
        if folder.log_path.is_file() and folder.log_path.stat().st_size:
            with GameLog(folder.log_path, thorough=False) as log:
                with log.transaction():
                    games, _ = log.scores_after(0)
                    self.record = folder.read()  # It is read again, so that it knows all who have played.
                    self.histories = {label: read_history(log, label) for label in self.record.by_label}
                self.builds = list(dict.fromkeys(versions["engine"] for _, versions in log.conditions()))
                self.analyses = {each: analysis_of(log, each, self.record) for each in self.record.playing}
        specs = {label: each.spec for label, each in self.record.by_label.items() if each.spec}
        everyone = replace(Scores.of([], self.record.by_label, self.record.config.engine), specs=specs)
        self.scores = Scores.join([everyone, games])
        """The games, in the order in which they were played."""

    @cached_property
    def _rated(self) -> Leaderboard:
        anchors = (label for label, each in self.record.by_label.items() if each.built_in == ANCHOR)
        return rate(self.scores, next(anchors, ""))

    @cached_property
    def ratings(self) -> dict[str, Rating]:
        """By label, for every version."""
        return {each.name: each for each in self._rated}

    @cached_property
    def board(self) -> Leaderboard:
        """The entrants that have not retired, under their names."""
        playing = self.record.playing
        players = tuple(
            replace(each, name=playing[each.name].name) for each in self._rated if each.name in playing
        )
        return replace(self._rated, players=players)

    @cached_property
    def table(self) -> dict[str, Any]:
        """What `rank --json` would print of the `board`."""
        # No name holds a line break, so an earlier version cannot be taken for another entrant.
        names = {label: f"\n{label}" for label in self.scores.names}
        names |= {label: each.name for label, each in self.record.playing.items()}
        conduct = {names[label]: history.conduct for label, history in self.histories.items()}
        return standings_json(self.scores.renamed(names), conduct, True, self.board)

    def versions(self, name: str) -> list[tuple[Version, Rating]]:
        """An entrant's versions, the newest first."""
        return [
            (each, self.ratings[each.label]) for each in reversed(self.record.versions) if each.name == name
        ]

    def over_time(self) -> dict[str, list[tuple[int, Rating]]]:
        """For each entrant, how its newest version with a game was rated after so many of the ladder's games.

        Ratings have no fixed zero, and stronger newcomers would make all others sink. So the ratings of each
        moment are shifted until their mean is what the same versions have today.
        """
        scores, lines = self.scores, {name: list[tuple[int, Rating]]() for name in self.record.newest}
        for end in sorted(set(np.linspace(0, len(scores), MOMENTS + 1).astype(int).tolist()) - {0}):
            earlier = replace(scores, a=scores.a[:end], b=scores.b[:end], score=scores.score[:end])
            board = self._rated if end == len(scores) else rate(earlier, "")
            then = {each.name: each for each in board if each.games}
            shifts = [(self.ratings[label].mu - each.mu, each.sigma**-2) for label, each in then.items()]
            shift = float(np.average([each for each, _ in shifts], weights=[each for _, each in shifts]))
            for name, rating in {
                each.name: then[each.label] for each in self.record.versions if each.label in then
            }.items():
                lines[name].append((end, replace(rating, mu=rating.mu + shift)))
        return lines

    def to_json(self) -> dict[str, Any]:
        """What `ladder show --json` prints."""
        record = self.record
        return self.table | {
            "players": [each | self._about(each["name"]) for each in self.table["players"]],
            "retired": [{"name": name, **self._about(name)} for name in record.retired],
            "rules": record.rules,
            "move_timeout": record.move_timeout,
            "seed": record.seed,
        }

    def _about(self, name: str) -> dict[str, Any]:
        newest = self.record.newest[name]
        return {
            "version": newest.number,
            "versions": [
                rating.to_json() | {"version": each.number, "added": each.added}
                for each, rating in self.versions(name)
            ],
            **(self.analyses[newest.label].to_json() if newest.label in self.analyses else {}),
        }
