"""Making the parts that a recipe names: built-in ones, and users' own."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from ...bridge.errors import EngineError, InputError
from ...envs import plugins
from ...envs.rewards import Reward
from ..matchmaking.matchmaker import Matchmaker
from ..matchmaking.mixtures import Fictitious, Nash, SelfPlay
from ..matchmaking.prioritised import LeagueExploiter, MainExploiter, Prioritised
from ..recipes.recipe import Recipe


def load_code(recipe: Recipe) -> None:
    """Import all of the users' parts, which also lets checkpoints use them."""
    for learner in recipe.learners:
        for key, name in recipe.of(learner).code().items():
            try:
                plugins.load(name)
            except InputError as error:
                raise InputError(f"{key}: {error}") from None


def make_reward(own: Recipe) -> Reward | None:
    """The user's reward, or None for the built-in one that `env.shaping` defines."""
    if not plugins.is_plugin(own.reward):
        return None
    reward: Reward = plugins.make(own.reward, "potential", **own.options.get("reward", {}))
    return reward


def make_matchmaker(recipe: Recipe, learner: str) -> Matchmaker:
    """An exploiter plays as its role says, unless it has a matchmaker of its own."""
    own, settings = recipe.of(learner), recipe.learners[learner]
    name = own.matchmaker if settings.matchmaker or settings.role == "main" else settings.role
    if plugins.is_plugin(name):
        matchmaker: Matchmaker = plugins.make(name, "chances", **own.options.get("matchmaker", {}))
        return matchmaker
    built_in: dict[str, Matchmaker] = {
        "prioritised": Prioritised(recipe.league),
        "self-play": SelfPlay(),
        "fictitious": Fictitious(),
        "nash": Nash(),
        "main_exploiter": MainExploiter(),
        "league_exploiter": LeagueExploiter(),
    }
    return built_in[name]


@contextmanager
def blaming_users_code(recipe: Recipe) -> Iterator[None]:
    """An error inside one of the users' parts names that part, and shows the traceback from there on."""
    try:
        yield
    except (InputError, EngineError):
        raise
    except (Exception, SystemExit) as error:
        names = [name for learner in recipe.learners for name in recipe.of(learner).code().values()]
        files = {getattr(sys.modules.get(plugins.split(name)[0]), "__file__", None) for name in names}
        frames = traceback.extract_tb(error.__traceback__)
        if not (inside := [index for index, frame in enumerate(frames) if frame.filename in files]):
            raise
        lines = (*traceback.format_list(frames[inside[0] :]), *traceback.format_exception_only(error))
        raise EngineError(f"{frames[inside[0]].filename} failed:\n{''.join(lines).rstrip()}") from None
