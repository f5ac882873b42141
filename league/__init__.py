"""Seasons, player names and the command line."""
