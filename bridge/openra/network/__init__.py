"""Playing in an ordinary OpenRA multiplayer game."""
