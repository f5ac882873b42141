"""Whether players of `v1` scout, expand and see their attacks through, counted from their actions."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from openra_league.bridge.arrays import Array
from openra_league.bridge.engine import TICKS_PER_SECOND
from openra_league.envs.config import EnvConfig
from openra_league.evaluation import export_games
from openra_league.league import load_player

OPPONENTS, GAMES = ("bot:master", "bot:tanks", "bot:turtle"), 30
STEP_SECONDS, SOON_SECONDS = EnvConfig().decision_ticks / TICKS_PER_SECOND, 30


def counts(actions: Array) -> dict[str, float]:
    """Of one game. An attack lasts until the army is told to defend, rally or retreat."""
    attacks = np.char.startswith(actions, "attack_") | (actions == "siege")
    orders = np.flatnonzero(attacks | np.isin(actions, ("defend", "rally", "retreat")))
    turns = orders[np.diff(attacks[orders], prepend=False)]
    seconds = STEP_SECONDS * np.diff(turns)[::2]
    return {
        "minutes": len(actions) * STEP_SECONDS / 60,
        "scouts": float(np.char.startswith(actions, "scout_").any()),
        "expands": float(np.char.startswith(actions, "expand_").any()),
        "attacks": len(turns[::2]),
        "called off": len(seconds),
        f"within {SOON_SECONDS} s": int((seconds < SOON_SECONDS).sum()),
    }


def report(name: str) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "games.npz")
        export_games(load_player(name), [load_player(each) for each in OPPONENTS], path, GAMES)
        with np.load(path) as saved:
            actions, game = saved["action_names"][saved["action"]], saved["game"]
    games = [counts(actions[game == index]) for index in np.unique(game)]
    print(name, *(f"{key} {np.mean([each[key] for each in games]):.2f}" for key in games[0]), sep=", ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="+")
    for player in parser.parse_args().players:
        report(player)
