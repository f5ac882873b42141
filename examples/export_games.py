"""Save a player's games for imitation learning: python export_games.py bot:steady games.npz"""

import sys

import numpy as np

from openra_league.evaluation import export_games
from openra_league.league import load_player

player, path = sys.argv[1:]
export_games(load_player(player), [load_player("bot:blitz"), load_player("bot:armour")], path, games=8)

with np.load(path) as data:
    won = data["outcome"][data["game"]] == "win"
    print(f"{data['observation'].shape} observations, {won.mean():.0%} of them from games that were won")
