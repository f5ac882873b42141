"""Choosing and saving a ladder's replays.

Most are recorded as the rated games are played, because an entrant with random numbers of its own would not
play the same game again. Those that show a finding can only be made afterwards.
"""

import hashlib
import math
from collections.abc import Iterable, Iterator
from itertools import islice

from ...evaluation.game_log import GameLog
from ...evaluation.logged import Logged
from ...evaluation.matches.encores import record_again
from ...evaluation.matches.pairs import seat_players
from ...evaluation.replays import Link, Replay, write_page
from .bench import MOST_PROCESSES, Bench
from .folder import LadderFolder, Record
from .history import History, Shown, read_history, write_history
from .standings import analysis_of, subject_of

FORFEIT = "forfeit"
MOST_EXAMPLES = MOST_PROCESSES // 2
"""At most this many games are played again at one time."""
_NAME = 12


def is_recorded(games: int) -> bool:
    """Whether a version with that many games has its next pair recorded: pairs 1, 4, 16, 64 and so on."""
    return math.log2(games // 2 + 1) % 2 == 0


def subject(game: Logged, seat: int) -> str | None:
    """What a game shows of the player in that seat. One that its opponent forfeited shows nothing."""
    if any(game.forfeits):
        return FORFEIT if game.forfeits[seat] else None
    return (game.outcome.opposite() if seat else game.outcome).value


def save_replay(folder: LadderFolder, record: Record, game: Logged, replay: Replay, seat: int) -> str:
    """Returns the name of the page's file. Its link back leads to the entrant in that seat."""
    name = hashlib.sha256(repr((game.names, game.game.seed)).encode()).hexdigest()[:_NAME] + ".html"
    folder.replays_path.mkdir(exist_ok=True)
    anchor = record.anchor(record.by_label[game.names[seat]].name)
    write_page(replay, folder.replays_path / name, Link("Ladder", f"../{folder.page_path.name}#{anchor}"))
    return name


def shown(game: Logged, seat: int, page: str) -> Shown:
    return Shown(page, game.names[1 - seat], game.game.map, game.ticks)


def record_examples(
    folder: LadderFolder, log: GameLog, bench: Bench, labels: list[str], record: Record, most: int
) -> None:
    """Give a replay to those versions' findings, and to their losses if no recorded game was one."""
    wanted = list(islice(_unshown(log, labels, record), min(most, MOST_EXAMPLES)))
    players = bench.players(name for _, _, game in wanted for name in game.names)
    if not (wanted := [each for each in wanted if set(each[2].names) <= players.keys()]):
        return
    games = [game for _, _, game in wanted]
    pairings = [seat_players(each.game, (players[each.names[0]], players[each.names[1]])) for each in games]
    replays = record_again(games, pairings, bench.executor(players.values()))
    with log.transaction():
        for (label, about, game), replay in zip(wanted, replays, strict=True):
            history, seat = read_history(log, label), game.names.index(label)
            page = save_replay(folder, record, game, replay, seat) if replay else None
            history.replays[about] = shown(game, seat, page) if page else None
            write_history(log, label, history)


def remove_unlisted(folder: LadderFolder, histories: Iterable[History]) -> None:
    """Delete the pages that later replays have taken the place of."""
    listed = {each.page for history in histories for each in history.replays.values() if each}
    for path in folder.replays_path.glob("[0-9a-f]" * _NAME + ".html"):
        if path.name not in listed:
            path.unlink()


def _unshown(log: GameLog, labels: list[str], record: Record) -> Iterator[tuple[str, str, Logged]]:
    """Each thing that lacks a replay: the version's label, what is to be shown, and a game that shows it."""
    for label in labels:
        found, have = analysis_of(log, label, record), read_history(log, label).replays
        examples = {subject_of(each): found.games[each.game] for each in found.findings}
        for game in found.games:
            if subject(game, game.names.index(label)) == "loss":
                examples.setdefault("loss", game)
        yield from ((label, about, game) for about, game in examples.items() if about not in have)
