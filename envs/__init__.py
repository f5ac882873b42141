"""Red Alert with macro actions, as a batched env and as a PettingZoo parallel env."""
