"""A standing ladder: entrants, their games and a page of standings, in one folder."""
