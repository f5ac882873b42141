"""The report's charts of training: ratings, the mix of actions, and learning curves."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...bridge.errors import InputError
from ...evaluation.ratings.leaderboard import Leaderboard, Rating
from ..folder import Round, SeasonFolder
from .charts import COLOURS, WIDE, Series, area_chart, line_chart
from .markup import Markup, section, tag

Rounds = Mapping[str, Sequence[Round]]
"""By learner, the best player's first."""

MOST_LEVELS = 14
CURVES = {
    "games/ticks": "Game length, ticks",
    "games/timeouts": "Share of timeouts",
    "policy/entropy": "Entropy of the policy",
    "loss/value": "Value loss",
    "value/explained_variance": "Explained variance",
    "policy/approximate_kl": "KL per update",
    "loss/kl_to_teacher": "KL to the teacher",
    "speed/steps_per_second": "Steps a second",
}
_MIXES = {"Buildings": "build_", "Units": "train_", "Other actions, without noop": ""}


def ratings(season: SeasonFolder, board: Leaderboard) -> Markup:
    learned, unread = season.players(), []
    snapshots: dict[str, list[tuple[int, Rating]]] = defaultdict(list)
    for player in board:
        if player.name in learned:
            try:
                info = season.checkpoint(player.name).info
                snapshots[info["learner"]].append((info["steps"], player))
            except (InputError, KeyError):
                unread.append(player.name)
    series = []
    for learner, points in snapshots.items():
        points.sort(key=lambda point: (point[0], point[1].name))
        steps, mu, sigma = np.array([(steps, each.mu, each.sigma) for steps, each in points]).T
        labels = [f"{each.name}: μ {each.mu:.1f}, σ {each.sigma:.1f}" for _, each in points]
        series.append(Series(learner, steps, mu, 2 * sigma, labels))
    levels = {
        each.name: each.mu for each in [each for each in board if each.name not in learned][:MOST_LEVELS]
    }
    explanation = "Each snapshot's μ, in a band of ±2σ. Dashed lines are the players that do not learn."
    if unread:
        explanation += f" Left out, as their files cannot be read: {', '.join(unread)}."
    chart = (
        line_chart("μ by the learner's steps", series, WIDE, levels)
        if series
        else "No snapshot is rated yet."
    )
    return section("Rating over training", explanation, chart)


def action_mix(rounds: Rounds) -> Markup:
    explanation = (
        "What each learner chose in its training games, as shares of each kind of action, by its steps."
    )
    return section(
        "How the play changed",
        explanation,
        _by_learner({name: list(_mixes(each)) for name, each in rounds.items()}),
    )


def learning_curves(rounds: Rounds) -> Markup:
    explanation = "From training games, by the learner's steps. Ratings never use these games."
    return section(
        "Learning curves",
        explanation,
        _by_learner({name: list(_curves(each)) for name, each in rounds.items()}),
    )


def _by_learner(charts: Mapping[str, Sequence[Markup]]) -> Iterator[Markup]:
    for place, (learner, figures) in enumerate(charts.items()):
        grid = tag("div", figures or "Nothing was logged yet.", class_="charts")
        yield tag("details", tag("summary", learner), grid, open=None if place else "")


def _mixes(rounds: Sequence[Round]) -> Iterator[Markup]:
    left = list(dict.fromkeys(name for each in rounds for name in each.actions if name != "noop"))
    for title, prefix in _MIXES.items():
        names, left = (
            [name for name in left if name.startswith(prefix)],
            [name for name in left if not name.startswith(prefix)],
        )
        active = [each for each in rounds if any(each.actions.get(name) for name in names)]
        if not active:
            continue
        steps = np.array([each.steps for each in active], float)
        shares = np.array([[each.actions.get(name, 0.0) for each in active] for name in names])
        shares /= shares.sum(axis=0)
        order = [int(row) for row in np.argsort(-shares.mean(axis=1)) if shares[row].any()]
        series = [
            Series(names[row].removeprefix(prefix).replace("_", " "), steps, shares[row]) for row in order
        ]
        if len(series) > COLOURS:
            series[COLOURS - 1 :] = [Series("the rest", steps, shares[order[COLOURS - 1 :]].sum(axis=0))]
        yield area_chart(title, [each.thinned() for each in series])


def _curves(rounds: Sequence[Round]) -> Iterator[Markup]:
    points: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for each in rounds:
        for name, value in each.metrics.items():
            if math.isfinite(value):
                points[name].append((each.steps, value))

    def curve(metric: str, name: str) -> Series:
        steps, values = np.array(points[metric], float).T
        return Series(name, steps, values).thinned()

    if opponents := sorted(name for name in points if name.startswith("score/")):
        yield line_chart("Score against", [curve(name, name.removeprefix("score/")) for name in opponents])
    for metric, title in CURVES.items():
        if metric in points:
            yield line_chart(title, [curve(metric, "")])
