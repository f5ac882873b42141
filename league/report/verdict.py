"""A season in a few plain sentences, which open its report and close its run in the terminal."""

from collections.abc import Sequence

import numpy as np

from ...evaluation.ratings.payoffs import Matchup
from ...evaluation.ratings.skill import expected_score
from . import circles
from .figures import counted, listed
from .findings import Findings, Lead


def verdict(found: Findings) -> dict[str, str]:
    """Each answer under its question. Those that the games cannot give yet are left out."""
    answers = {
        "Best player": _best(found),
        "How sure": _sureness(found),
        "What training added": _gain(found),
        circles.TITLE: circles.sentence(found),
        "What still beats it": _threats(found),
        "Unreadable files": _unreadable(found),
    }
    return {question: answer for question, answer in answers.items() if answer}


def recommendation(found: Findings) -> tuple[str, str] | None:
    """A title for the best snapshot, and its name. The title says "learned" only after a clear gain."""
    if not found.snapshots:
        return None
    name, gain = found.snapshots[0].name, found.gain()
    if gain and gain.clear and gain.player.name == name:
        return "Best learned player", name
    return f"Best snapshot ({found.origins[name].kind})", name


def _named(found: Findings, name: str) -> str:
    origin = found.origins[name]
    return f"{name} ({'a script' if origin.kind == 'script' else origin})"


def _best(found: Findings) -> str:
    if not found.sound:
        return "No evaluation game has been played yet." if not found.board.games else ""
    best = found.sound[0]
    text = f"The best player is {_named(found, best.name)}."
    if (top := found.board.players[0]) is not best:
        text += f" {top.name} is rated higher, but its file cannot be read."
    if found.snapshots and (own := found.snapshots[0]) is not best:
        place = found.board.players.index(own) + 1
        text += (
            f" The season's own best is {_named(found, own.name)}, in place {place} of {len(found.board)}."
        )
    return text


def _sureness(found: Findings) -> str:
    rated = found.sound
    leads = [Lead(rated[0], each) for each in rated[1:] if each.group == rated[0].group]
    if not leads:
        return ""
    leads.sort(key=lambda lead: lead.chance)
    closest, level = leads[0], [lead.other.name for lead in leads if not lead.clear]
    chance = "over 99%" if closest.chance > 0.99 else f"{closest.chance:.0%}"
    opening = f"It is too close to call against {listed(level)}" if level else "Its lead is clear"
    text = (
        f"{opening}: the chance that {closest.player.name} is stronger than {closest.other.name} is {chance}."
    )
    if (drawn := float(np.mean(found.scores.score == 0.5))) > 0.5:
        text += f" {drawn:.0%} of the games were draws or ran out of time, and those tell little."
    return text


def _gain(found: Findings) -> str:
    if not found.trained:
        if any(found.origins[name].kind == "trained" for name in found.unreadable):
            return "The gain is unknown, as no trained snapshot is both rated and readable."
        return "No trained snapshot has been rated, so there is no gain to show." if found.board.games else ""
    if (gain := found.gain()) is None:
        return (
            f"The gain is unknown, as the starting point of {found.trained[0].name} was not rated against it."
        )
    name, start = gain.player.name, _named(found, gain.other.name)
    size = f"{abs(gain.size):.1f} ± {gain.margin:.1f}"
    if gain.clear:
        score = float(expected_score(np.array(gain.size), np.array(gain.sigma**2)))
        return (
            f"Training worked: {name} is {size} points of μ above its starting point, {start}. "
            f"That is an expected score of {min(score, 0.99):.2f} against it."
        )
    opening = "Training made it weaker" if gain.size < -gain.margin else "Training added nothing measurable"
    side = "above" if gain.size >= 0 else "below"
    noise = "" if gain.size < -gain.margin else " That is within the noise."
    return (
        f"{opening}: the best trained snapshot, {name}, is {size} points of μ {side} its starting point, "
        f"{start}.{noise}"
    )


def _threats(found: Findings) -> str:
    """A learner's own snapshots are about as strong as it is, so they must not hide its other opponents."""
    if not found.snapshots or not (records := found.matchups.get(name := found.snapshots[0].name)):
        return ""
    if records[0].score == 1:
        return f"{name} won every game, against {counted(len(records), 'opponent')}."
    behind = sorted((each for each in records if each.score < 0.5), key=lambda each: _interval(each)[1])
    others = found.outsiders(name)
    if behind:
        text = f"{name} has a losing record against {listed([_record(each) for each in behind])}."
        unsure = [each.name for each in behind if _interval(each)[1] >= 0.5]
        if len(unsure) == len(behind):
            text += " That could still be luck."
        elif unsure:
            text += f" Against {listed(unsure)}, that could be luck."
    else:
        text = f"None of its {counted(len(records), 'opponent')} has a winning record against {name}."
    if others and not set(others) & set(behind):
        text += f" {_hardest(others, len(others) < len(records))}"
    if not behind and found.is_own(name, records[0].name):
        text += f" Of its own snapshots, it scores least against {_record(records[0])}."
    return text


def _hardest(records: Sequence[Matchup], has_own: bool) -> str:
    """Calls the first of `records` the hardest only if its 95% interval lies below every other's."""
    first, *rest = records
    (low, high), games = _interval(first), sum(each.games for each in records)
    record = f"{_record(first).removesuffix(')')}; 95% interval {low:.2f} to {high:.2f})"
    if all(each.score == 1 for each in records):
        text = f"it won all {counted(games, 'game')}, against {counted(len(records), 'opponent')}."
    elif all(high < _interval(each)[0] for each in rest):
        text = f"its {'hardest' if rest else 'only'} opponent is {record}."
    else:
        score = sum(each.score * each.games for each in records) / games
        text = (
            f"it scores {score:.2f} in {games:,} games, and no opponent is clearly the hardest. "
            f"It has done worst against {record}."
        )
    return f"Its own snapshots aside, {text}" if has_own else text[0].upper() + text[1:]


def _record(matchup: Matchup) -> str:
    return f"{matchup.name} ({matchup.score:.2f} in {counted(matchup.games, 'game')})"


def _interval(matchup: Matchup) -> tuple[float, float]:
    record = circles.pooled([matchup])
    return record.interval if record else (0.0, 1.0)


def _unreadable(found: Findings) -> str:
    if not (names := found.unreadable):
        return ""
    text = f"Passed over, as the file is missing or cannot be read: {listed(names, 8)}."
    return f"{text} {'Their' if len(names) > 1 else 'Its'} games still count."
