"""Turns macro actions into orders, from one player's Frame and the static map alone."""
