"""A season: its learners, its rounds and its state."""
