"""Plays the same cases on the simulator and on real OpenRA, and compares the results."""
