"""Seasons side by side: their curves over each other, with a band over the seeds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import get_args

import numpy as np

from ...envs.views import VIEW_KEYS
from ...evaluation.ratings.leaderboard import ANCHOR, ENGINE_TITLES
from ...evaluation.ratings.skill import Floats
from .ablation import score_sections
from .charts import ANY, MOST_POINTS, SHARE, SMALL, TALL, Bounds, Series, line_chart
from .figures import counted, listed, short
from .findings import Findings
from .groups import Group
from .markup import Markup, link, section, table, tag, terms, write_document
from .race import Race
from .training import CURVES, SCORE, curves
from .trajectory import Trajectory, Unit, trajectory

MOST_OPPONENTS = 12
_NOT_RULES = ("env.shaping.", "env.randomisation", *(f"env.{key}" for key in VIEW_KEYS))
"""The keys of `env` that evaluation games ignore."""

Trajectories = Mapping[str, Sequence[Trajectory]]
"""For each recipe, the Trajectory of each seed that has one."""


def write_comparison(groups: Sequence[Group], path: Path) -> None:
    seasons = sum(len(group.seasons) for group in groups)
    write_document(path, f"{counted(seasons, 'season')} compared", _sections(groups, path))


def over_seeds(name: str, lines: Sequence[Series]) -> Series:
    """The mean of the lines, in a band from the lowest to the highest, as far as all of them reach."""
    if len(lines) == 1:  # it keeps any band and points of its own
        return replace(lines[0], name=name)
    end = min(each.x[-1] for each in lines)
    start = min(max(each.x[0] for each in lines), end)
    x: Floats = np.unique(np.concatenate([each.x for each in lines]).clip(start, end))
    if len(x) > MOST_POINTS:
        x = np.linspace(start, end, MOST_POINTS)
    values = np.array([np.interp(x, each.x, each.y) for each in lines])
    return Series(name, x, values.mean(axis=0), (values.min(axis=0), values.max(axis=0)))


def _sections(groups: Sequence[Group], path: Path) -> Iterator[Markup]:
    seasons = [each for group in groups for each in group.seasons]
    engine = ENGINE_TITLES[seasons[0].season.engine]
    yield tag("p", f"Played on {engine} · {counted(len(groups), 'recipe')}", class_="muted")
    differing = _differences(groups)
    lines = {unit: _trajectories(groups, unit) for unit in get_args(Unit)}
    races = {unit: Race(each, unit) for unit, each in lines.items() if each}
    for text in _notices(groups, differing):
        yield tag("p", text, class_="notice")
    yield from score_sections(groups)
    yield tag("section", terms(_verdict(groups, races), "verdict"), aria_label="Summary")
    explanation = (
        "A line is the mean over a recipe's seeds, and its band runs from the lowest seed to the highest. It "
        "stops where the shortest seed does. With one seed, the points are its snapshots, and the band is "
        f"±2σ of their ratings. Each season rates its own players, with {ANCHOR} at μ = 25."
    )
    overlays = (
        _overlay(
            title,
            groups,
            [
                [_rated(group.name, each, unit) for each in lines[unit].get(group.name, [])]
                for group in groups
            ],
            height=TALL,
            unit=unit,
        )
        for unit, title in (
            ("steps", "μ of the main agent, by the season's steps"),
            ("minutes", "The same, by time"),
        )
    )
    yield section("Rating over training", explanation, tag("div", *overlays, class_="charts pair"))
    yield _table(groups, lines["steps"], races, differing, path)
    yield _curves(groups)


def _rated(name: str, line: Trajectory, unit: str) -> Series:
    labels = [
        f"{name}, at {short(used)} {unit}: μ {mu:.1f}, σ {sigma:.1f}"
        for used, mu, sigma in zip(line.used, line.mu, line.sigma, strict=True)
    ]
    return Series(name, line.used, line.mu, (line.mu - 2 * line.sigma, line.mu + 2 * line.sigma), labels)


def _trajectories(groups: Sequence[Group], unit: Unit) -> Trajectories:
    lines = {group.name: [trajectory(each, unit) for each in group.seasons] for group in groups}
    return {name: [line for line in own if line] for name, own in lines.items() if any(own)}


def _notices(groups: Sequence[Group], differing: Mapping[str, list[str]]) -> Iterator[str]:
    seasons = {
        group.name + f" (seed {each.recipe['seed']})" * (len(group.seasons) > 1): each
        for group in groups
        for each in group.seasons
    }
    if unfinished := sum(not each.finished for each in seasons.values()):
        yield f"Not finished: {counted(unfinished, 'season')}. All below may change."
    rules = [key for key in differing if key.startswith(("env.", "evaluation.maps"))]
    if rules := [key for key in rules if not key.startswith(_NOT_RULES)]:
        yield f"These were rated under different rules ({listed(rules)}), so their ratings may not compare."
    if lost := [f"{player} of {name}" for name, each in seasons.items() for player in each.unreadable]:
        yield f"Left out, as the file is missing or cannot be read: {listed(lost, 8)}."
    if unrated := [name for name, each in seasons.items() if not trajectory(each, "steps")]:
        yield f"Left out, for want of a trained snapshot that is rated and readable: {listed(unrated, 8)}."


def _verdict(groups: Sequence[Group], races: Mapping[str, Race]) -> dict[str, str]:
    seasons = [each for group in groups for each in group.seasons]
    if any(each.board.games and not each.board.anchor for each in seasons):
        text = f"Some of these never met {ANCHOR}, so their ratings have no common scale. Use rank on them."
        answers = {"No comparison": text}
    else:
        answers = {f"At {race.point}": race.summary() for race in races.values() if race.rated}
    if not answers:
        answers = {"No comparison": "There is no number of steps at which all of these have a rating yet."}
    if gains := [gain for each in seasons if (gain := each.gain(each.main))]:
        answers["What training added"] = (
            f"In {sum(gain.clear for gain in gains)} of {counted(len(gains), 'season')}, the best snapshot "
            "is above its starting point by more than the noise."
        )
    return answers


def _differences(groups: Sequence[Group]) -> dict[str, list[str]]:
    """Each group's value, for the keys in which they differ."""
    settings = [group.settings for group in groups]
    values = {key: [each.get(key, "unset") for each in settings] for own in settings for key in own}
    return {key: each for key, each in values.items() if len(set(each)) > 1}


