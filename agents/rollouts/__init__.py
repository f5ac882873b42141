"""Playing a learner's games, and handing back what it did."""
