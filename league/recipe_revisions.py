"""What shipped recipes held in earlier releases, so that the command that began a season still resumes it."""

from typing import Any

from .recipe import Recipe
from .recipe_file import changed_keys, fixed_keys, load_recipe

_FIRST_V1: dict[str, Any] = {
    "env.shaping.lead": None,
    "env.shaping.gross_production": 0.1,
    "env.shaping.army_value_alive": 0.1,
    "env.shaping.trade": 0.25,
    "ppo.envs": 128,
    "ppo.epochs": 2,
    "ppo.learning_rate": 0.0015,
    "ppo.final_learning_rate": 0.3,
    "ppo.gamma": 0.997,
    "ppo.critic": "own",
    "ppo.gae_lambda": 0.98,
    "ppo.value_weight": 2,
    "ppo.entropy_weight": 0.01,
    "ppo.final_entropy_weight": 0.5,
    "ppo.average": 0,
    "ppo.skip_forced": False,
    "league.scripted_share": 0.2,
    "league.self_play_share": 0.7,
    "league.weighting": "squared",
    "league.snapshot_min_steps": 1_500_000,
    "league.snapshot_steps": 2_000_000,
}
_OWN_CRITIC: dict[str, Any] = {
    "ppo.epochs": 1,
    "ppo.learning_rate": 0.001,
    "ppo.critic": "own",
    "ppo.gae_lambda": 0.985,
    "ppo.value_weight": 4,
    "ppo.final_entropy_weight": 0.1,
}
_EVEN_SELF_PLAY: dict[str, Any] = {"ppo.timeout_cost": 0, "league.self_play_handicaps": [0]}
_ONE_SEASON: dict[str, Any] = {
    "optimiser": "adam",
    "ppo.epochs": 2,
    "ppo.learning_rate": 0.0008,
    "ppo.final_learning_rate": 0.1,
    "ppo.gamma": 0.997,
    "ppo.entropy_weight": 0.03,
    "league.opponents": [
        *("bot:rush", "bot:tanks", "bot:turtle", "bot:boom", "bot:harass", "bot:balanced", "bot:waves"),
        *("bot:hoard", "bot:fort", "bot:trickle", "bot:dawdle", "bot:air", "bot:siege", "bot:raider"),
    ],
    "league.evolving": ["bot:tanks", "bot:air", "bot:siege", "bot:raider"],
    "league.evolving_share": 0.4,
    "league.evolving_handicaps": [0, 5, 10],
    "league.scripted_share": 0.45,
    "league.self_play_share": 0.4,
    "evaluation.opponents": ["bot:tanks", "bot:turtle", "bot:air", "bot:siege", "bot:raider"],
}
_ONE_SEASON |= {f"first.{key}": None for key in _ONE_SEASON} | {"first_share": 0}
_FIXED_SCRIPTS: dict[str, Any] = _EVEN_SELF_PLAY | {
    "network.hidden": [256, 128],
    "ppo.envs": 160,
    "ppo.horizon": 128,
    "ppo.minibatch": 2048,
    "league.opponents": [
        *("bot:rush", "bot:tanks", "bot:turtle", "bot:boom", "bot:harass", "bot:balanced"),
        *("bot:waves", "bot:hoard", "bot:fort", "bot:air", "bot:siege", "bot:raider"),
    ],
    "league.handicaps": [0, 0, 0, 25, 25, 50],
    **{
        f"league.handicaps_against.bot:{name}": None
        for name in ("waves", "hoard", "fort", "trickle", "dawdle")
    },
    "league.evolving": [],
    "league.evolving_handicaps": [0],
    "league.scripted_share": 0.55,
    "league.self_play_share": 0.3,
    "league.snapshot_min_steps": 4_000_000,
    "league.snapshot_steps": 4_000_000,
    "evaluation.opponents": [],
}
_EARLIER = (
    ("champion:v1", _ONE_SEASON),
    ("champion:v1", _ONE_SEASON | _FIXED_SCRIPTS),
    ("default:v1", _FIRST_V1),
    ("default:v1", _OWN_CRITIC),
    ("quick:v1", _FIRST_V1 | {"network.hidden": [128, 128]}),
    *(("zero:v1", earlier | _EVEN_SELF_PLAY) for earlier in (_FIRST_V1, _OWN_CRITIC)),
)
"""A recipe's name, and its values before a revision. None stands for a key that was absent."""


def revised_since(stored: Recipe, asked: Recipe) -> bool:
    """The two differ, and the revision of one shipped recipe explains every difference."""
    changed = changed_keys(stored, asked)
    for name, earlier in _EARLIER if changed else ():
        now = fixed_keys(load_recipe(name))
        if all(key in earlier and values == (earlier[key], now.get(key)) for key, values in changed.items()):
            return True
    return False
