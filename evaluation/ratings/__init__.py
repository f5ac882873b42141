"""From scores to ratings and payoffs."""
