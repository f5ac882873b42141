"""Who plays whom: prioritised fictitious self-play, and when a learner has earned a snapshot."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...agents.rollouts.rollout import SELF
from ...bridge.arrays import Array
from ..recipe import LeagueSettings, Role, Weighting
from .payoffs import Payoffs

EVEN_SHARE = 0.1
"""Of the scripted games, this share is spread evenly, so that no bot is ever dropped."""
EXPLOITED = 0.4
"""A score below this."""
FORGOTTEN = 0.3
"""A fall of more than this from the best score against an opponent."""
HOPELESS = 0.2
"""A main exploiter that scores less than this also practises on its target's snapshots."""


@dataclass(frozen=True)
class Field:
    """The opponents on offer, by name."""

    scripted: Sequence[str]
    frozen: Mapping[str, str]
    """Snapshots and imported checkpoints, each with the learner that it came from, if any."""
    target: str = ""
    """For a main exploiter."""


def priorities(scores: Array, weighting: Weighting) -> Array:
    """Chances of opponents against whom the learner scores p: in proportion to (1−p)², p(1−p) or
    min(0.5, 1−p), and equal if those are all zero.
    """
    weights = {
        "squared": (1 - scores) ** 2,
        "variance": scores * (1 - scores),
        "capped": np.minimum(0.5, 1 - scores),
    }[weighting]
    chances: Array = weights / weights.sum() if weights.sum() > 1e-12 else np.ones(len(scores)) / len(scores)
    return chances


def mixture(role: Role, field: Field, payoffs: Payoffs, settings: LeagueSettings) -> dict[str, float]:
    """The chance that a learner's next game is against each opponent."""
    chances: dict[str, float] = {}

    def add(share: float, names: Sequence[str], weighting: Weighting | None) -> None:
        """With nobody to give it to, a share goes to self-play."""
        names = names or [SELF]
        parts = priorities(payoffs.scores(names), weighting) if weighting else [1 / len(names)] * len(names)
        for name, part in zip(names, parts, strict=True):
            chances[name] = chances.get(name, 0.0) + share * float(part)

    frozen = list(field.frozen)
    if role == "main_exploiter":
        past = [name for name, learner in field.frozen.items() if learner == field.target]
        practice = 0.5 if past and payoffs.scores([field.target])[0] < HOPELESS else 0.0
        add(1 - practice, [field.target], None)
        add(practice, past, "variance")
    elif role == "league_exploiter":
        add(1.0, [*field.scripted, *frozen], "capped")
    else:
        add(settings.scripted_share * (1 - EVEN_SHARE), field.scripted, settings.weighting)
        add(settings.scripted_share * EVEN_SHARE, field.scripted, None)
        add(settings.self_play_share, [SELF], None)
        add(settings.forgotten_share, _troublesome(frozen, payoffs), None)
        taken = settings.scripted_share + settings.self_play_share + settings.forgotten_share
        add(1 - taken, frozen, settings.weighting)
    return {name: chance for name, chance in chances.items() if chance > 1e-12}


def lineup(
    chances: Mapping[str, float], field: Field, size: int, rng: np.random.Generator
) -> dict[str, float]:
    """One round's share of `chances`: the same on average, but with at most `size` frozen opponents.

    Each network in play costs memory, and a call per step. This keeps both flat as the league grows.
    """
    frozen = [name for name in chances if name in field.frozen]
    if len(frozen) <= size:
        return dict(chances)
    totals = np.cumsum([chances[name] for name in frozen])
    share = float(totals[-1]) / size
    drawn = Counter(np.searchsorted(totals[:-1], (np.arange(size) + rng.random()) * share).tolist())
    others = {name: chance for name, chance in chances.items() if name not in field.frozen}
    return others | {frozen[index]: count * share for index, count in drawn.items()}


def snapshot_due(role: Role, steps: int, field: Field, payoffs: Payoffs, settings: LeagueSettings) -> bool:
    """`steps` are the learner's since its last snapshot."""
    if steps >= settings.snapshot_steps:
        return True
    rivals = [field.target] if role == "main_exploiter" else [*field.scripted, *field.frozen]
    strong = bool(rivals) and payoffs.scores(rivals).min() >= settings.snapshot_score
    return strong and steps >= max(settings.snapshot_min_steps, 1)


def _troublesome(names: Sequence[str], payoffs: Payoffs) -> list[str]:
    """The players that exploit the learner, or that it has forgotten how to beat.

    The one that it has not met for longest is always among them, as only playing shows what is forgotten.
    """
    scores = payoffs.scores(names)
    found = (scores < EXPLOITED) | (payoffs.peaks(names) - scores > FORGOTTEN)
    if names:
        found[payoffs.last_met(names).argmin()] = True
    return [names[index] for index in np.flatnonzero(found).tolist()]
