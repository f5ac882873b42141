"""What a match or a ranking can save: a report with replays, a CSV of its games, a table and figures."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from ...agents.storage import write_atomically
from ...bridge.errors import EngineError, InputError
from ...bridge.paths import expanded
from ...evaluation.analysis import Analysis
from ...evaluation.analysis.factors import FACTORS
from ...evaluation.analysis.rows import write_games
from ...evaluation.logged import Logged
from ...evaluation.matches.executor import Executor, LocalExecutor
from ...evaluation.matches.match import Match
from ...evaluation.matches.pairs import seat_players
from ...evaluation.matches.rules import training_notes
from ...evaluation.outputs import (
    Output,
    check_apart,
    check_output_file,
    check_output_folder,
    check_replaceable,
)
from ...evaluation.ratings.leaderboard import ENGINE_TITLES
from ...evaluation.ratings.payoffs import Payoffs
from ..report import plots
from ..report.contests import write_match_page, write_ranking_page
from ..report.examples import Example, save_examples
from ..report.figures import counted, listed
from ..report.standings import HEAT_PLAYERS
from ..report.svg import lines_svg, payoffs_svg, ranges_svg
from ..report.typeset import TABLES
from .ranking import Ranking

MOST_PLAYERS = 24
"""A ranking's report and figures say why this many of its best players lose."""
Target = str | os.PathLike[str] | None
_FIGURES = (*plots.CURVES, *FACTORS, "losses", "ratings", "payoffs")


def publish(
    contest: Match | Ranking,
    *,
    report: Target = None,
    games_csv: Target = None,
    table: Target = None,
    figures: Target = None,
    executor: Executor | None = None,
) -> None:
    """Write what the options of `match` and `rank` with the same names do.

    The report's replays are played on `executor`, or else on this machine.
    """
    publication = Publication(report, games_csv, table, figures)
    if table and isinstance(contest, Match):
        raise InputError("a table is a ranking's leaderboard, and a match has none")
    with ExitStack() as stack:
        publication.record(contest, executor or stack.enter_context(LocalExecutor(contest.config)))
    publication.write(contest)


