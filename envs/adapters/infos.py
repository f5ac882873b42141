"""What the PettingZoo and Gymnasium envs put in a seat's `info`."""

from typing import Any

from ..batch import BatchEnv
from ..results import Outcome
from ..rewards.shaping import COMPONENTS
from .single_game import SingleGame

_EVERY_STEP = ("masked", *COMPONENTS)


def first_info(game: SingleGame, seat: int) -> dict[str, Any]:
    """The `info` of a reset. It shares no key with a last step's, since SuperSuit merges the two."""
    return {"map": game.fixture.game.map, "seed": game.fixture.game.seed, "seat": seat}


def step_info(env: BatchEnv, seat: int, masked: bool) -> dict[str, Any]:
    info: dict[str, Any] = dict(zip(_EVERY_STEP, (masked, *env.potentials[0, seat].tolist()), strict=True))
    if not env.running[0]:
        result = env.result(0)
        info |= {
            "engine": result.engine,
            "outcome": result.outcomes[seat].value,
            "ticks": result.ticks,
            "digest": result.digest,
            "measures": result.measures[seat],
            "error": result.error,
        }
    return info


def numeric_info(game: SingleGame, seat: int, masked: bool) -> dict[str, Any]:
    """Floats under the same keys from the reset to the last step, for trainers that stack them."""
    env = game.env
    outcome = None if env.running[0] else env.result(0).outcomes[seat]
    return {
        "seed": float(game.fixture.game.seed),
        "seat": float(seat),
        "ticks": float(env.engine.frames["tick"][0, 0]),
        "masked": float(masked),
        **dict(zip(COMPONENTS, env.potentials[0, seat].tolist(), strict=True)),
        **{each.value: float(each is outcome) for each in Outcome},
    }
