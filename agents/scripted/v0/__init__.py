"""The scripted bots that play `v0`."""
