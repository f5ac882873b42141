"""Seasons side by side: their curves over each other, with a band over the seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from ...evaluation.matches.intervals import gap_of_means
from ...evaluation.ratings.leaderboard import ANCHOR, ENGINE_TITLES
from ...evaluation.ratings.skill import Floats
from .charts import ANY, MOST_POINTS, SHARE, SMALL, TALL, Bounds, Series, line_chart
from .figures import counted, listed, short
from .findings import Findings
from .groups import Group
from .markup import Markup, section, table, tag, terms, write_document
from .page import link
from .training import CURVES, SCORE, curves, progress

MOST_OPPONENTS = 12
_NOT_RULES = ("env.shaping.", "env.randomisation", "env.entities")
"""The keys of `env` that evaluation games ignore."""


def write_comparison(groups: Sequence[Group], path: Path) -> None:
    seasons = sum(len(group.seasons) for group in groups)
    write_document(path, f"{counted(seasons, 'season')} compared", _sections(groups, path))


def over_seeds(name: str, lines: Sequence[Series]) -> Series:
    """Their mean, in a band from the lowest to the highest, over the steps that all of them have reached."""
    if len(lines) == 1:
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
    if unfinished := sum(not each.finished for each in seasons):
        yield tag(
            "p", f"Not finished: {counted(unfinished, 'season')}. All below may change.", class_="notice"
        )
    differing = _differences(groups)
    if rules := [key for key in differing if key.startswith("env.") and not key.startswith(_NOT_RULES)]:
        text = f"These were rated under different rules ({listed(rules)}), so their ratings may not compare."
        yield tag("p", text, class_="notice")
    if any(each.board.games and not each.board.anchor for each in seasons):
        text = f"Some of these never met {ANCHOR}, so their ratings have no common scale. Use rank on them."
        yield tag("p", text, class_="notice")
    yield tag("section", terms(_verdict(groups), "verdict"), aria_label="Summary")
    explanation = (
        "A line is the mean over a recipe's seeds, and its band runs from the lowest seed to the highest. It "
        f"stops where the shortest seed does. Each season rates its own players, with {ANCHOR} at μ = 25."
    )
    by_steps = _overlay(
        "μ of the main agent, by steps",
        groups,
        [[_rating(each) for each in group.seasons] for group in groups],
        height=TALL,
    )
    by_time = _overlay(
        "The same, by time",
        groups,
        [[_rating(each, timed=True) for each in group.seasons] for group in groups],
        height=TALL,
        unit="minutes",
    )
    yield section("Rating over training", explanation, tag("div", by_steps, by_time, class_="charts pair"))
    yield _table(groups, differing, path)
    charts = tag("div", list(_curves(groups)) or "Curves need two rounds.", class_="charts")
    yield section("Learning curves", "From the main agent's training games, which ratings never use.", charts)


def _main(found: Findings) -> str:
    learners = found.recipe.get("learners", {})
    mains = (name for name, learner in learners.items() if learner.get("role", "main") == "main")
    return next(mains, next(iter(found.rounds), "main"))


def _rating(found: Findings, timed: bool = False) -> Series | None:
    learner = _main(found)
    minutes = {each.steps: each.seconds / 60 for each in found.rounds.get(learner, [])}
    points = [
        (minutes.get(steps, 0) if timed else steps, rating.mu)
        for steps, rating in progress(found, learner)
        if not timed or not steps or steps in minutes
    ]
    return Series("", *np.array(points, float).T) if points else None


def _finals(group: Group) -> list[float]:
    """Each seed's last snapshot's μ. Its best one's would flatter a recipe that takes many snapshots."""
    return [float(line.y[-1]) for line in map(_rating, group.seasons) if line]


