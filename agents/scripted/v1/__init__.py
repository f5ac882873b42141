"""The scripted bots that play `v1`."""
