"""OpenRA's Red Alert as a reinforcement learning env, with a self-play league that is rated by TrueSkill.

The main names are in these modules:

- `openra_league.envs.red_alert_v1`: `parallel_env`, `env`, `gym_env`, `vector_env` and `batch_env`.
- `openra_league.envs.policy`: `Policy` and `Observations`, for writing a bot.
- `openra_league.envs.v1.actions`: `Action`, the macro actions.
- `openra_league.evaluation`: `Player`, `Match` and `rate`.
- `openra_league.league`: `load_player`, `load_recipe`, `run_season` and `Ranking`.

`openra-league --help` lists the commands.
"""

from os import PathLike as _PathLike

# The imports are absolute because pytest also imports this file, under the name of the checkout's folder.
from openra_league.envs import hooks as _hooks

__version__ = "0.2.0"


def _load_player(name: str | _PathLike[str]) -> object:
    from openra_league.league.players import load_player

    return load_player(name)


_hooks.load_player = _load_player
