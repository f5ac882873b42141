"""Studies of players and seasons: rankings, ablations and the search for exploits."""
