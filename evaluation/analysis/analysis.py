"""All that one player's games say about why it loses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from ...bridge.arrays import Array
from ...envs.results import Outcome
from ..intervals import Estimate, estimate_by_pairs
from ..logged import Logged
from .curves import Curve, mean_curves
from .endings import LOSS_KINDS, MINUTE, decided_ticks, loss_kinds
from .factors import FACTORS, Levels
from .findings import RISK, Finding, find
from .sides import Side

TRAITS = ("openings", "loss")
"""What may differ when a game is played again with other luck: its openings, and its kind of loss."""
_RESULTS = {"wins": 1.0, "losses": 0.0}


class Analysis:
    """The games of the player called `name`. Failed games are left out. Each part is worked out on first use.

    `seats` are the player's, for games in which both sides have its name. `among` is the number of players
    that are analysed together, and so share the risk of a false finding.
    """

    def __init__(
        self, name: str, games: Sequence[Logged], seats: Sequence[int] | None = None, among: int = 1
    ) -> None:
        seats = [game.names.index(name) for game in games] if seats is None else seats
        kept = [index for index, game in enumerate(games) if game.outcome is not Outcome.FAILED]
        self.name, self.games, self._risk = name, [games[index] for index in kept], RISK / among
        self.side = Side.of(self.games, [seats[index] for index in kept])

    @cached_property
    def levels(self) -> dict[str, Levels]:
        return {name: factor.levels(self.side) for name, factor in FACTORS.items()}

    @cached_property
    def breakdowns(self) -> dict[str, dict[str, Estimate]]:
        """The score by factor and level. Each 95% interval makes no allowance for the others."""
        side, breakdowns = self.side, dict[str, dict[str, Estimate]]()
        for factor, levels in self.levels.items():
            order = np.argsort(levels.codes)
            groups = np.split(order, np.searchsorted(levels.codes[order], range(len(levels.names))))
            breakdowns[factor] = {
                name: estimate_by_pairs(side.scores[games], side.pairs[games])
                for name, games in zip(levels.names, groups[1:], strict=True)
            }
        return breakdowns

    @property
    def findings(self) -> list[Finding]:
        """What is beyond the noise, and tells this player from its opponents."""
        return [each for each in self._findings if not each.shared]

    @property
    def shared_findings(self) -> list[Finding]:
        """What is beyond the noise, but may hold for any player, as a weaker faction would."""
        return [each for each in self._findings if each.shared]

    @cached_property
    def losses(self) -> Levels:
        """The kind of each loss."""
        return Levels.of(loss_kinds(self.side), tuple(LOSS_KINDS))

    @cached_property
    def loss_kinds(self) -> dict[str, int]:
        """How many losses were of each kind, the commonest first."""
        return dict(Counter(filter(None, self.losses.labels())).most_common())

    @property
    def loss_shares(self) -> dict[str, Estimate]:
        """Each kind's share of the losses, in the same order."""
        lost, pairs = self.losses.codes >= 0, self.side.pairs
        return {kind: estimate_by_pairs(self.losses.has(kind)[lost], pairs[lost]) for kind in self.loss_kinds}

    @cached_property
    def decided(self) -> Array:
        """The minute in which each game was decided, or NaN."""
        return decided_ticks(self.side) / MINUTE

    @cached_property
    def decided_by_result(self) -> dict[str, Array]:
        """Those minutes in order, for `wins` and `losses` if there were any."""
        known = ~np.isnan(self.decided)
        minutes = {name: self.decided[known & (self.side.scores == each)] for name, each in _RESULTS.items()}
        return {name: np.sort(each) for name, each in minutes.items() if len(each)}

    @cached_property
    def curves(self) -> dict[str, dict[str, Curve]]:
        return mean_curves(self.side)

    @cached_property
    def typical_losses(self) -> dict[str, int]:
        """The index of a loss of each kind, except forfeits."""
        return {kind: self._example(self.losses.has(kind)) for kind in self.loss_kinds if kind != "forfeit"}

    @property
    def examples(self) -> list[int]:
        return list(self.telling_games())

    def telling_games(self, kinds_of_loss: int = 3) -> dict[int, set[str]]:
        """The games that deserve a replay, one for each finding and for each of the commonest kinds of loss.

        Each one's index maps to the TRAITS that it is chosen for.
        """
        games = defaultdict[int, set[str]](set)
        for finding in self._findings:
            games[finding.game].update(["openings"] * finding.factor.endswith("opening"))
        for game in list(self.typical_losses.values())[:kinds_of_loss]:
            games[game].add("loss")
        return dict(games)

    def to_json(self) -> dict[str, Any]:
        def stated(finding: Finding) -> dict[str, Any]:
            game, seat = self.games[finding.game], int(self.side.seats[finding.game])
            example = {"map": game.game.map, "seed": game.game.seed, "seat": seat, "digest": game.digest}
            return {key: value for key, value in asdict(finding).items() if key != "shared"} | {
                "game": example
            }

        return {
            "breakdowns": {
                factor: {level: vars(each) for level, each in levels.items()}
                for factor, levels in self.breakdowns.items()
            },
            "findings": list(map(stated, self.findings)),
            "shared_findings": list(map(stated, self.shared_findings)),
            "loss_kinds": self.loss_kinds,
            "decided_minutes": {
                name: float(np.median(each)) for name, each in self.decided_by_result.items()
            },
            "curves": {
                name: {
                    result: {key: values.round(2).tolist() for key, values in vars(curve).items()}
                    for result, curve in curves.items()
                }
                for name, curves in self.curves.items()
            },
        }

    @cached_property
    def _findings(self) -> list[Finding]:
        return find(self.side, self.levels, self._risk, self._example)

    def _example(self, among: Array, bad: bool = True) -> int:
        """A typical one of the worst or best games in a mask: of the commonest kind, and of median length."""
        games, scores = np.flatnonzero(among), self.side.scores
        games = games[scores[games] == (np.min if bad else np.max)(scores[games])]
        games = games[self.side.whole[games]] if self.side.whole[games].any() else games
        kinds = self.losses.codes[games] + 1
        games = games[kinds == np.bincount(kinds).argmax()]
        return int(games[np.argsort(self.side.ticks[games], kind="stable")[len(games) // 2]])
