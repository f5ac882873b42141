"""Playing a ladder's games, round by round."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from time import monotonic, sleep

import numpy as np

from ...agents.player import Player
from ...bridge.errors import EngineError
from ...envs.faults import Fault
from ...evaluation.game_log import GameLog
from ...evaluation.logged import Logged
from ...evaluation.matches.executor import Executor, Pairing, Played
from ...evaluation.matches.pairs import pair
from ...evaluation.ratings.scores import Scores
from ..compute.backends import Compute
from ..files.folder import is_season
from ..players import Note
from .bench import Bench, Names
from .entering import follow_seasons
from .folder import LadderFolder
from .history import read_history, without_paths, write_history
from .page import write_ladder_page
from .replays import is_recorded, record_examples, remove_unlisted, save_replay, shown, subject
from .schedule import games_by_player, next_pairs
from .standings import Standings
from .terms import offer_maps

POLL_SECONDS = 1.0
PAGE_SECONDS = 30.0
"""A run writes the page this often, or less often if that would take over a tenth of its time."""
EXAMPLE_GAMES = 1000
"""Findings get their replays after this many games, and whenever a run ends or rests."""
_PAIRS_FOR_A_WORKER = {"sim": 4, "openra": 1}


class Run:
    """Other commands may use the ladder at the same time. Another Run takes turns with this one."""

    def __init__(
        self,
        folder: LadderFolder,
        compute: Compute,
        on_ray: bool,
        note: Note,
        progress: Callable[[int], None],
    ) -> None:
        self.played = 0
        self.errors: list[str] = []
        """The cause of each game that failed."""
        self._folder, self._note, self._progress = folder, note, progress
        self._record, self._stamp = folder.read(), folder.stamp()
        self._room = compute.workers * _PAIRS_FOR_A_WORKER[self._record.config.engine]
        offer_maps(folder)
        for name, followed in self._record.followed.items():
            if not is_season(followed.season):
                note(f"{name} gets no new versions, since its season is no longer at {followed.season}.")
        self._log = GameLog(folder.log_path, write=True, thorough=False)
        self._bench = Bench(folder, self._record, compute, on_ray, note)
        self._scores, self._last = Scores.of([]), 0
        """The games up to the one whose id is `_last`."""
        self._unexamined: list[Names] = []
        """The players of each game since findings were last given replays."""
        self._page_due, self._page_stale = monotonic() + PAGE_SECONDS, True

    def play(self, games: int | None, watch: bool) -> None:
        """With `watch`, each change of the entrants is followed by `games` more, and this never returns."""
        goal = games
        while True:
            follow_seasons(self._folder, self._note)
            with self._folder.turn():
                if self._read_changes() and watch and games is not None:
                    goal = self.played + games
                left = None if goal is None else max(goal - self.played, 0)
                pairs = next_pairs(self._scores, self._bench.labels, left, self._room) if left != 0 else []
                self._play_round(pairs)
                if len(self._unexamined) >= (EXAMPLE_GAMES if pairs else 1):
                    self._record_examples()
            if pairs:
                continue
            if not watch:
                return
            if self._page_stale:
                self.publish()
                self._note(f"The page is up to date, after {self.played:,} games. Waiting for entrants.")
            sleep(POLL_SECONDS)

    def publish(self) -> Standings:
        began = monotonic()
        standings = write_ladder_page(self._folder)
        with self._log.transaction():  # No other run is then between saving a replay and listing it.
            now = [read_history(self._log, each.label) for each in self._folder.read().versions]
            remove_unlisted(self._folder, [*now, *standings.histories.values()])
        self._page_due = monotonic() + max(PAGE_SECONDS, 9 * (monotonic() - began))
        self._page_stale = False
        return standings

    def close(self) -> None:
        self._bench.close()
        self._log.close()

    def _read_changes(self) -> bool:
        """Take in the latest games, whoever played them. Returns whether the entrants changed."""
        before, self._stamp, self._record = self._record, self._folder.stamp(), self._folder.read()
        if self._record != before:
            self._bench.follow(self._record)
        changed = self._record.playing != before.playing
        new, self._last = self._log.scores_after(self._last)
        self._scores = Scores.join([self._scores, new])
        self._page_stale |= changed or bool(len(new))
        return changed

    def _play_round(self, pairs: list[Names]) -> None:
        had, before, failed = games_by_player(self._scores), self.played, len(self.errors)
        for batch in self._bench.batches(pairs):
            if self._folder.stamp() != self._stamp:
                break
            if players := self._bench.players(label for index in batch for label in pairs[index]):
                executor = self._bench.executor(players.values())
                ready = {index: pairs[index] for index in batch if set(pairs[index]) <= players.keys()}
                with closing(executor.play(self._pairings(ready, players, had))) as games:
                    for _, played in games:
                        self._keep(played, executor)
                        if monotonic() > self._page_due:  # A round of slow games may take hours.
                            follow_seasons(self._folder, self._note)
                            self.publish()
        if 0 < self.played - before == len(self.errors) - failed:
            raise EngineError(
                f"{self.played - before} games in a row failed, the first with: {self.errors[failed]}"
            )

    def _record_examples(self) -> None:
        """At most one game is played again for each pair that was played."""
        games, self._unexamined = self._unexamined, []
        labels = sorted({label for names in games for label in names} & set(self._bench.labels))
        record_examples(self._folder, self._log, self._bench, labels, self._record, len(games) // 2)
        self._page_stale = True

    def _pairings(
        self, pairs: dict[int, Names], players: dict[str, Player], had: dict[str, int]
    ) -> Iterator[Pairing]:
        """No pair is begun after the entrants have changed, so that a newcomer need not wait."""
        for index, names in pairs.items():
            if self._folder.stamp() != self._stamp:
                return
            # The log has grown since any earlier round, so no game is drawn twice.
            game = self._record.config.draw_game(
                np.random.default_rng((self._record.seed, self._last, index))
            )
            record = any(is_recorded(had.get(label, 0)) for label in names)
            had |= {label: had.get(label, 0) + 2 for label in names}
            for pairing in pair(game, players[names[0]], players[names[1]]):
                yield replace(pairing, record=record)

    def _keep(self, played: Played, executor: Executor) -> None:
        """One transaction holds the game and all that follows from it, so a kill loses no finished game."""
        first, second = map(self._published, played.result.forfeits, played.pairing.names)
        played = replace(played, result=replace(played.result, forfeits=(first, second)))
        with self._log.transaction():
            self._log.add([played], "evaluation", executor.config, executor.fingerprint())
            game = Logged.of(played.result, played.pairing.names)
            page, loser = None, int(game.outcome.score == 1)
            if played.replay and not played.result.error:
                page = save_replay(self._folder, self._record, game, played.replay, loser)
            for seat, label in enumerate(played.pairing.names):
                history = read_history(self._log, label)
                if (fault := played.result.forfeits[seat]) and not history.conduct.forfeits:
                    self._note(f"{label} forfeited a game: {fault.cause}")
                history.add(played.result, seat)
                if page and (about := subject(game, seat)):
                    history.replays[about] = shown(game, seat, page)
                write_history(self._log, label, history)
        self.played += 1
        self._unexamined.append(played.pairing.names)
        self.errors += filter(None, [played.result.error])
        self._progress(self.played)

    def _published(self, fault: Fault | None, label: str) -> Fault | None:
        code, ladder = self._record.by_label[label].code, self._folder.path
        return without_paths(fault, ladder, ladder / code.folder) if fault and code else fault
