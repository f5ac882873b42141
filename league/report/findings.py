"""What a season's games show: its best players, what training added, and who beats whom."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from scipy.special import ndtr, ndtri

from ...evaluation.analysis import Analysis
from ...evaluation.game_log import GameLog
from ...evaluation.ratings.leaderboard import Rating, rate
from ...evaluation.ratings.payoffs import Matchup, matchups, worst_opponents
from ..files.folder import Round, SeasonFolder, is_season
from ..players import season_scores
from .origins import origins, starting_point

RISK = 0.025
"""The accepted chance of calling a player the stronger when it is not."""


@dataclass(frozen=True)
class Lead:
    """How far one player's μ is above another's."""

    player: Rating
    other: Rating
    among: int = 1
    """`player` was picked as the best of this many, any of which luck might have favoured."""

    @property
    def size(self) -> float:
        return self.player.mu - self.other.mu

    @property
    def sigma(self) -> float:
        return math.hypot(self.player.sigma, self.other.sigma)

    @property
    def margin(self) -> float:
        """What noise could explain: 1.96σ, and more by Bonferroni's rule for the best of several."""
        return float(ndtri(1 - RISK / self.among)) * self.sigma

    @property
    def chance(self) -> float:
        """The probability that `player` is the stronger."""
        return float(ndtr(self.size / self.sigma))

    @property
    def clear(self) -> bool:
        return self.size > self.margin


class Findings:
    """A season as it stands when this is made. It may still be running."""

    def __init__(self, season: SeasonFolder) -> None:
        self.season, self.recipe = season, season.recipe
        # Read the games before the snapshots, so that every rated snapshot has already been saved.
        self.scores = season_scores(season)
        self.board, self.matchups = rate(self.scores), matchups(self.scores)
        self.ratings = {player.name: player for player in self.board}
        self.origins = origins(season, self.ratings)
        self.sound = [each for each in self.board if self.origins[each.name].readable]
        """The rated players that can still play, best first."""
        self.snapshots = [each for each in self.sound if self.origins[each.name].learner]
        self.trained = [each for each in self.snapshots if self.origins[each.name].kind == "trained"]

    @cached_property
    def rounds(self) -> dict[str, list[Round]]:
        """Each learner's rounds. The learner with the best snapshot comes first."""
        leader = self.origins[self.snapshots[0].name].learner if self.snapshots else ""
        rounds: dict[str, list[Round]] = defaultdict(list)
        for entry in sorted(self.season.rounds(), key=lambda each: each.learner != leader):
            rounds[entry.learner].append(entry)
        return dict(rounds)

    @cached_property
    def analysis(self) -> Analysis | None:
        """Why the best snapshot loses."""
        if not self.snapshots or not self.board.games:
            return None
        with GameLog(self.season.log_path, thorough=False) as log:
            return Analysis(name := self.snapshots[0].name, log.games_of(name, self.season.engine))

    @property
    def last_round(self) -> int:
        return max((entries[-1].round for entries in self.rounds.values()), default=0)

    @cached_property
    def main(self) -> str:
        """The name of the first main agent."""
        learners = self.recipe.get("learners", {})
        mains = (name for name, learner in learners.items() if learner.get("role", "main") == "main")
        return next(mains, next(iter(self.rounds), "main"))

    @cached_property
    def first(self) -> "Findings | None":
        """The season that was played before this one, if the recipe has a `first_share`."""
        return Findings(SeasonFolder(self.season.first_path)) if is_season(self.season.first_path) else None

    @property
    def steps(self) -> int:
        return self.steps_by(self.last_round)

    @property
    def minutes(self) -> float:
        return max((entries[-1].seconds for entries in self.rounds.values()), default=0) / 60

    def steps_by(self, round: int) -> int:
        """The steps of all learners together, at the end of that round."""
        return sum(
            next((each.steps for each in reversed(entries) if each.round <= round), 0)
            for entries in self.rounds.values()
        )

    @property
    def unreadable(self) -> list[str]:
        """The players whose files are missing or damaged."""
        return [name for name, origin in self.origins.items() if not origin.readable]

    @property
    def finished(self) -> bool:
        if not self.season.log_path.is_file():
            return False
        with GameLog(self.season.log_path) as log:
            reported = log.state("reported")
        return reported is not None and int(reported) >= self.last_round

    def start(self, learner: str) -> Rating | None:
        return self.ratings.get(self._starts.get(learner) or "")

    def gain(self, learner: str | None = None) -> Lead | None:
        """The lead of the best trained snapshot, or of `learner`'s best, over its starting point."""
        field = [each for each in self.trained if learner in (None, self.origins[each.name].learner)]
        start = self.start(self.origins[field[0].name].learner) if field else None
        return Lead(field[0], start, len(self.trained)) if start and start.group == field[0].group else None

    def is_own(self, player: str, opponent: str) -> bool:
        """Whether `opponent` is a snapshot of the same learner as `player`, or that learner's start."""
        learner = self.origins[player].learner
        return bool(learner) and (
            self.origins[opponent].learner == learner or opponent == self._starts[learner]
        )

    @cached_property
    def _starts(self) -> dict[str, str | None]:
        learners = {each.learner for each in self.origins.values() if each.learner}
        return {learner: starting_point(self.season, learner, self.origins) for learner in learners}

    def outsiders(self, player: str) -> list[Matchup]:
        """The player's records against all but its own snapshots, the worst first."""
        records = (each for each in self.matchups.get(player, ()) if not self.is_own(player, each.name))
        return sorted(records, key=lambda each: each.cautious_score)

    @cached_property
    def worst(self) -> dict[str, list[Matchup]]:
        """Each player's worst opponent, as `rank` names it, and then any that it did as badly against."""
        return {
            player: [first]
            + [
                each
                for each in self.matchups[player]
                if each.name != first.name
                and (each.score <= first.score or math.isclose(each.cautious_score, first.cautious_score))
            ]
            for player, first in worst_opponents(self.scores).items()
        }
