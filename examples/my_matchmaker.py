"""A matchmaker of your own: openra-league season --out run --set matchmaker=py:my_matchmaker:Hardest"""

from openra_league.league.matchmaking import SELF, Payoffs, Pool


class Hardest:
    """Half self-play, and half against the few opponents that the learner does worst against."""

    def __init__(self, count: int = 3) -> None:
        self.count = count

    def chances(self, pool: Pool, payoffs: Payoffs) -> dict[str, float]:
        scores = payoffs.scores(pool.learner, pool.opponents)
        hardest = [pool.opponents[index] for index in scores.argsort(kind="stable")[: self.count]]
        return {SELF: 0.5} | {name: 0.5 / len(hardest) for name in hardest}
