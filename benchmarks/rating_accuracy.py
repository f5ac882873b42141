"""Intervals, the SPRT and adaptive ranking, on simulated players of known skill.

python benchmarks/rating_accuracy.py [intervals] [sprt] [adaptive]
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtr

from openra_league.evaluation.intervals import elo_score, estimate
from openra_league.evaluation.matches.sprt import PAIR_SCORES, Sprt
from openra_league.evaluation.ratings.adaptive import FOCUS, choose_pairs, round_size
from openra_league.evaluation.ratings.leaderboard import rate
from openra_league.evaluation.ratings.scores import Scores
from openra_league.evaluation.ratings.skill import MARGIN, MU, NOISE, SIGMA, Floats

KINDS = {
    "even": (0, 0, 0),
    "drawish": (0, 0, 0.4),
    "seat matters": (0.7, 0, 0.05),
    "map matters": (0, 1, 0.05),
}
"""The first seat's edge, the spread of A's edge over maps, and the draw margin, in a game's noise."""
MIDDLE = (0.2, 0.3, 0.4, 0.5, 0.65, 0.75, 0.8)
LOPSIDED = (0.01, 0.03, 0.05, 0.1, 0.85, 0.93, 0.98, 0.995)
PLAYERS = 50
ROUND_ROBIN = PLAYERS * (PLAYERS - 1)
"""Games, when everyone plays one pair against everyone."""


def pair_chances(score: float, kind: str) -> Floats:
    """The chance of each of PAIR_SCORES, between players whose true score is `score`."""
    seat, spread, margin = KINDS[kind]
    maps, weights = np.polynomial.hermite_e.hermegauss(15)

    def game(edge: float) -> Floats:
        return np.diff([0, ndtr(-edge - margin), ndtr(-edge + margin), 1])

    def chances(skill: float) -> Floats:
        pairs = [np.convolve(game(edge + seat), game(edge - seat)) for edge in skill + spread * maps]
        return np.asarray(np.average(pairs, axis=0, weights=weights))

    return chances(brentq(lambda skill: chances(skill) @ PAIR_SCORES - score, -20, 20))


def coverage(score: float, kind: str, games: int, matches: int, rng: np.random.Generator) -> float:
    """The share of matches whose interval holds the true score."""
    tallies = rng.multinomial(games // 2, pair_chances(score, kind), matches)
    held = 0
    for tally, times in zip(*np.unique(tallies, axis=0, return_counts=True), strict=True):
        low, high = estimate(2 * np.repeat(PAIR_SCORES, tally), np.full(games // 2, 2)).interval
        held += times * (low <= score <= high)
    return float(held / matches)


def sprt_trials(
    sprt: Sprt, elo: float, kind: str, trials: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The share of tests that accept H1 when A leads by `elo`, and their mean number of games."""
    steps, accepted, games = np.cumsum(pair_chances(elo_score(elo), kind))[:-1], 0, 0
    for _ in range(trials):
        counts, verdict = [0] * len(PAIR_SCORES), None
        while verdict is None:
            counts[steps.searchsorted(rng.random())] += 1
            verdict = sprt.verdict(counts)
        accepted, games = accepted + (verdict == "H1"), games + 2 * sum(counts)
    return accepted / trials, games / trials


def play_pairs(skills: Floats, pairs: NDArray[np.int64], rng: np.random.Generator) -> Scores:
    """Two games for each row of `pairs`, as TrueSkill's model has them. Players are named by number."""
    a, b = np.repeat(pairs, 2, axis=0).T
    lead = skills[a] - skills[b] + rng.normal(0, NOISE**0.5, len(a))
    return Scores(tuple(map(str, range(len(skills)))), a, b, np.where(abs(lead) < MARGIN, 0.5, lead > 0))


def round_robin(skills: Floats, rng: np.random.Generator) -> Scores:
    return play_pairs(skills, np.transpose(np.triu_indices(len(skills), 1)), rng)


def adaptive(skills: Floats, games: int, rng: np.random.Generator, focus: float = FOCUS) -> Scores:
    scores = play_pairs(skills, np.zeros((0, 2), np.int64), rng)
    while count := min(round_size(scores, len(skills)), (games - len(scores)) // 2):
        pairs = np.array(choose_pairs(scores, count, focus=focus), np.int64)
        scores = Scores.join([scores, play_pairs(skills, pairs, rng)])
    return scores


def errors(scores: Scores, skills: Floats) -> tuple[float, float, float]:
    """The percentage of pairs that the leaderboard puts in the wrong order, μ's error, and the largest σ."""
    board = rate(scores)
    truth = skills[[int(each.name) for each in board]]
    wrong = (truth[:, None] < truth)[np.triu_indices(len(truth), 1)].mean()
    return 100 * wrong, float(np.std([each.mu for each in board] - truth)), max(each.sigma for each in board)


def _intervals(rng: np.random.Generator) -> Iterator[str]:
    for games in (20, 40, 100, 400):
        middle, lopsided = (
            [coverage(score, kind, games, 20_000, rng) for score in scores for kind in KINDS]
            for scores in (MIDDLE, LOPSIDED)
        )
        yield f"{games} games: {min(middle):.1%}-{max(middle):.1%} at 0.2-0.8, ≥ {min(lopsided):.1%} beyond"


def _sprt(rng: np.random.Generator) -> Iterator[str]:
    sprt = Sprt()
    for kind in KINDS:
        (alpha, first), (power, second) = (
            sprt_trials(sprt, elo, kind, 3000, rng) for elo in (sprt.elo0, sprt.elo1)
        )
        yield f"{kind}: false H1 {alpha:.1%}, false H0 {1 - power:.1%}, {(first + second) / 2:.0f} games"


def _adaptive(count: int, rng: np.random.Generator) -> Iterator[str]:
    plans = {"adaptive, half": (0.5, FOCUS), "adaptive, 0.6": (0.6, FOCUS), "--sigma, half": (0.5, 0)}
    for spread in (SIGMA / 2, SIGMA, 1.5 * SIGMA):
        fields = rng.normal(MU, spread, (count, PLAYERS))
        results = {
            "round robin": [errors(round_robin(skills, rng), skills) for skills in fields.repeat(4, axis=0)]
        }
        for name, (share, focus) in plans.items():
            results[name] = [
                errors(adaptive(each, int(share * ROUND_ROBIN), rng, focus), each) for each in fields
            ]
        for name, rows in results.items():
            (order, mu, sigma), noise = np.mean(rows, axis=0), np.std(rows, axis=0)[0] / len(fields) ** 0.5
            figures = f"wrong order {order:.2f}% ± {noise:.2f}, μ off by {mu:.2f}, σ ≤ {sigma:.2f}"
            yield f"spread {spread:4.1f}, {name:14}: {figures}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--fields", type=int, default=150, help="how many sets of players `adaptive` draws")
    options = parser.parse_args()
    parts: dict[str, Callable[[np.random.Generator], Iterator[str]]] = {
        "intervals": _intervals,
        "sprt": _sprt,
        "adaptive": partial(_adaptive, options.fields),
    }
    for part in options.parts or parts:
        for line in parts[part](np.random.default_rng(0)):
            print(f"{part}: {line}", flush=True)
