"""The batched env as PettingZoo, Gymnasium and Stable-Baselines3 want it."""
