"""Putting a season's report together."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from ...agents.storage import write_atomically
from ...bridge.errors import InputError
from ...evaluation.ratings.leaderboard import ENGINE_TITLES, Leaderboard, rate
from ...evaluation.ratings.nash import best_payoffs
from ...evaluation.replays import read_page
from ..folder import Round, SeasonFolder
from ..players import best_player, season_scores
from . import standings, training
from .charts import short
from .markup import Markup, section, table, tag

REPLAYS = "replays"
"""The folder of a season whose pages the report links to."""
MOST_REPLAYS = 50

# The policy makes the browser itself refuse any script, and anything from another file or host.
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def write_report(folder: str | os.PathLike[str]) -> Path:
    """Write `report.html` in a season's folder, and return its path. The season may still be running."""
    season = SeasonFolder(folder)
    title = f"Season {season.path.resolve().name}"
    style = Markup(Path(__file__).with_name("style.css").read_text(encoding="utf-8"))
    head = tag("head", _HEAD, tag("title", title), tag("style", style))
    page = tag("html", head, tag("body", tag("h1", title), _sections(season)), lang="en")
    write_atomically(season.report_path, f"<!doctype html>\n{page}\n".encode(errors="xmlcharrefreplace"))
    return season.report_path


def _sections(season: SeasonFolder) -> Iterator[Markup]:
    scores, learned = season_scores(season), season.players()
    board, best = rate(scores), best_player(season) if learned else ""
    rounds: dict[str, list[Round]] = defaultdict(list)
    for entry in sorted(season.rounds(), key=lambda each: each.learner != best.rpartition("-")[0]):
        rounds[entry.learner].append(entry)

    yield _summary(season, board, best, rounds)
    if board.games:
        payoffs, nash = best_payoffs(scores, board)
        yield standings.leaderboard(board, scores, dict(zip(payoffs.names, nash, strict=True)), learned)
        yield training.ratings(season, board)
        yield standings.heat_map(payoffs, nash, learned)
    else:
        yield section("Leaderboard", "No evaluation game has been played yet.")
    if rounds:
        yield training.action_mix(rounds)
        yield training.learning_curves(rounds)
    yield _replays(season)
    versions = {
        "seed": season.recipe["seed"],
        "code": season.record["code_version"],
        **season.record["fingerprint"],
    }
    yield tag("footer", " · ".join(f"{name} {value}" for name, value in versions.items()), class_="muted")


def _summary(season: SeasonFolder, board: Leaderboard, best: str, rounds: training.Rounds) -> Markup:
    last = [entries[-1] for entries in rounds.values()]
    facts = {
        "best learned player": best or "none yet",
        "its μ ± 2σ": next(
            (f"{each.mu:.1f} ± {2 * each.sigma:.1f}" for each in board if each.name == best), "–"
        ),
        "steps": short(sum(each.steps for each in last)),
        "minutes": f"{max((each.seconds for each in last), default=0) / 60:,.1f}",
        "rated games": f"{board.games:,}",
        "played on": ENGINE_TITLES[season.engine],
    }
    return tag("dl", (tag("div", tag("dt", name), tag("dd", value)) for name, value in facts.items()))


def _replays(season: SeasonFolder) -> Markup:
    rows = []
    for path in sorted((season.path / REPLAYS).glob("*.html"))[:MOST_REPLAYS]:
        try:
            facts = read_page(path).facts
        except InputError:
            continue
        first, second = facts["seats"]
        link = tag(
            "a",
            f"{first['name']} against {second['name']}",
            href=quote(os.fsencode(f"{REPLAYS}/{path.name}")),
        )
        minutes, seconds = divmod(facts["ticks"][-1] // facts["ticks_per_second"], 60)
        cells = (
            link,
            first["outcome"],
            facts["map"]["name"],
            f"{minutes}:{seconds:02}",
            ENGINE_TITLES[facts["engine"]],
        )
        rows.append(tag("tr", (tag("td", cell) for cell in cells)))
    explanation = (
        f"The pages in the season's {REPLAYS} folder. To add some, give that folder to match --replays."
    )
    header = ("Game", "First player's result", "Map", "Length", "Played on")
    return section("Replays", explanation, [table(header, rows, "replays")] * bool(rows))
