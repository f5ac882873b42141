"""Everyone whom a season's learners and snapshots can meet, and how they have fared against each other."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache, partial

from ...agents.player import Player
from ...agents.rollouts.rollout import SELF, Lineup
from ...bridge.errors import InputError
from ...envs.spec import find_spec
from ...evaluation.ratings.payoffs import Payoffs
from ..files.folder import SeasonFolder
from ..matchmaking.evolution import Evolution
from ..matchmaking.matchmaker import Pool
from ..players import season_player
from ..recipes.recipe import Recipe
from .learner import Learner
from .roster import Roster, is_scripted
from .state import State


class Population:
    def __init__(
        self, folder: SeasonFolder, recipe: Recipe, state: State, note: Callable[[str], None]
    ) -> None:
        self._recipe, self._state = recipe, state
        self.roster = Roster(**state.record["roster"])
        self.player = lru_cache(32)(partial(season_player, SeasonFolder(folder.path)))
        """Loads a player by name, and keeps only the latest few in memory."""
        self.learners: dict[str, Learner] = {}
        self.payoffs = Payoffs(recipe.league.payoff_decay)
        self.absent: set[str] = set()
        """The checkpoints that are damaged or gone. The season goes on without them."""
        for name in dict.fromkeys((*self.roster.opponents, *self.roster.panel, *state.snapshots)):
            try:
                if not is_scripted(name):
                    self.payoffs.set_row(name, folder.checkpoint(name).info.get("payoffs", {}))
            except InputError as error:
                note(f"Going on without {name}: {error}")
                self.absent.add(name)

    @property
    def opponents(self) -> list[str]:
        """The opponents that the recipe names."""
        return self._present(self.roster.opponents)

    @property
    def panel(self) -> list[str]:
        return self._present(self.roster.panel)

    @property
    def snapshots(self) -> list[str]:
        return self._present(self._state.snapshots)

    def pool(self, learner: str) -> Pool:
        frozen = {name: "" for name in self.opponents if not is_scripted(name)}
        frozen |= {name: self._state.snapshots[name] for name in self.snapshots}
        scripted = list(filter(is_scripted, self.opponents))
        return Pool(learner, scripted, frozen, list(self.learners), self._recipe.target(learner))

    def lineup(self, names: Collection[str], evolution: Evolution | None = None) -> Lineup:
        """A Lineup of those players, with learners at their current weights. The caller sets the
        probabilities.
        """
        evolved = evolution.players(names) if evolution else {}
        players = {
            name: Player(name, self.learners[name].checkpoint().policy())
            if name in self.learners
            else self.player(name)
            for name in self._present(names)
            if name != SELF and name not in evolved
        }
        handicaps = {
            **self.roster.handicaps,
            **dict.fromkeys(evolved, self._recipe.league.evolving_handicaps),
        }
        live = frozenset(players.keys() & self.learners.keys())
        return Lineup(players | evolved, live=live, handicaps=handicaps)

    def teacher(self, own: Recipe, spec: str) -> Player | None:
        """The teacher, or None if the learner uses none.

        A season of an earlier release may name a teacher of another Spec, which is left out as it was then.
        """
        if not own.ppo.kl_to_teacher and not own.cloning.steps:
            return None
        teacher = self.player(self.roster.teacher)
        return teacher if teacher.spec.identity == find_spec(spec).identity else None

    def specs(self) -> list[str]:
        """The labels of the Specs in the training games."""
        specs = [self.player(name).spec for name in self.opponents]
        specs += [find_spec(script["spec"]) for script in self.roster.ancestors.values()]
        return sorted({spec.label for spec in (*specs, *(each.spec for each in self.learners.values()))})

    def _present(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.absent]
