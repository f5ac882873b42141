"""The end of a season: replays of its best snapshot, and the report that links to them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...agents.player import Player
from ...bridge.errors import InputError
from ...envs.results import Outcome
from ...evaluation.analysis import Analysis
from ...evaluation.logged import Logged
from ...evaluation.matches.executor import Executor, Pairing
from ...evaluation.matches.pairs import play_in_order, seat_players
from ...evaluation.ratings.leaderboard import ANCHOR
from ...evaluation.replays import write_page
from ..files.folder import SeasonFolder
from ..players import season_player
from .examples import Example, save_examples
from .findings import Findings
from .page import REPLAYS, write_season_page

MOST_GAMES = 6
MOST_LOSSES = 3


def finish_season(season: SeasonFolder, executor: Executor) -> Path:
    """Play some of the best snapshot's evaluation games again, to record them, and write the report."""
    found = Findings(season)
    (season.path / REPLAYS).mkdir(exist_ok=True)
    if found.analysis:
        _record(found, found.analysis, executor)
    write_season_page(found, season.report_path, finished=True)
    return season.report_path


def telling_games(best: str, games: Sequence[Logged], opponents: Sequence[str]) -> list[Logged]:
    """The games to record: first losses of `best`, to different players if possible, and then others.

    Both follow the order of `opponents`, which starts with the worst.
    """
    lost: dict[str, list[Logged]] = {name: [] for name in opponents}
    rest: dict[str, list[Logged]] = {name: [] for name in opponents}
    for game in games:
        seat = game.names.index(best)
        if (other := game.names[1 - seat]) in lost:
            outcome = game.outcome.opposite() if seat else game.outcome
            (lost if outcome is Outcome.LOSS else rest)[other].append(game)
    losses = [each[turn] for turn in range(MOST_LOSSES) for each in lost.values() if turn < len(each)][
        :MOST_LOSSES
    ]
    others = [rest[name][0] for name in dict.fromkeys((*opponents[:1], ANCHOR, *opponents)) if rest.get(name)]
    return [*losses, *others][:MOST_GAMES]


def _record(found: Findings, analysis: Analysis, executor: Executor) -> None:
    season, best, games = found.season, analysis.name, analysis.games

    @cache
    def load(name: str) -> Player | None:
        try:
            return season_player(season, name)
        except InputError:  # a damaged player gets no replays, but the report is still written
            return None

    opponents = list(
        dict.fromkeys(
            each.name for each in (*found.outsiders(best)[:1], *found.worst[best], *found.matchups[best])
        )
    )
    while True:
        chosen = telling_games(best, games, opponents)
        absent = {name for game in chosen for name in game.names if load(name) is None}
        if not absent:
            break
        opponents = [name for name in opponents if not {name, best} & absent]

    def pairing(game: Logged) -> Pairing:
        first, second = filter(None, map(load, game.names))
        return replace(seat_players(game.game, (first, second)), record=True)

    games_played = list(play_in_order(executor, map(pairing, chosen)))
    for stale in (season.path / REPLAYS).glob("best-[1-9].html"):
        stale.unlink()
    for number, played in enumerate(games_played, 1):
        if played.replay and not played.result.error:
            write_page(played.replay, season.path / REPLAYS / f"best-{number}.html")
    playable = [
        Example(games[index], pairing(games[index]), traits)
        for index, traits in analysis.telling_games(kinds_of_loss=1).items()
        if all(map(load, games[index].names))
    ]
    save_examples(playable, executor, season.path / REPLAYS, season.report_path)
