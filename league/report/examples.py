"""The replays that a report's findings link to, in one folder."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...agents.storage import write_atomically
from ...evaluation.analysis import Analysis
from ...evaluation.logged import Logged
from ...evaluation.matches.encores import record_again
from ...evaluation.matches.executor import Executor, Pairing
from ...evaluation.replays import Link, write_page
from .markup import link

_EXAMPLE = re.compile(r"example-\d+-[0-9a-f]{16}\.(html|orarep)")


class Example(NamedTuple):
    game: Logged
    pairing: Pairing
    traits: set[str]
    """What it must still show if it takes another course, as `Analysis.telling_games` gives it."""


def save_examples(examples: Sequence[Example], executor: Executor, folder: Path, report: Path) -> int:
    """Play the games again, and save those that repeat in place of the earlier examples. Returns how many."""
    games, pairings = [each.game for each in examples], [each.pairing for each in examples]
    replays = record_again(games, pairings, executor, [each.traits for each in examples])
    for path in folder.glob("example-*"):
        if _EXAMPLE.fullmatch(path.name):
            path.unlink()
    for game, replay in zip(games, replays, strict=True):
        if replay:
            folder.mkdir(exist_ok=True)
            page = folder / game.page_name
            write_page(replay, page, Link("Report", f"{link(report, page)}#{page.name}"))
            if replay.orarep:
                write_atomically(page.with_suffix(".orarep"), replay.orarep)
    return sum(replay is not None for replay in replays)


def example_links(found: Analysis, folder: Path, report: Path) -> dict[int, str]:
    """The report's link to each of the examples that has a replay in the folder."""
    pages = {index: folder / found.games[index].page_name for index in found.examples}
    return {index: link(page, report) for index, page in pages.items() if page.is_file()}