def _verdict(groups: Sequence[Group]) -> dict[str, str]:
    finals = {group.name: values for group in groups if (values := _finals(group))}
    if not finals:
        return {"Last snapshots": "No trained snapshot is rated yet."}
    best, *others = sorted(finals, key=lambda name: -fmean(finals[name]))
    seeds = counted(len(finals[best]), "seed")
    ends = "ends highest, at" if others else "ends at"
    answers = {"Last snapshots": f"{best} {ends} μ {fmean(finals[best]):.1f} over {seeds}."}
    ahead, level, unknown = (list[str]() for _ in range(3))
    for name in others:
        size, margin = gap_of_means(finals[best], finals[name])
        if margin is None:
            unknown.append(f"{name} (by {size:.1f})")
        else:
            (ahead if size > margin else level).append(f"{name} (by {size:.1f} ± {margin:.1f})")
    sentences = (
        (ahead, "Beyond the noise between seeds, it leads {}."),
        (
            level,
            "Its lead is within that noise over {}."
            if ahead
            else "Its lead is within the noise between seeds over {}.",
        ),
        (unknown, "It leads {}, but it takes two differing seeds of each to tell a recipe from luck."),
    )
    if others:
        answers["How sure"] = " ".join(text.format(listed(names, 5)) for names, text in sentences if names)
    gains = [gain for group in groups for each in group.seasons if (gain := each.gain(_main(each)))]
    if gains:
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


def _table(groups: Sequence[Group], differing: dict[str, list[str]], page: Path) -> Markup:
    rows = []
    for place, group in enumerate(groups):
        finals, lines = _finals(group), [line for line in map(_rating, group.seasons) if line]
        gains = [line.y[-1] - line.y[0] for line in lines if line.x[0] == 0]
        # With many recipes, each shows only what sets it apart from most.
        apart = [
            tag("div", f"{key} = {values[place]}")
            for key, values in differing.items()
            if 2 * values.count(values[place]) <= len(values)
        ]
        rows.append(
            (
                group.name,
                f"{fmean(finals):.1f}" + f" ({min(finals):.1f} to {max(finals):.1f})" * (len(finals) > 1)
                if finals
                else "",
                f"{fmean(gains):+.1f}" if gains else "",
                short(fmean(line.x[-1] for line in lines)) if lines else "",
                tag("span", (_season_link(each, page) for each in group.seasons), class_="seeds"),
                tag("div", apart),
            )
        )
    header = ("Recipe", "Last μ (range)", "Over its start", "Steps", "Seeds", "Differs in")
    return section(
        "Recipes", "Means over the seeds. A seed leads to its own report.", table(header, rows, "recipes")
    )


def _season_link(found: Findings, page: Path) -> Markup:
    seed, report = f"{found.recipe['seed']} ", found.season.report_path
    return tag("a", seed, href=link(report, page)) if report.is_file() else tag("span", seed)


def _overlay(
    title: str,
    groups: Sequence[Group],
    lines: Sequence[Sequence[Series | None]],
    bounds: Bounds = ANY,
    height: int = SMALL,
    unit: str = "steps",
) -> list[Markup]:
    """One chart, or none if there is no line to draw. A group keeps its colour in every chart."""
    series = [
        replace(over_seeds(group.name, present), colour=place)
        for place, (group, own) in enumerate(zip(groups, lines, strict=True))
        if (present := [line for line in own if line])
    ]
    drawn = any(len(each.x) > 1 for each in series)
    return [line_chart(title, series, bounds, height, unit=unit)] if drawn else []


def _curves(groups: Sequence[Group]) -> Iterator[Markup]:
    logged = [[curves(each.rounds.get(_main(each), [])) for each in group.seasons] for group in groups]
    # A score against oneself or one's own snapshots means something else in every season.
    scores = sorted(
        {name for own in logged for each in own for name in each if name.startswith(SCORE) and ":" in name}
    )
    charts = {name: (f"Score against {name.removeprefix(SCORE)}", SHARE) for name in scores[:MOST_OPPONENTS]}
    for metric, (title, bounds) in (charts | CURVES).items():
        yield from _overlay(title, groups, [[each.get(metric) for each in own] for own in logged], bounds)
