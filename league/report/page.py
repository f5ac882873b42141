"""Putting a season's report together."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from ...evaluation.ratings.leaderboard import ENGINE_TITLES
from ...evaluation.ratings.nash import best_payoffs
from ...evaluation.replays.index import INDEX, Entry
from . import circles, standings, training
from .analysis import why_it_loses
from .examples import example_links
from .figures import counted, short
from .findings import Findings
from .markup import Markup, link, section, table, tag, terms, write_document
from .verdict import verdict

REPLAYS = "replays"
"""The folder of a season whose pages the report links to."""
MOST_REPLAYS = 50
RELOAD_SECONDS = 30
_RESULTS = {"win": "won", "loss": "lost", "draw": "drew", "timeout": "ran out of time", "failed": "broke off"}


def write_season_page(found: Findings, path: Path, finished: bool) -> None:
    """A running season rewrites its own report, so that page reloads itself until the season has finished."""
    season = found.season
    reload = None if finished or path.resolve() != season.report_path.resolve() else RELOAD_SECONDS
    write_document(path, f"Season {season.path.resolve().name}", _sections(found, path, finished), reload)


def _sections(found: Findings, path: Path, finished: bool) -> Iterator[Markup]:
    season, board = found.season, found.board
    yield _facts(found)
    if not finished:
        text = (
            "This season has not finished: it is still running, or was stopped. All below may change, and "
            f"is as of {datetime.now().astimezone():%Y-%m-%d %H:%M:%S %Z}."
        )
        yield tag("p", text, class_="notice")
    yield tag("section", terms(verdict(found), "verdict"), aria_label="Summary")
    if found.analysis:
        yield why_it_loses(found.analysis, example_links(found.analysis, season.path / REPLAYS, path))
    if board.games:
        payoffs, nash = best_payoffs(found.scores, board)
        yield training.ratings(found)
        yield standings.leaderboard(found, dict(zip(payoffs.names, nash, strict=True)))
        yield standings.heat_map(
            payoffs, nash, {name for name, each in found.origins.items() if each.learner}
        )
        yield from circles.sections(found)
    yield _replays(found, path, finished)
    if rounds := {name: entries for name, entries in found.rounds.items() if entries[-1].steps}:
        yield training.action_mix(rounds)
        yield training.learning_curves(rounds)
    versions = {"seed": found.recipe["seed"], "code": season.record["code_version"], **_versions(found)}
    yield tag("footer", " · ".join(f"{name} {value}" for name, value in versions.items()), class_="muted")


def _versions(found: Findings) -> dict[str, str]:
    """The versions with which the season began. Earlier releases recorded v0's commander, whoever played."""
    stored = found.season.record["fingerprint"]
    if isinstance(stored["commander"], str) and any(each.spec != "v0" for each in found.snapshots):
        stored = {name: value for name, value in stored.items() if name not in ("commander", "spaces")}
    return {name: value if isinstance(value, str) else ", ".join(value) for name, value in stored.items()}


def _facts(found: Findings) -> Markup:
    facts = (
        f"Played on {ENGINE_TITLES[found.season.engine]}",
        f"{short(found.steps)} steps",
        counted(found.last_round, "round"),
        f"{found.minutes:,.1f} minutes",
        counted(found.board.games, "rated game"),
    )
    first = found.first
    before = (
        [f"after a first season of {short(first.steps)} steps and {first.minutes:,.1f} minutes"]
        if first
        else []
    )
    return tag("p", " · ".join((*facts, *before)), class_="muted")


def _replays(found: Findings, page: Path, finished: bool) -> Markup:
    paths = sorted(each for each in (found.season.path / REPLAYS).glob("*.html") if each.name != INDEX)
    best, rows = found.snapshots[0].name if found.snapshots else "", []
    worst = {each.name for each in found.worst.get(best, [])}
    for entry in Entry.read_all(
        sorted(paths, key=lambda each: not each.name.startswith("best-"))[:MOST_REPLAYS]
    ):
        seat = int(entry.names[1].rpartition("@")[2] == best)
        own, other, outcome = entry.names[seat], entry.names[1 - seat], entry.outcomes[seat]
        note = " its worst opponent" * (own == best and other in worst)
        game = tag(
            "span", tag("a", f"{own} against {other}", href=link(entry.path, page)), tag("small", note)
        )
        result = tag("span", f"{own} {_RESULTS[outcome]}", class_=outcome)
        rows.append((game, result, entry.map, entry.length, entry.engine))
    if rows:
        explanation = f"The pages in the season's {REPLAYS} folder."
    else:
        explanation = (
            "There are none." if finished else "Games of the best snapshot are recorded as the season ends."
        )
    explanation += f" To add some, save a match's replays in DIR/{REPLAYS}."
    if len(paths) > MOST_REPLAYS:
        explanation += f" {len(paths) - MOST_REPLAYS:,} more are in it."
    header = ("Game", "Result", "Map", "Length", "Played on")
    return section("Replays", explanation, [table(header, rows, "replays")] * bool(rows))
