"""The report's charts of training: ratings, the mix of actions, and learning curves."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...agents.bots import BOTS
from ...bridge.engine import TICKS_PER_SECOND
from ...envs.v1.actions import ACTION_NAMES
from ...evaluation.ratings.leaderboard import Rating
from ...evaluation.replays.names import BUILD, TRAIN, product_title
from ..files.folder import Round
from .charts import (
    ANY,
    COLOURS,
    GREY,
    POSITIVE,
    SHARE,
    TALL,
    Series,
    area_chart,
    bar_chart,
    fixed_colours,
    line_chart,
)
from .figures import short
from .findings import Findings
from .markup import Markup, section, table, tag, terms

Rounds = Mapping[str, Sequence[Round]]
"""The rounds of each learner."""

MOST_LEVELS = 14
SCORE = "score/"
CURVES = {
    "games/ticks": ("Game length, minutes", POSITIVE),
    "games/timeouts": ("Share of timeouts", SHARE),
    "policy/entropy": ("Entropy of the policy", POSITIVE),
    "loss/policy": ("Policy loss", ANY),
    "loss/value": ("Value loss", POSITIVE),
    "value/explained_variance": ("Explained variance", (-math.inf, 1)),
    "policy/approximate_kl": ("KL per update", POSITIVE),
    "loss/kl_to_teacher": ("KL to the teacher", POSITIVE),
    "speed/steps_per_second": ("Steps a second", POSITIVE),
}
"""Each metric's title, and the values that it can take. A learner shows those that it logs."""
_OPPONENTS = ("self", "snapshots", *(f"bot:{name}" for name in BOTS))
_ACTIONS = (*ACTION_NAMES[1:], "expand", "harass", "scout")
"""The shipped Specs' actions. These two orders give each opponent and each action its colour."""
_MIXES = {"Buildings": BUILD, "Units": TRAIN, "Other actions, without noop": ""}


def progress(found: Findings, learner: str) -> list[tuple[int, Rating]]:
    """The steps and rating of a learner's starting point and of each snapshot after it."""
    start, points = found.start(learner), []
    for name, origin in found.origins.items():
        if origin.learner == learner and origin.steps and name in found.ratings:
            points.append((origin.steps, found.ratings[name]))
    return ([(0, start)] if start and points else []) + sorted(points, key=lambda point: point[0])


def curves(rounds: Sequence[Round]) -> dict[str, Series]:
    """One line for each metric that the rounds logged."""
    points: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for each in rounds:
        for name, value in each.metrics.items():
            if (name in CURVES or name.startswith(SCORE)) and math.isfinite(value):
                scale = 60 * TICKS_PER_SECOND if name == "games/ticks" else 1
                points[name].append((each.steps, value / scale))
    return {
        name: Series(name.removeprefix(SCORE) * name.startswith(SCORE), *np.array(each, float).T).thinned()
        for name, each in points.items()
    }


def ratings(found: Findings) -> Markup:
    learners = dict.fromkeys(
        [*found.rounds, *(each.learner for each in found.origins.values() if each.learner)]
    )
    series, drawn = [], set()
    colours = sorted(learners, key=lambda name: (name != found.main, name))
    for learner in learners:
        if points := progress(found, learner):
            steps, mu, sigma = np.array([(steps, each.mu, each.sigma) for steps, each in points]).T
            labels = [
                f"{each.name}, {found.origins[each.name]}: μ {each.mu:.1f}, σ {each.sigma:.1f}"
                for _, each in points
            ]
            series.append(
                Series(learner, steps, mu, (mu - 2 * sigma, mu + 2 * sigma), labels, colours.index(learner))
            )
            drawn |= {each.name for _, each in points}
    if not series:
        return section("Rating over training", "No trained snapshot is rated yet.")
    fixed = [
        each for each in found.board if each.name not in drawn and found.origins[each.name].kind != "trained"
    ]
    levels = {each.name: each.mu for each in fixed[:MOST_LEVELS]}
    explanation = (
        "Each snapshot's μ, in a band of ±2σ, from the learner's starting point. Dashed lines are the "
        "players that did not train."
    )
    chart = line_chart("μ by the learner's own steps", series, height=TALL, levels=levels)
    return section("Rating over training", explanation, chart, _gains(found, [each.name for each in series]))


