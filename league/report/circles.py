"""Whether a season makes progress or goes round in circles: each snapshot against the earlier ones."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...evaluation.intervals import Estimate, estimate
from ...evaluation.ratings.payoffs import Matchup, Payoffs
from .charts import SHARE, Series, line_chart
from .figures import counted, evenly_spaced
from .findings import Findings, Lead
from .markup import Markup, section
from .standings import HEAT_PLAYERS, heat_grid

TITLE = "Progress or circles"
FEWEST = 3


def pooled(matchups: Iterable[Matchup]) -> Estimate | None:
    """The score over all these games. Its interval assumes no draws, which makes it a little too wide."""
    totals = np.array([(each.score * each.games, each.games) for each in matchups]).reshape(-1, 2)
    points, games = totals.sum(axis=0)
    return estimate(np.clip(points - np.arange(games), 0, 1), np.ones(int(games))) if games else None


def lineage(found: Findings) -> list[str]:
    """The first main agent's rated snapshots, from its starting point on."""
    own = [
        name for name, each in found.origins.items() if each.learner == found.main and name in found.ratings
    ]
    trained = [name for name in own if found.origins[name].kind == "trained"]
    return [name for name in own if name not in trained][-1:] + trained


def sentence(found: Findings) -> str:
    """Says whether the season improves. It compares its thirds, as two snapshots share too few games."""
    if len(names := lineage(found)) < FEWEST:
        return ""
    # The last third takes any snapshot that is left over, since the sentence rests on its games.
    last, middle, first = (part.tolist() for part in np.array_split(np.array(names[::-1]), 3))
    far, near = _against(found, last, first), _against(found, last, middle)
    if far is None or near is None:
        return ""
    climb = _against(found, middle, first)
    scores = (
        f"the last third of its snapshots scores {near.score:.2f} against the middle third, in "
        f"{counted(near.games, 'game')}, and {far.score:.2f} against the first, in {far.games:,}."
    )
    ahead_of_middle, ahead_of_first = near.interval[0] > 0.5, far.interval[0] > 0.5
    # If strength had one order, whoever beats the middle third would do at least as well against the first.
    if ahead_of_middle and (far.interval[1] < 0.5 or (climb and far.interval[1] < climb.interval[0])):
        return f"It goes round in circles, and forgets how to beat its early self: {scores}"
    # A third's mean can hide what its newest snapshot did, so compare that with the best before it.
    *earlier, newest = (found.ratings[name] for name in names)
    peak = max(earlier, key=lambda each: each.mu)
    fall = Lead(peak, newest, len(earlier))
    gap = (
        f"its last snapshot, {newest.name}, is at μ {newest.mu:.1f}, and the best before it, {peak.name}, "
        f"at {peak.mu:.1f}"
    )
    if Lead(newest, peak).clear:
        return f"It is still making progress: {gap}."
    if fall.size > 0 and (near.interval[1] < 0.5 or far.interval[1] < 0.5):
        return f"It has gone backwards: {scores}"
    if fall.clear:
        return f"It has gone backwards at the end: {gap}."
    if ahead_of_middle and ahead_of_first and fall.size > fall.sigma:
        return f"It made progress, and may have slipped since: {gap}, which is within the noise."
    if ahead_of_middle and ahead_of_first:
        return f"It is still making progress: {scores}"
    if ahead_of_first and climb and climb.interval[0] > 0.5:
        return f"It made progress early on, and none is measurable since: {scores}"
    if ahead_of_first:
        return f"It has made progress, but too slowly to tell when: {scores}"
    return f"No steady progress is measurable: {scores}"


def sections(found: Findings) -> list[Markup]:
    names = lineage(found)
    records = {name: _against(found, [name], names[:place]) for place, name in enumerate(names)}
    points = [
        (steps, name, each) for name, each in records.items() if each and (steps := found.origins[name].steps)
    ]
    if len(names) < FEWEST or not points:
        return []
    series = Series.of_scores("against the earlier snapshots", points)
    shown = evenly_spaced(len(names), HEAT_PLAYERS)
    explanation = (
        "Each snapshot's score against the earlier ones, together with a 95% interval, and then one by one. "
        "In the table, which is in order of age, progress is blue below the diagonal. Orange there is an "
        "earlier snapshot that beats a later one."
    )
    chart = line_chart("Score by the learner's own steps", [series], SHARE, even=True)
    return [section(TITLE, explanation, chart, heat_grid(Payoffs.of(found.scores, names), shown, TITLE))]


def _against(found: Findings, players: Sequence[str], opponents: Sequence[str]) -> Estimate | None:
    wanted = set(opponents)
    return pooled(each for name in players for each in found.matchups.get(name, ()) if each.name in wanted)
