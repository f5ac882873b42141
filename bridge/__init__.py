"""Engines: what plays the game, behind one interface of Frames out and Orders in."""
