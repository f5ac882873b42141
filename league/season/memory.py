"""Refusing a season whose rollouts cannot fit into this machine's memory."""

import psutil

from ...bridge.errors import InputError
from ...envs.entities import ENTITY_FEATURES, MAX_ENTITIES
from ...envs.spec import Spec
from ..recipes.recipe import Recipe

_COPIES = 3
"""Of a step at once: as it was played, packed, and joined with the other workers'."""
_ENV_BYTES = {"sim": 2**20, "openra": 2**28}


def check_memory(own: Recipe, spec: Spec, entities: bool, whole_games: bool, cloning: bool) -> None:
    """For one learner. It counts one seat of each game, so it errs on the low side."""
    longest = own.env.max_ticks // own.env.decision_ticks + 1
    references = len(own.ppo.references)

    def need(steps: int, envs: int, engine: str, advice: int) -> int:
        floats = (
            len(spec.features) + advice * len(spec.actions) + entities * MAX_ENTITIES * len(ENTITY_FEATURES)
        )
        return _COPIES * steps * (4 * floats + len(spec.actions) + 48) + envs * (
            _ENV_BYTES[engine] + 4 * longest
        )

    steps = own.ppo.envs * (longest if whole_games else own.ppo.horizon)
    needs = {
        "ppo.envs" if whole_games else "ppo.envs or ppo.horizon": need(
            steps, own.ppo.envs, own.env.engine, references
        ),
        "cloning.steps or cloning.envs": cloning
        * need(own.cloning.steps, own.cloning.envs, own.cloning.engine, 1),
    }
    total = psutil.virtual_memory().total
    for keys, size in needs.items():
        if size > total:
            raise InputError(
                f"this season would need about {size / 1e9:,.0f} GB of memory, and this machine has "
                f"{total / 1e9:,.0f} GB; lower {keys}"
            )