class Publication:
    """Making one checks its paths, so do that before the games are played."""

    def __init__(
        self,
        report: Target,
        games_csv: Target,
        table: Target,
        figures: Target,
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.report, self.games_csv, self.table, self.figures = (
            None if each is None else expanded(each) for each in (report, games_csv, table, figures)
        )
        self._tell, self._notes = tell, list[str]()
        check_apart(
            {
                "--report": self.report,
                "--games-csv": self.games_csv,
                "--table": self.table,
                "--figures": self.figures,
            }
        )
        if self.report:
            _check_ending(self.report, "--report", (".html", ".htm"))
            check_output_file(self.report, "--report", Output.MATCH_OR_RANKING_REPORT)
            check_output_folder(_replays_of(self.report), "--report")
        if self.games_csv:
            check_output_file(self.games_csv, "--games-csv", Output.TABLE_OF_GAMES)
        if self.table:
            _check_ending(self.table, "--table", tuple(TABLES))
            check_output_file(self.table, "--table", Output.LEADERBOARD_TABLE)
        if self.figures:
            check_output_folder(self.figures, "--figures")
            for path in self.figures.glob("*.svg"):
                if path.stem.rpartition("-")[2] in _FIGURES:
                    check_output_file(path, "--figures", Output.FIGURE)

    def record(self, contest: Match | Ranking, executor: Executor) -> None:
        """Play the games that the report links to again, and save their replays in a folder beside it."""
        if not self.report:
            return
        wanted = _examples(contest)
        playable = [each for each in wanted if each]
        if playable:
            self._tell(f"Playing {counted(len(playable), 'game')} again, for the report's replays.")
        try:
            saved = save_examples(playable, executor, _replays_of(self.report), self.report)
            cause = "a game cannot be shown if a player is gone, has changed, or draws its own random numbers"
        except (EngineError, InputError) as error:
            saved, cause = 0, str(error).partition("\n")[0]
        if saved < len(wanted):
            self._notes.append(f"The report lacks {counted(len(wanted) - saved, 'replay')}: {cause}.")
            self._tell(self._notes[-1])

    def write(self, contest: Match | Ranking) -> None:
        if self.games_csv:
            if isinstance(contest, Match):
                write_games(
                    self.games_csv,
                    contest.logged(),
                    [each.seat for each in contest.games],
                    contest.config.engine,
                )
            else:
                games = contest.games()
                write_games(self.games_csv, games, [0] * len(games), contest.scores.engine, contest.tables)
        if self.table and isinstance(contest, Ranking):
            write_atomically(self.table, TABLES[self.table.suffix.lower()](contest.leaderboard()).encode())
        if self.figures:
            self.figures.mkdir(parents=True, exist_ok=True)
            for name, picture in _figures(contest):
                check_replaceable(path := self.figures / f"{name}.svg", "--figures", Output.FIGURE)
                write_atomically(path, picture)
        if self.report:
            _write_report(contest, self._notes, self.report)
        if written := [str(each) for each in (self.report, self.games_csv, self.table, self.figures) if each]:
            self._tell(f"Wrote {listed(written, 4)}.")


def _check_ending(path: Path, option: str, endings: Sequence[str]) -> None:
    if path.suffix.lower() not in endings:
        raise InputError(f"{option} needs a file whose name ends in {' or '.join(endings)}, not {path}")


def _replays_of(report: Path) -> Path:
    return report.with_name(f"{report.stem}-replays")


def _analyses(contest: Match | Ranking) -> list[Analysis]:
    if isinstance(contest, Match):
        return [contest.analysis()]
    return list(contest.analyses().values())[:MOST_PLAYERS]


def _examples(contest: Match | Ranking) -> list[Example | None]:
    """The games that deserve a replay. One whose players are not at hand is None."""
    if isinstance(contest, Match):
        found, terms, examples = contest.analysis(), contest.terms, list[Example | None]()
        numbers = [game.index for game in contest.games if game.outcome.score is not None]
        for index, traits in found.telling_games().items():
            pairing = terms.pairing(numbers[index], contest.a, contest.b, contest.config)
            examples.append(Example(found.games[index], pairing, traits))
        return examples
    chosen = defaultdict[Logged, set[str]](set)  # One game may be an example for both its players.
    for found in _analyses(contest):
        for index, traits in found.telling_games(kinds_of_loss=1).items():
            chosen[found.games[index]] |= traits
    examples = []
    for game, traits in chosen.items():
        a, b = map(contest.players.get, game.names)
        examples.append(Example(game, seat_players(game.game, (a, b)), traits) if a and b else None)
    return examples


def _write_report(contest: Match | Ranking, notes: Sequence[str], path: Path) -> None:
    analyses = _analyses(contest)
    if isinstance(contest, Match):
        notes = [*training_notes((contest.a, contest.b), contest.config), *notes]
        write_match_page(contest, analyses[0], _replays_of(path), notes, path)
        return
    notes = [*contest.notes, *notes]
    if len(contest.analyses()) > MOST_PLAYERS:
        notes.append(f"This page says why the best {MOST_PLAYERS} players lose, and --json does so for all.")
    config = contest.config if analyses else None
    write_ranking_page(
        contest.scores, contest.leaderboard(), analyses, _replays_of(path), notes, config, path
    )


def _figures(contest: Match | Ranking) -> Iterator[tuple[str, bytes]]:
    """Each figure's name and SVG. In a ranking, the name of a player's figure begins with the player's."""
    engine = contest.config.engine if isinstance(contest, Match) else contest.scores.engine or ""
    where, stems = f"on {ENGINE_TITLES.get(engine, engine)}", set[str]()
    for found in _analyses(contest):
        if isinstance(contest, Match):
            stem, subject = "", f"{found.name} against {contest.b.name}, {where}"
        else:
            stem, subject = (
                re.sub(r"[^a-z0-9]+", "-", f"{found.name.lower()[-60:]}-").lstrip("-"),
                f"{found.name}, {where}",
            )
            stem = f"{stem}{len(stems) + 1}-" if stem in stems or not stem else stem
            stems.add(stem)
        ranges = plots.breakdowns(found) | ({"losses": plots.loss_shares(found)} if found.loss_kinds else {})
        yield from ((stem + name, ranges_svg(chart, subject)) for name, chart in ranges.items())
        yield from ((stem + name, lines_svg(chart, subject)) for name, chart in plots.curves(found).items())
    if isinstance(contest, Ranking) and (board := contest.leaderboard()).games:
        subject = counted(board.games, "game") + f" {where}" * bool(board.engine)
        yield "ratings", ranges_svg(plots.ratings(board, 2 * HEAT_PLAYERS), subject)
        yield (
            "payoffs",
            payoffs_svg(Payoffs.of(contest.scores, [each.name for each in board][:HEAT_PLAYERS]), subject),
        )
