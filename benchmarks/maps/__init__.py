"""Compares the simulator's families of maps with real maps."""
