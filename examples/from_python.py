"""A season, a match and a ranking without the command line: python from_python.py DIR [STEPS]"""

import sys

from openra_league.evaluation import Match
from openra_league.league import Ranking, load_player, load_recipe, run_season

folder, steps = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1_000_000
board = run_season(folder, load_recipe("quick", {"steps": steps}))
print("season:", board.players[0].name)

match = Match(load_player(folder), load_player("bot:blitz"), games=20).play()
print("match:", match.estimate)

for player in Ranking([folder]).play(games=20).leaderboard():
    print(f"{player.name:14} {player.mu:5.1f} ± {player.sigma:.1f}")
