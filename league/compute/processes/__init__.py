"""Spreading each learner over several processes, which have their own games and sum their gradients."""