def _table(
    groups: Sequence[Group],
    lines: Trajectories,
    races: Mapping[str, Race],
    differing: Mapping[str, list[str]],
    page: Path,
) -> Markup:
    rows, shown = [], [race for race in races.values() if race.rated]
    for place, group in enumerate(groups):
        own = lines.get(group.name, [])
        # With many recipes, each shows only what sets it apart from most.
        apart = [
            tag("div", f"{key} = {values[place]}")
            for key, values in differing.items()
            if 2 * values.count(values[place]) <= len(values)
        ]
        rows.append(
            (
                group.name,
                *(_spread(race.mu(group.name)) for race in shown),
                _spread([each.mu[-1] for each in own]),
                short(fmean(each.used[-1] for each in own)) if own else "",
                tag("span", (_season_link(each, page) for each in group.seasons), class_="seeds"),
                tag("div", apart),
            )
        )
    header = ("Recipe", *(f"μ at {race.point}" for race in shown), "Last μ", "Steps", "Reports", "Differs in")
    explanation = (
        "Means over the seeds, with their range. Recipes are compared at the most steps and minutes that "
        "every season reached."
    )
    return section("Recipes", explanation, table(header, rows, "recipes"))


def _spread(values: Sequence[float]) -> str:
    if len(values) > 1:
        return f"{fmean(values):.1f} ({min(values):.1f} to {max(values):.1f})"
    return "".join(f"{value:.1f}" for value in values)


def _season_link(found: Findings, page: Path) -> Markup:
    seed, report = f"seed {found.recipe['seed']}", found.season.report_path
    return tag("a", seed, href=link(report, page)) if report.is_file() else tag("span", seed)


def _overlay(
    title: str,
    groups: Sequence[Group],
    lines: Sequence[Sequence[Series | None]],
    bounds: Bounds = ANY,
    height: int = SMALL,
    unit: str = "steps",
    even: bool = False,
) -> list[Markup]:
    """One chart, or none if there is no line to draw. A group keeps its colour in every chart."""
    series = [
        replace(over_seeds(group.name, present), colour=place)
        for place, (group, own) in enumerate(zip(groups, lines, strict=True))
        if (present := [line for line in own if line])
    ]
    drawn = any(len(each.x) > 1 for each in series)
    return [line_chart(title, series, bounds, height, unit=unit, even=even)] if drawn else []


def _curves(groups: Sequence[Group]) -> Markup:
    """A chart for each metric that compares something: one that two recipes logged, if there are two."""
    logged = [[curves(each.rounds.get(each.main, [])) for each in group.seasons] for group in groups]
    recipes = Counter(name for own in logged for name in {name for each in own for name in each})
    # A score against oneself or one's own snapshots means something else in every season.
    scores = sorted(name for name in recipes if name.startswith(SCORE) and ":" in name)
    metrics = [*scores, *(name for name in CURVES if name in recipes)]
    alone = [name for name in metrics if recipes[name] < min(len(groups), 2)]
    hidden = {*alone, *[name for name in scores if name not in alone][MOST_OPPONENTS:]}
    charts: list[Markup] = []
    for metric in (name for name in metrics if name not in hidden):
        title, bounds = CURVES.get(metric, (f"Score against {metric.removeprefix(SCORE)}", SHARE))
        lines = [[each.get(metric) for each in own] for own in logged]
        charts += _overlay(title, groups, lines, bounds, even=metric in scores)
    explanation = "From the main agent's training games, which ratings never use."
    if alone:
        explanation += (
            f" Left to the seasons' own reports: {counted(len(alone), 'curve')} of one recipe alone."
        )
    grid = tag("div", charts or "No two rounds can be compared yet.", class_="charts")
    return section("Learning curves", explanation, grid)