def _gains(found: Findings, learners: Sequence[str]) -> list[Markup]:
    """A table of each learner's gain. A single learner needs none, as the summary gives its gain."""
    rows = []
    for learner in learners:
        role = found.recipe.get("learners", {}).get(learner, {}).get("role", "main").replace("_", " ")
        cells = ("", "not rated", "unknown")
        if gain := found.gain(learner):
            noise = ", within the noise" * (abs(gain.size) <= gain.margin)
            cells = (gain.player.name, gain.other.name, f"{gain.size:+.1f} ± {gain.margin:.1f}{noise}")
        rows.append((learner, role, *cells))
    return [table(("Learner", "Role", "Best snapshot", "Starting point", "Gain in μ"), rows, "gains")] * (
        len(rows) > 1
    )


def action_mix(rounds: Rounds) -> Markup:
    explanation = "What each learner chose in its training games, as shares of each kind of action."
    charts = {name: list(_mixes(each)) for name, each in rounds.items()}
    return section("What it played", explanation, _by_learner(charts))


def learning_curves(rounds: Rounds) -> Markup:
    explanation = "From training games, which ratings never use."
    charts = {name: list(_curves(each)) for name, each in rounds.items()}
    return section("Learning curves", explanation, _by_learner(charts))


def _by_learner(charts: Mapping[str, Sequence[Markup]]) -> Iterator[Markup]:
    for place, (learner, figures) in enumerate(charts.items()):
        grid = tag("div", figures or "Nothing was logged yet.", class_="charts")
        yield (
            tag("details", tag("summary", learner), grid, open=None if place else "")
            if len(charts) > 1
            else grid
        )


def _mixes(rounds: Sequence[Round]) -> Iterator[Markup]:
    left = list(dict.fromkeys(name for each in rounds for name in each.actions if name != "noop"))
    shipped = list(_ACTIONS)
    for title, prefix in _MIXES.items():
        names = [name for name in left if name.startswith(prefix)]
        left = [name for name in left if not name.startswith(prefix)]
        known = [name for name in shipped if name.startswith(prefix)]
        shipped = [name for name in shipped if name not in known]
        active = [each for each in rounds if any(each.actions.get(name) for name in names)]
        if not active:
            continue
        steps = np.array([each.steps for each in active], float)
        shares = np.array([[each.actions.get(name, 0.0) for each in active] for name in names])
        shares /= shares.sum(axis=0)
        order = [int(row) for row in np.argsort(-shares.mean(axis=1), kind="stable") if shares[row].any()]
        titles = [
            product_title(name.removeprefix(prefix)) if prefix else name.replace("_", " ") for name in names
        ]
        rest = order[COLOURS - 1 :] if len(order) > COLOURS else []
        shown = order[: len(order) - len(rest)]
        colours = fixed_colours((names[row] for row in shown), known, GREY)
        series = [Series(titles[row], steps, shares[row], colour=colours[names[row]]) for row in shown]
        if rest:
            series.append(Series(f"{len(rest)} others", steps, shares[rest].sum(axis=0), colour=GREY))
        yield area_chart(title, [each.thinned() for each in series])


def _curves(rounds: Sequence[Round]) -> Iterator[Markup]:
    logged = curves(rounds)
    scores = [logged[name] for name in sorted(logged) if name.startswith(SCORE)]
    if len({x for each in scores for x in each.x}) > 1:
        colours = fixed_colours((each.name for each in scores), _OPPONENTS, 2 * COLOURS)
        lines = [replace(each, colour=colours[each.name]) for each in scores]
        yield line_chart("Score against", lines, SHARE, even=True)
    elif scores:
        yield bar_chart("Score against", {each.name: each.y[0] for each in scores}, ".2f")
    once = {}
    for metric, (title, bounds) in CURVES.items():
        if metric in logged and len(logged[metric].x) > 1:
            yield line_chart(title, [logged[metric]], bounds)
        elif metric in logged:
            once[title] = short(logged[metric].y[0])
    if once:
        yield tag("figure", tag("figcaption", "Logged in one round"), terms(once, "once"))
