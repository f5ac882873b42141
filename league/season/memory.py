"""Refusing a season whose rollouts cannot fit into this machine's memory."""

import math
from collections.abc import Collection

import numpy as np
import psutil

from ...bridge.errors import InputError
from ...envs.spec import Spec, find_spec
from ...envs.views import View
from ..recipes.recipe import Recipe

_COPIES = 3
"""A step is held three times at once: as it was played, packed, and joined with other workers' steps."""
_PROCESS_BYTES = 600_000_000
_ENV_BYTES = {"sim": 2**20, "openra": 2**28}


def check_memory(own: Recipe, spec: Spec, views: Collection[View], whole_games: bool, cloning: bool) -> None:
    """Raises InputError if one learner's rollouts cannot fit."""
    total = psutil.virtual_memory().total
    for keys, size in _needs(own, spec, views, whole_games, cloning).items():
        if size > total:
            raise InputError(
                f"this season would need about {size / 1e9:,.0f} GB of memory, and this machine has "
                f"{total / 1e9:,.0f} GB; lower {keys}"
            )


def season_bytes(recipe: Recipe) -> int:
    """About how much memory a process needs to play this season, with both seats of every game."""
    total = _PROCESS_BYTES
    for own in map(recipe.of, recipe.learners):
        spec = find_spec(own.spec)
        views = own.network.sized(spec, own.env).views(spec).values()
        total += 2 * max(_needs(own, spec, views, own.algorithm == "grpo", own.cloning.steps > 0).values())
    return total


def _needs(
    own: Recipe, spec: Spec, views: Collection[View], whole_games: bool, cloning: bool
) -> dict[str, int]:
    """The bytes of a learner's rollouts, by the keys that set them. It counts one seat, so it errs low."""
    longest = own.env.max_ticks // own.env.decision_ticks + 1

    def need(steps: int, envs: int, engine: str, references: int) -> int:
        floats = len(spec.features) + references * len(spec.actions)
        step_bytes, env_bytes = 4 * floats + len(spec.actions) + 48, _ENV_BYTES[engine] + 16 * longest
        step_bytes += sum(math.prod(view.shape) * np.dtype(view.dtype).itemsize for view in views)
        return _COPIES * steps * step_bytes + envs * env_bytes

    ppo, clone = own.ppo, own.cloning
    keys, steps = ("ppo.envs", longest) if whole_games else ("ppo.envs or ppo.horizon", ppo.horizon)
    return {
        keys: need(ppo.envs * steps, ppo.envs, own.env.engine, len(ppo.references)),
        "cloning.steps or cloning.envs": cloning * need(clone.steps, clone.envs, clone.engine, 1),
    }
